# A project that fetches drape, shared and without CUDA, and asks for fast maths in every way.
cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES CXX Fortran)

string(APPEND CMAKE_CXX_FLAGS " -ffast-math -ffinite-math-only")
add_compile_options(-Ofast)
add_link_options(-Ofast)
set(BUILD_SHARED_LIBS ON)
set(DRAPE_CUDA OFF CACHE STRING "")

include(FetchContent)
FetchContent_Declare(drape GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(drape)

add_executable(parent main.cpp)
target_link_libraries(parent PRIVATE drape::drape)
