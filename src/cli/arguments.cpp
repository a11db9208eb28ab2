#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <random>

#include "cli/values.hpp"
#include "drape/io/data_file.hpp"

namespace drape::cli {
namespace {

constexpr std::string_view kExamples = R"(Examples:
  drape sample 'exp(-x^4)*sin(10*x)^2' -n 1e8 --seed 1 -o x.npy
  drape sample '9*log(x)+19*log1p(-x)' --log --domain x=0:1 -n 10
  drape sample 'x^(a-1)*exp(-x)' --domain x=0:inf --given a=shapes.csv -o x.npy
  drape sample 'exp(-x^2-(y-x^2)^2)' --domain x=-inf:inf --domain y=0:inf -n 1e6 -o xy.npy
  drape sample 'dbeta(x,10,20)' --domain x=0:1 --proposal 'uniform(0,1)' --bound 6 -n 1e4)";

/// The options as typed. CLI11 reads "010" as 8 and rejects "1e9", so numbers stay text here.
struct Words {
  std::vector<std::string> domains;
  std::vector<std::string> constants;
  std::vector<std::string> data;
  std::vector<std::string> given;
  std::vector<std::string> ranges;
  std::optional<std::string> offset;
  std::optional<std::string> effort;
  std::optional<std::string> bound;
  std::optional<std::string> count;
  std::optional<std::string> seed;
  std::optional<std::string> format;
  std::string stream = "0";
  std::string threads = "0";
  std::string dtype = "f64";
  std::string backend = "auto";
};

void declare(CLI::App& app, Words& words, SampleOptions& options) {
  const auto add = [&](const char* name, auto& target, const char* type, const char* help) {
    return app.add_option(name, target, help)->type_name(type)->allow_extra_args(false);
  };
  app.add_flag("--log", options.is_log, "The formula is the log of the density");
  add("--domain", words.domains, "NAME=LOW:HIGH",
      "A variable and its range, once for each in output order; default x=-inf:inf");
  add("--set", words.constants, "NAME=VALUE", "A constant; may be repeated");
  add("--data", words.data, "FILE", "Columns for sum(...), named by the header; may be repeated");
  add("--given", words.given, "NAME=FILE[:COLUMN]",
      "A parameter with a value for each sample, from .npy or text; may be repeated");
  add("--range", words.ranges, "NAME=LOW:HIGH",
      "The values a parameter may take; default its file's");
  add("--proposal", options.proposal, "LAW",
      "Plain rejection from uniform, normal, laplace, exponential, cauchy or t; "
      "in several variables from box, uniform, normal or t");
  add("--bound", words.bound, "M", "With --proposal: f <= M g; found if left out");
  add("--effort", words.effort, "E",
      "With several variables: scales the work of set-up, from 0.01 to 100; default 1");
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

void convert_domains(const Words& words, SampleOptions& options) {
  if (words.domains.size() > kMaxVariables) {
    throw Refusal(fmt::format("--domain takes at most {} variables, not {}", kMaxVariables,
                              words.domains.size()));
  }
  for (const std::string& text : words.domains) {
    const auto [name, ends] = split_at(text, '=', "--domain", "x=LOW:HIGH");
    const auto [low, high] = split_at(ends, ':', "--domain", "x=LOW:HIGH");
    if (low.empty() || high.empty()) {
      throw Refusal("in --domain: a number is missing; for no limit write inf or -inf");
    }
    for (const DomainOption& earlier : options.domains) {
      if (earlier.name == name) throw Refusal(fmt::format("--domain gives '{}' twice", name));
    }
    options.domains.push_back({name, low, high});
  }
  if (options.domains.empty()) options.domains.emplace_back();
}

void convert_density(const Words& words, SampleOptions& options) {
  for (const std::string& text : words.constants) {
    const auto [name, value] = split_at(text, '=', "--set", "NAME=VALUE");
    if (!options.constants.emplace(name, parse_number(value, options.constants, "--set")).second) {
      throw Refusal(fmt::format("--set gives '{}' twice", name));
    }
  }
  if (words.effort && options.width() == 1) {
    throw Refusal("--effort needs several variables; the envelope of one has no such setting");
  }
  if (words.effort) options.effort = parse_number(*words.effort, options.constants, "--effort");
  if (words.bound && !options.proposal) throw Refusal("--bound needs --proposal");
  if (words.bound) options.bound = parse_number(*words.bound, options.constants, "--bound");
}

GivenOption* find_given(SampleOptions& options, const std::string& name) {
  const auto found = std::find_if(options.given.begin(), options.given.end(),
                                  [&](const GivenOption& given) { return given.name == name; });
  return found == options.given.end() ? nullptr : &*found;
}

void convert_range(const std::string& text, SampleOptions& options) {
  const auto [name, ends] = split_at(text, '=', "--range", "NAME=LOW:HIGH");
  const auto [low, high] = split_at(ends, ':', "--range", "NAME=LOW:HIGH");
  GivenOption* const given = find_given(options, name);
  if (given == nullptr) throw Refusal(fmt::format("--range {} needs --given {}=FILE", text, name));
  if (given->range) throw Refusal(fmt::format("--range gives '{}' twice", name));
  const auto end = [&](const std::string& formula) {
    return formula.empty() ? kNaN : parse_number(formula, options.constants, "--range");
  };
  const Domain range{end(low), end(high)};
  if (!std::isfinite(range.low) || !std::isfinite(range.high) || range.low > range.high) {
    throw Refusal(fmt::format("--range {} needs two finite ends, the lower first", text));
  }
  given->range = range;
}

void convert_given(const Words& words, SampleOptions& options) {
  if (words.given.size() > kMaxParameters) {
    throw Refusal(fmt::format("--given takes at most {} parameters", kMaxParameters));
  }
  if (!words.given.empty() && options.width() > 1) {
    throw Refusal(fmt::format(
        "--given needs a density of one variable, but --domain names {}.\nFix the parameter with "
        "--set, in one run for each of its values.",
        options.width()));
  }
  if (!words.given.empty() && options.proposal) {
    throw Refusal(
        "--proposal cannot go with --given; leave it out, and an envelope is proved for "
        "every value of the parameters");
  }
  for (const std::string& text : words.given) {
    const auto [name, source] = split_at(text, '=', "--given", "NAME=FILE");
    if (source.empty()) throw Refusal(fmt::format("--given {} names no file", text));
    if (find_given(options, name) != nullptr) {
      throw Refusal(fmt::format("--given gives '{}' twice", name));
    }
    options.given.push_back({name, source});
  }
  for (const std::string& text : words.ranges) convert_range(text, options);
  for (const GivenOption& given : options.given) {
    if (!words.offset || given.range) continue;
    throw Refusal(fmt::format(
        "--offset needs --range {}=LOW:HIGH.\nThe range decides the samples, so all parts of a job "
        "must state the same one.",
        given.name));
  }
}

void convert_job(const Words& words, SampleOptions& options) {
  constexpr std::uint64_t kMostThreads = 4096;
  if (!words.count && words.given.empty())
    throw Refusal("say how many samples with -n, as in -n 1e6");
  if (words.count) options.count = parse_whole(*words.count, "-n");
  options.is_seed_drawn = !words.seed;
  options.draw = {.seed = words.seed ? parse_whole(*words.seed, "--seed") : fresh_seed(),
                  .stream = parse_whole(words.stream, "--stream"),
                  .offset = parse_whole(words.offset.value_or("0"), "--offset"),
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
  convert_domains(typed, options);
  convert_density(typed, options);
  convert_given(typed, options);
  convert_job(typed, options);
  options.data = read_data(typed.data, options.formula);
  return options;
}

}  // namespace drape::cli
