# Sets DRAPE_HAS_FORTRAN, and enables the language if so.
set(DRAPE_HAS_FORTRAN ${DRAPE_FORTRAN})
if(DRAPE_FORTRAN STREQUAL "AUTO")
  # A subproject looks for no compiler: it has the module if its parent uses Fortran.
  if(PROJECT_IS_TOP_LEVEL)
    include(CheckLanguage)
    check_language(Fortran)
  endif()
  set(DRAPE_HAS_FORTRAN ${CMAKE_Fortran_COMPILER})
endif()

if(DRAPE_HAS_FORTRAN)
  set(DRAPE_HAS_FORTRAN ON)
  enable_language(Fortran)
  # A module file suits only the compiler that wrote it, so it goes with the libraries.
  set(DRAPE_MODULE_DESTINATION ${CMAKE_INSTALL_LIBDIR}/drape/fortran)
else()
  set(DRAPE_HAS_FORTRAN OFF)
endif()
