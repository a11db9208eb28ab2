#pragma once

// One photon's way through a slab of free electrons, for a CPU loop and a CUDA kernel alike.
// Energies k are in units of the electron's rest energy, and lengths in Thomson mean free paths.

#include <cmath>
#include <cstdint>
#include <drape/view.hpp>

inline constexpr double kThickness = 5;
/// About 1 MeV, and about 10 keV, below which a photon counts as absorbed.
inline constexpr double kSourceEnergy = 2;
inline constexpr double kCutoffEnergy = 0.02;

/// What a photon draws from. Each view points into the memory of the side that runs it.
struct Views {
  /// The share of its energy that a scattered photon keeps, given that energy.
  drape::View<double> klein_nishina;
  drape::View<double> uniform;
};

enum Fate : std::uint8_t { kUncollided, kTransmitted, kReflected, kAbsorbed, kFateCount };

struct History {
  Fate fate = kAbsorbed;
  unsigned collisions = 0;
  /// The shares that were kept, less their known means.
  double excess = 0;
  drape::Fault fault;
};

struct Theory {
  /// In units of Thomson's.
  double cross_section;
  double mean_share;
};

/// The Klein-Nishina density is x + a + b/x + c/x^2, so its integrals are elementary.
DRAPE_HOST_DEVICE Theory theory_at(double k) {
  const double c = 1 / (k * k);
  const double a = 2 / k + c;
  const double b = 1 - 2 / k - 2 * c;
  const double x = 1 / (1 + 2 * k);
  const double mass = (1 - x * x) / 2 + a * (1 - x) - b * std::log(x) + c * (1 / x - 1);
  const double moment = (1 - x * x * x) / 3 + a * (1 - x * x) / 2 + b * (1 - x) - c * std::log(x);
  return {3 * mass / (8 * k), moment / mass};
}

/// Every random number is addressed by photon and collision, so the order of the photons, and who
/// runs them, changes nothing.
DRAPE_HOST_DEVICE History transport(const Views& views, std::uint64_t seed, std::uint64_t photon) {
  const drape::Key shares = views.klein_nishina.key(seed);
  const drape::Key flights = views.uniform.key(seed, 0);
  const drape::Key azimuths = views.uniform.key(seed, 1);

  History history;
  double depth = 0;
  double direction = 1;
  for (double k = kSourceEnergy; k >= kCutoffEnergy; ++history.collisions) {
    const std::uint64_t index = photon << 32 | history.collisions;
    const Theory theory = theory_at(k);
    const double flight = -std::log(views.uniform.at(flights, index, history.fault));
    depth += direction * flight / theory.cross_section;
    if (depth < 0 || depth > kThickness) {
      history.fate = depth < 0 ? kReflected : (history.collisions > 0 ? kTransmitted : kUncollided);
      break;
    }

    const double share = views.klein_nishina.at(shares, index, history.fault, k);
    const double azimuth = 2 * drape::kPi * views.uniform.at(azimuths, index, history.fault);
    const double cosine = 1 - (1 / share - 1) / k;
    const double sines = std::sqrt(std::fabs((1 - cosine * cosine) * (1 - direction * direction)));
    direction = direction * cosine + sines * std::cos(azimuth);
    history.excess += share - theory.mean_share;
    k *= share;
  }
  return history;
}
