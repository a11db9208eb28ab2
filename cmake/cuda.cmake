# Sets DRAPE_HAS_CUDA, and enables the language if so.
set(DRAPE_HAS_CUDA ${DRAPE_CUDA})
if(DRAPE_CUDA STREQUAL "AUTO")
  include(CheckLanguage)
  check_language(CUDA)
  set(DRAPE_HAS_CUDA ${CMAKE_CUDA_COMPILER})
endif()

if(DRAPE_HAS_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Machine code for Hopper, and PTX that the driver compiles for any GPU from Turing on.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  message(STATUS "drape: building the CUDA backends with toolkit ${CUDAToolkit_VERSION}")
else()
  message(STATUS "drape: building without CUDA")
endif()
