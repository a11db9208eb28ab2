#pragma once

#include <limits>

#ifdef __CUDACC__
#define DRAPE_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define DRAPE_HOST_DEVICE [[gnu::always_inline]] inline
#endif

namespace drape {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kLargest = std::numeric_limits<double>::max();
inline constexpr double kSmallest = std::numeric_limits<double>::denorm_min();
inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
inline constexpr double kPi = 3.141592653589793;

/// The closed interval that samples come from. Either end may be infinite.
struct Domain {
  double low = -kInfinity;
  double high = kInfinity;
};

}  // namespace drape
