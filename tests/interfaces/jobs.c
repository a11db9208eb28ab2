/* Writes the samples of a few jobs to standard output. jobs.f90 does the same ones. */
#include <drape/drape.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCount = 1000 };

static void check(drape_status status) {
  if (status == DRAPE_OK) return;
  fprintf(stderr, "%s\n", drape_message());
  exit(1);
}

static drape_density* formula(const char* text, double low, double high) {
  drape_density* density = NULL;
  check(drape_density_from_formula(text, &density));
  check(drape_density_set_domain(density, low, high));
  return density;
}

static double ramp(double x, void* context) {
  (void)context;
  return x;
}

static double slope(const double* x, void* context) {
  (void)context;
  return x[0] + x[1];
}

static drape_density* on_plane(drape_density* density) {
  check(drape_density_add_variable(density, "y", 0, 2));
  check(drape_density_add_variable(density, "x", 0, 1));
  return density;
}

/* Writes doubles, then floats, and destroys both handles. */
static void finish(drape_density* density, drape_sampler* sampler, const drape_given* given,
                   size_t given_count) {
  const drape_draw draw = {.seed = UINT64_MAX,
                           .stream = 3,
                           .offset = 5000000000,
                           .given = given,
                           .given_count = given_count};
  double doubles[kCount];
  float floats[kCount];
  check(drape_fill_double(sampler, doubles, kCount, &draw, NULL));
  check(drape_fill_float(sampler, floats, kCount, &draw, NULL));
  fwrite(doubles, sizeof(doubles), 1, stdout);
  fwrite(floats, sizeof(floats), 1, stdout);
  drape_sampler_destroy(sampler);
  drape_density_destroy(density);
}

int main(void) {
  const double bound = 6;
  drape_sampler* sampler = NULL;

  drape_density* density = formula("a*log(t) - t", 0, 50);
  check(drape_density_set_variable(density, "t"));
  check(drape_density_set_constant(density, "a", 1.5));
  check(drape_density_set_log(density, 1));
  check(drape_sampler_create(density, &sampler));
  finish(density, sampler, NULL, 0);

  density = formula("dbeta(x, 10, 20)", 0, 1);
  check(drape_sampler_create_plain(density, "uniform(0, 1)", &bound, &sampler));
  finish(density, sampler, NULL, 0);

  double powers[kCount];
  double ends[kCount];
  for (int i = 0; i < kCount; ++i) {
    powers[i] = 1 + i / 1024.0;
    ends[i] = 3 - i / 512.0;
  }
  density = formula("x^k", 0, 1);
  check(drape_density_add_parameter(density, "k", 1, 2));
  check(drape_density_add_parameter(density, "b", 1, 3));
  check(drape_density_set_domain_formulas(density, NULL, "b"));
  check(drape_sampler_create(density, &sampler));
  finish(density, sampler, (drape_given[]){{powers, kCount, 0}, {ends, kCount, 0}}, 2);

  check(drape_density_from_formula("a*log(x+y) - sum((t-x*w)^2)", &density));
  check(drape_density_set_data(density, "t", (double[]){1, 0.5, 2}, 3));
  check(drape_density_set_data(density, "w", (double[]){1, 2, 3}, 3));
  check(drape_density_set_constant(on_plane(density), "a", 3));
  check(drape_density_set_log(density, 1));
  check(drape_density_set_effort(density, 0.1));
  check(drape_sampler_create(density, &sampler));
  finish(density, sampler, NULL, 0);

  const double mean[] = {1, 0.5};
  const double covariance[] = {2, 0.5, 0.5, 1};
  const double loose = 60;
  check(drape_density_from_formula("x+y", &density));
  check(drape_sampler_create_elliptical(on_plane(density), 4, mean, covariance, &loose, &sampler));
  finish(density, sampler, NULL, 0);

  check(drape_density_from_joint_function(slope, NULL, &density));
  check(drape_sampler_create_plain(on_plane(density), "box", &bound, &sampler));
  finish(density, sampler, NULL, 0);

  check(drape_density_from_function(ramp, NULL, &density));
  check(drape_density_set_domain(density, 0, 1));
  check(drape_sampler_create_log_concave(density, &sampler));
  finish(density, sampler, NULL, 0);
  return 0;
}
