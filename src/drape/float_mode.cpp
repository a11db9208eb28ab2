#include "drape/float_mode.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace drape {

#ifdef __x86_64__

// Doubles and floats obey the SSE register alone, and it is far quicker to switch than all of fenv.
DefaultFloatMode::DefaultFloatMode() : saved_(_mm_getcsr()) { _mm_setcsr(_MM_MASK_MASK); }
DefaultFloatMode::~DefaultFloatMode() { _mm_setcsr(saved_); }

#else

DefaultFloatMode::DefaultFloatMode() {
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
}
DefaultFloatMode::~DefaultFloatMode() { std::fesetenv(&saved_); }

#endif

}  // namespace drape
