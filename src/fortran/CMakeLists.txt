add_library(drape_fortran bindings.f90 conversions.f90 tables.f90 drape.f90 setup.f90 draws.f90)
add_library(drape::fortran ALIAS drape_fortran)
set_target_properties(drape_fortran PROPERTIES
  EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules
  POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION} SOVERSION ${DRAPE_ABI_VERSION})
target_include_directories(drape_fortran INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/modules>
                                                   $<INSTALL_INTERFACE:${DRAPE_MODULE_DESTINATION}>)
target_link_libraries(drape_fortran PUBLIC drape PRIVATE $<BUILD_INTERFACE:drape_options>)
