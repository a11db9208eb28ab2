find_package(benchmark REQUIRED)
find_library(UNURAN_LIBRARY unuran REQUIRED)

add_executable(cpu_bench cpu/main.cpp cpu/drape.cpp cpu/families.cpp cpu/peers.cpp cpu/joint.cpp
                         cpu/joint_peers.cpp cpu/tables.cpp)
target_link_libraries(cpu_bench PRIVATE drape drape_options fmt::fmt benchmark::benchmark
                                        ${UNURAN_LIBRARY})

if(DRAPE_HAS_CUDA)
  add_executable(gpu_bench gpu/main.cu)
  target_link_libraries(gpu_bench PRIVATE drape drape_options CUDA::curand)
endif()
