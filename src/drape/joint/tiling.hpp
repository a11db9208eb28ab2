#pragma once

#include <deque>
#include <string>

#include "drape/joint/bounder.hpp"

namespace drape {

/// Tiles whose ceilings hold all of a mixture.
struct Tiling {
  std::deque<Tile> tiles;
  double log_mass_lower = -kInfinity;
  double log_mass_upper = kInfinity;
  /// The share of the ceilings' mass left out at poles, or found at the far ends of the domain.
  double unproved_mass = 0;
};

/// Splits the tiles with the largest gaps, on all cores and with the same result on any number.
/// Throws a `Refusal` if the density cannot be sampled. `names` are the variables'.
Tiling tile_mixture(const std::vector<std::unique_ptr<Bounder>>& terms,
                    const std::vector<std::string>& names, double effort);

/// For a tile in the variables themselves that `is_undefined`.
[[noreturn]] void refuse_undefined(const std::vector<std::string>& names, const Tile& tile);

[[noreturn]] void refuse_noise(const std::string& place);

/// Such as "x = 1, y = 2".
std::string format_point(const std::vector<std::string>& names, const double* x);

}  // namespace drape
