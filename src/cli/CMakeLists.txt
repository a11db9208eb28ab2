find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(drape_program ${sources})
set_target_properties(drape_program PROPERTIES OUTPUT_NAME drape
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(drape_program PRIVATE DRAPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(drape_program PRIVATE drape drape_options fmt::fmt CLI11::CLI11
                                            nlohmann_json::nlohmann_json)
