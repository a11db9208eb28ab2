cmake_minimum_required(VERSION 3.25)
project(compton LANGUAGES CXX)

find_package(drape REQUIRED)

add_executable(compton_cpu cpu.cpp)
target_link_libraries(compton_cpu PRIVATE drape::drape)

include(CheckLanguage)
if(drape_cuda_FOUND)
  check_language(CUDA)
endif()
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_executable(compton_gpu gpu.cu)
  target_link_libraries(compton_gpu PRIVATE drape::drape)
endif()
