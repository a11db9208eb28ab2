find_package(GTest REQUIRED)
find_package(Boost REQUIRED)

add_library(drape_test_support STATIC support/fit.cpp support/samplers.cpp)
target_include_directories(drape_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(drape_test_support PUBLIC drape drape_options fmt::fmt GTest::gmock
                                         PRIVATE Boost::headers)

# One program for each folder. A ctest entry runs all of it, and prints what was skipped.
function(drape_add_test name)
  add_executable(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE drape_test_support GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

include(bounds.cmake)

if(DRAPE_HAS_CUDA)
  drape_add_test(gpu gpu/formula_test.cpp gpu/functor_test.cu)
  target_link_libraries(gpu_test PRIVATE CUDA::cudart_static)
  set_tests_properties(gpu PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
endif()
