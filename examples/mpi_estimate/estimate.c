/* Estimates the mean energy of a black body's photons, in units of kT. The ranks share out blocks
 * of one sequence of samples, so their number changes nothing but the order of the additions. */
#include <drape/drape.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { kBlockSize = 10000, kBlocks = 1000 };

/* pi^4 / (30 zeta(3)) */
static const double kExact = 2.701178032919064;

static void check(drape_status status) {
  if (status == DRAPE_OK) return;
  fprintf(stderr, "estimate: %s\n", drape_message());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static drape_sampler* make_planck(void) {
  drape_density* density = NULL;
  drape_sampler* sampler = NULL;
  check(drape_density_from_formula("x^2 / expm1(x)", &density));
  check(drape_density_set_domain(density, 0, INFINITY));
  check(drape_sampler_create(density, &sampler));
  drape_density_destroy(density);
  return sampler;
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  drape_sampler* planck = make_planck();
  double sums[2] = {0, 0};
  for (int block = rank; block < kBlocks; block += ranks) {
    double energies[kBlockSize];
    const drape_draw draw = {.seed = 1, .offset = (uint64_t)block * kBlockSize, .threads = 1};
    check(drape_fill_double(planck, energies, kBlockSize, &draw, NULL));
    for (int i = 0; i < kBlockSize; ++i) {
      sums[0] += energies[i];
      sums[1] += energies[i] * energies[i];
    }
  }
  drape_sampler_destroy(planck);
  MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Finalize();

  const double count = (double)kBlocks * kBlockSize;
  const double mean = sums[0] / count;
  const double error = sqrt((sums[1] / count - mean * mean) / count);
  if (rank == 0) printf("mean energy %.6f +- %.6f kT; exactly %.6f\n", mean, error, kExact);
  return fabs(mean - kExact) < 5 * error ? 0 : 1;
}
