#include "drape/joint/pieces.hpp"

#include "drape/envelope/cell.hpp"
#include "drape/formula/maths.hpp"

namespace drape {

void pack_tiles(const std::deque<Tile>& tiles, JointTables& tables) {
  LogSum total;
  for (const Tile& tile : tiles) total.add(tile.log_mass);
  // The room covers the rounding of the masses, and each weight's rounding up.
  const double room = 1e-9 + 16 * kEpsilon * std::abs(total.log());
  const double log_unit = total.log() + room - maths::log(static_cast<double>(kTotalWeight));
  std::vector<std::uint64_t> weights;
  std::uint64_t spare = kTotalWeight;
  for (const Tile& tile : tiles) {
    weights.push_back(static_cast<std::uint64_t>(maths::exp(tile.log_mass - log_unit + room / 2)) +
                      1);
    spare -= weights.back();
  }
  *std::max_element(weights.begin(), weights.end()) += spare;
  tables.pieces.reserve(tiles.size());
  tables.sides.reserve(tiles.size() * tiles.front().variables);
  for (const Tile& tile : tiles) {
    const double log_mass =
        log_unit + maths::log(static_cast<double>(weights[tables.pieces.size()]));
    // From the sides again, as a ceiling far below the rest keeps none of its own digits.
    Tile unit = tile;
    unit.log_top = 0;
    unit.weigh();
    const double floor = tile.floor * maths::exp(tile.log_mass - log_mass) * (1 - 1e-6);
    tables.pieces.push_back(
        {log_mass - unit.log_mass, floor > 1e-30 ? static_cast<float>(floor) : 0, tile.term});
    for (unsigned i = 0; i < tile.variables; ++i) tables.sides.push_back(tile.side(i));
  }
  tables.aliases = make_alias_table(std::move(weights));
}

}  // namespace drape
