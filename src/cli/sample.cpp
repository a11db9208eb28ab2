#include "cli/sample.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "cli/cleanup.hpp"
#include "cli/progress.hpp"
#include "cli/stream.hpp"
#include "drape/envelope/diagnosis.hpp"

namespace drape::cli {
namespace {

Sampler make_sampler(const SampleOptions& options) {
  Density density = Formula(options.formula, options.constants, options.variable);
  density.is_log = options.is_log;
  Sampler sampler = options.proposal
                        ? Sampler(density, options.domain, *options.proposal, options.bound)
                        : Sampler(density, options.domain);
  // Floats have a plan of their own. Making it now keeps its refusals ahead of any output.
  if (options.floats) sampler.sample<float>(0, {.backend = Backend::kCpu});
  return sampler;
}

void require_sensible_output(const SampleOptions& options) {
  const bool is_standard = options.output.empty() || options.output == "-";
  if (is_standard && options.format != Format::kCsv && ::isatty(STDOUT_FILENO) != 0) {
    throw Refusal("binary output would go to the terminal; name a file with -o, or pipe it");
  }
  const auto place = [](const std::string& path) {
    std::error_code error;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
  };
  if (!is_standard && !options.report.empty() && place(options.output) == place(options.report) &&
      !std::filesystem::is_other(options.output)) {
    throw Refusal("-o and --report name the same file");
  }
}

double acceptance_of(const SampleOptions& options, const Totals& totals) {
  return static_cast<double>(options.count) / static_cast<double>(totals.proposals);
}

/// Numbers that are not finite come out as null.
std::string report_of(const SampleOptions& options, const Facts& facts, const Totals& totals,
                      double setup_seconds) {
  nlohmann::ordered_json report = {{"samples", options.count},
                                   {"proposals", totals.proposals},
                                   {"acceptance", acceptance_of(options, totals)},
                                   {"seed", options.draw.seed},
                                   {"stream", options.draw.stream},
                                   {"offset", options.draw.offset},
                                   {"backend", name_of(options.draw.backend)},
                                   {"setup_seconds", setup_seconds},
                                   {"sample_seconds", totals.seconds},
                                   {"log_mass_lower", facts.log_mass_lower},
                                   {"log_mass_upper", facts.log_mass_upper},
                                   {"unproved_mass", facts.unproved_mass}};
  if (facts.log_bound) {
    report["bound"] = options.bound.value_or(std::exp(*facts.log_bound));
    report["log_bound"] = *facts.log_bound;
  }
  return report.dump(2) + "\n";
}

std::string summary_of(const SampleOptions& options, const Facts& facts, const Totals& totals,
                       double setup_seconds, double seconds) {
  std::string line = fmt::format("drape: {} sample{} in {:.3g} s (set-up {:.3g} ms) on {}",
                                 options.count, options.count == 1 ? "" : "s", seconds,
                                 1e3 * setup_seconds, name_of(options.draw.backend));
  if (options.count > 0)
    line += fmt::format(", acceptance {:.4g}%", 100 * acceptance_of(options, totals));
  if (facts.log_bound && !options.bound) line += ", bound " + format_exp(*facts.log_bound);
  if (facts.unproved_mass > 1e-9)
    line += fmt::format(", unproved mass {:.2g}", facts.unproved_mass);
  return fmt::format("{}, seed {}\n", line, options.draw.seed);
}

}  // namespace

void sample(SampleOptions options) {
  require_sensible_output(options);
  const Stopwatch watch;
  const Sampler sampler = make_sampler(options);
  const double setup_seconds = watch.seconds();
  options.draw.backend = sampler.backend_for(options.count, options.draw);

  OutputFile file(options.output);
  remove_on_signal(file.temporary_path());
  std::optional<OutputFile> report;
  if (!options.report.empty()) remove_on_signal(report.emplace(options.report).temporary_path());
  const Totals totals = stream_samples(sampler, options, file);
  if (report) {
    const std::string text = report_of(options, sampler.facts(), totals, setup_seconds);
    report->write(std::as_bytes(std::span(text)));
  }
  file.commit();
  if (report) report->commit();
  if (!options.is_quiet) {
    fmt::print(stderr, "{}",
               summary_of(options, sampler.facts(), totals, setup_seconds, watch.seconds()));
  }
}

}  // namespace drape::cli
