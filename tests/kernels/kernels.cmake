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

drape_add_test(staged kernels/staged_test.cpp)
target_compile_options(staged_test PRIVATE -O0)

if(DRAPE_HAS_CUDA)
  add_executable(write_compiled kernels/write_compiled.cpp)
  target_link_libraries(write_compiled PRIVATE drape_test_support)
  target_compile_options(write_compiled PRIVATE -O0)
  add_custom_command(OUTPUT compiled_cases.inc COMMAND write_compiled compiled_cases.inc
                     DEPENDS write_compiled)
  drape_add_test(compiled kernels/compiled_test.cpp kernels/stand_in.cpp compiled_cases.inc)
  target_include_directories(compiled_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(compiled_test PRIVATE -O0 -Wno-unknown-pragmas)
endif()
