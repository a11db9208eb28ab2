find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(drape_python NB_SUPPRESS_WARNINGS NB_DOMAIN drape
                    module.cpp fill.cpp picture.cpp setup.cpp)
set_target_properties(drape_python PROPERTIES OUTPUT_NAME _core)
target_link_libraries(drape_python PRIVATE drape drape_options fmt::fmt)
target_compile_definitions(drape_python PRIVATE DRAPE_VERSION="${PROJECT_VERSION}")
# Another package's CUDA runtime must not take the place of the one that is linked in.
target_link_options(drape_python PRIVATE LINKER:--exclude-libs,ALL)

set_target_properties(drape_python drape_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS drape_python DESTINATION drape)
install(TARGETS drape_program DESTINATION ${SKBUILD_SCRIPTS_DIR})
