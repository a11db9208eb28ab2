#include "bench/cpu/cases.hpp"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  drape::bench::register_drape();
  drape::bench::register_peers();
  drape::bench::register_families();
  drape::bench::register_joint();
  drape::bench::register_tables();
  benchmark::RunSpecifiedBenchmarks();
}
