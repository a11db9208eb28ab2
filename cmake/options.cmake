# The compiler options of drape's own targets.
add_library(drape_options INTERFACE)

# The same samples on every machine need the same roundings: no contraction into fma.
set(host_options -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra
                 -Wno-missing-field-initializers)
set(cuda_options --fmad=false)
if(DRAPE_WARNINGS_AS_ERRORS)
  list(APPEND host_options -Werror)
  list(APPEND cuda_options --Werror=all-warnings -Xptxas=--warn-on-spills)
endif()
list(JOIN host_options "," forwarded)
target_compile_options(drape_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${host_options};-Wpedantic;-Wshadow>"
  "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options};-Xcompiler=${forwarded}>")
