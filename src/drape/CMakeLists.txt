file(GLOB sources CONFIGURE_DEPENDS *.cpp formula/*.cpp envelope/*.cpp plan/*.cpp cpu/*.cpp io/*.cpp)
add_library(drape ${sources})
add_library(drape::drape ALIAS drape)

target_compile_features(drape PUBLIC cxx_std_20)
target_include_directories(drape PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
target_link_libraries(drape PRIVATE drape_options fmt::fmt PkgConfig::HWY PkgConfig::SLEEF
                                    Threads::Threads)
set_target_properties(drape PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(drape PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
# Lanes narrower than AVX2 gain nothing over the portable code, and scalable ones are not handled.
set_source_files_properties(cpu/lanes.cpp PROPERTIES COMPILE_DEFINITIONS
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

if(DRAPE_HAS_CUDA)
  target_sources(drape PRIVATE cuda/backend.cpp cuda/runtime.cpp
                               ${PROJECT_SOURCE_DIR}/kernels/formula.cu
                               ${PROJECT_SOURCE_DIR}/kernels/rounds.cu)
  # CMake learnt the feature cuda_std_20 only in 3.25.2.
  target_compile_options(drape PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
  target_link_libraries(drape PRIVATE CUDA::cudart_static)
else()
  target_sources(drape PRIVATE cuda/absent.cpp)
endif()
