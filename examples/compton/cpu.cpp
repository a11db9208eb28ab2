// Compton scattering of photons in a slab, as a CPU loop.
#include "experiment.hpp"

int main() try {
  return report("CPU", run_on_cpu(Samplers())) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "compton: %s\n", error.what());
  return 1;
}
