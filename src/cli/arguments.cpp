#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <random>

#include "cli/values.hpp"

namespace drape::cli {
namespace {

constexpr std::string_view kExamples = R"(Examples:
  drape sample 'exp(-x^4)*sin(10*x)^2' -n 1e8 --seed 1 -o x.npy
  drape sample '9*log(x)+19*log1p(-x)' --log --domain x=0:1 -n 10
  drape sample 'dbeta(x,10,20)' --domain x=0:1 --proposal 'uniform(0,1)' --bound 6 -n 1e4)";

/// The options as typed. CLI11 reads "010" as 8 and rejects "1e9", so numbers stay text here.
struct Words {
  std::vector<std::string> domains;
  std::vector<std::string> constants;
  std::optional<std::string> proposal;
  std::optional<std::string> bound;
  std::optional<std::string> count;
  std::optional<std::string> seed;
  std::optional<std::string> format;
  std::string stream = "0";
  std::string offset = "0";
  std::string threads = "0";
  std::string dtype = "f64";
  std::string backend = "auto";
};

void declare(CLI::App& app, Words& words, SampleOptions& options) {
  const auto add = [&](const char* name, auto& target, const char* type, const char* help) {
    return app.add_option(name, target, help)->type_name(type)->allow_extra_args(false);
  };
  app.add_flag("--log", options.is_log, "The formula is the log of the density");
  add("--domain", words.domains, "x=LOW:HIGH", "The variable and its range; default x=-inf:inf");
  add("--set", words.constants, "NAME=VALUE", "A constant; may be repeated");
  add("--proposal", words.proposal, "LAW",
      "Plain rejection from uniform, normal, laplace, exponential, cauchy or t");
  add("--bound", words.bound, "M", "With --proposal: f <= M g; found and proved if left out");
  add("-n", words.count, "N", "How many samples, such as 1000 or 1e9");
  add("--seed", words.seed, "S", "Which samples; drawn and shown if left out");
  add("--stream", words.stream, "K", "An independent stream of the same seed");
  add("--offset", words.offset, "I", "The number of the first sample");
  add("--dtype", words.dtype, "f64|f32", "The type of the samples; default f64");
  add("--backend", words.backend, "NAME", "auto, cpu, reference, cuda, cuda-rounds or cuda-fused");
  add("--threads", words.threads, "T", "The most CPU threads to use; default all");
  add("-o,--output", options.output, "FILE", "Where to write; default CSV on standard output");
  add("--format", words.format, "npy|csv|raw", "Default: by the extension, else raw");
  add("--report", options.report, "FILE", "Write figures about the run as JSON");
  app.add_flag("-q,--quiet", options.is_quiet, "No progress bar and no summary");
  app.footer(std::string(kExamples));
}

std::uint64_t fresh_seed() {
  std::random_device device;
  // 53 bits, so that the seed survives a JSON reader that holds numbers as doubles.
  return std::uniform_int_distribution<std::uint64_t>(0, (std::uint64_t{1} << 53U) - 1)(device);
}

void convert_density(const Words& words, SampleOptions& options) {
  for (const std::string& text : words.constants) {
    const auto [name, value] = split_at(text, '=', "--set", "NAME=VALUE");
    if (!options.constants.emplace(name, parse_number(value, options.constants, "--set")).second) {
      throw Refusal(fmt::format("--set gives '{}' twice", name));
    }
  }
  if (words.domains.size() > 1)
    throw Refusal("only one variable, and so one --domain, is supported");
  for (const std::string& text : words.domains) {
    const auto [name, ends] = split_at(text, '=', "--domain", "x=LOW:HIGH");
    const auto [low, high] = split_at(ends, ':', "--domain", "x=LOW:HIGH");
    options.variable = name;
    options.domain = {parse_number(low, options.constants, "--domain"),
                      parse_number(high, options.constants, "--domain")};
  }
  if (words.proposal) options.proposal = Proposal::parse(*words.proposal, options.constants);
  if (words.bound && !words.proposal) throw Refusal("--bound needs --proposal");
  if (words.bound) options.bound = parse_number(*words.bound, options.constants, "--bound");
}

void convert_job(const Words& words, SampleOptions& options) {
  constexpr std::uint64_t kMostThreads = 4096;
  if (!words.count) throw Refusal("say how many samples with -n, as in -n 1e6");
  options.count = parse_whole(*words.count, "-n");
  options.draw = {.seed = words.seed ? parse_whole(*words.seed, "--seed") : fresh_seed(),
                  .stream = parse_whole(words.stream, "--stream"),
                  .offset = parse_whole(words.offset, "--offset"),
                  .backend = parse_backend(words.backend),
                  .threads = static_cast<unsigned>(
                      std::min(parse_whole(words.threads, "--threads"), kMostThreads))};
  if (words.dtype != "f64" && words.dtype != "f32") {
    throw Refusal(fmt::format("unknown dtype '{}'; choose f64 or f32", words.dtype));
  }
  options.floats = words.dtype == "f32";
  options.format = words.format ? parse_format(*words.format) : format_for(options.output);
}

}  // namespace

std::optional<SampleOptions> parse_sample_options(std::span<const std::string> words) {
  SampleOptions options;
  Words typed;
  CLI::App app("Draws exact, independent samples of the density FORMULA.", "drape sample FORMULA");
  declare(app, typed, options);
  if (words.empty()) throw Refusal("give a formula, as in: drape sample 'exp(-x^2/2)' -n 1000");
  // The formula comes off first, as it may start with a minus sign.
  const bool is_option = words[0] == "-h" || app.get_option_no_throw(words[0]) != nullptr;
  const bool has_formula = !(is_option && words[0].starts_with('-'));
  if (has_formula) options.formula = words[0];
  try {
    std::vector<std::string> reversed(words.rbegin(), words.rend() - (has_formula ? 1 : 0));
    app.parse(reversed);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return {};
  } catch (const CLI::ParseError& error) {
    if (has_formula) {
      throw Refusal(fmt::format("{}\nPut the formula in quotes, and see 'drape sample --help'.",
                                error.what()));
    }
  }
  if (!has_formula) throw Refusal("the formula goes first, right after 'sample'");
  convert_density(typed, options);
  convert_job(typed, options);
  return options;
}

}  // namespace drape::cli
