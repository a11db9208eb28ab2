# The kernels' source on the host, once under each sanitizer.
if(DRAPE_HAS_CUDA)
  find_path(thrust_directory thrust/version.h HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl
            REQUIRED)
endif()

foreach(sanitizer address thread)
  set(target kernels_${sanitizer}_test)
  drape_add_test(kernels_${sanitizer} kernels/kernels_test.cpp kernels/stand_in.cpp)
  target_compile_options(${target} PRIVATE -fsanitize=${sanitizer} -O1 -g1 -Wno-unknown-pragmas
                                           $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  target_link_options(${target} PRIVATE -fsanitize=${sanitizer})
  if(DRAPE_HAS_CUDA)
    target_compile_definitions(${target} PRIVATE DRAPE_TEST_THRUST
                                                 THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
    target_include_directories(${target} SYSTEM PRIVATE ${thrust_directory})
  endif()
endforeach()

# The stand-in can fail: without either barrier, the same kernel must be reported as racing.
foreach(barrier syncthreads syncwarp)
  add_test(NAME kernels_need_${barrier} COMMAND kernels_thread_test --gtest_filter=*QueuesStayFull*)
  set_tests_properties(kernels_need_${barrier} PROPERTIES
    ENVIRONMENT "DRAPE_DROP_BARRIER=${barrier};TSAN_OPTIONS=halt_on_error=1"
    PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race" TIMEOUT 60)
endforeach()
