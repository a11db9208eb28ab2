#include <fmt/format.h>

#include <cstdio>
#include <exception>
#include <vector>

#include "cli/sample.hpp"

namespace {

constexpr std::string_view kUsage =
    R"(drape draws exact, independent samples of any unnormalised density.

  drape sample FORMULA -n N [options]
  drape sample --help
  drape --version
)";

void run(const std::vector<std::string>& words) {
  if (words.empty())
    throw drape::Refusal("say what to do, as in: drape sample 'exp(-x^2/2)' -n 10");
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    fmt::print("{}", kUsage);
  } else if (words[0] == "--version") {
    fmt::print("drape {}\n", DRAPE_VERSION);
  } else if (words[0] != "sample") {
    throw drape::Refusal(fmt::format("unknown command '{}'; see 'drape --help'", words[0]));
  } else if (auto options = drape::cli::parse_sample_options(std::span(words).subspan(1))) {
    drape::cli::sample(std::move(*options));
  }
}

/// Lines after the first go under its text, unless they are laid out already.
void complain(std::string_view message) {
  std::string text = "drape: ";
  for (std::size_t i = 0; i < message.size(); ++i) {
    text += message[i];
    if (message[i] == '\n' && message.substr(i + 1, 1) != " ") text += "       ";
  }
  std::fputs((text + '\n').c_str(), stderr);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv + 1, argv + argc});
    return 0;
  } catch (const drape::Refusal& refusal) {
    complain(refusal.what());
    return 2;
  } catch (const std::exception& error) {
    complain(error.what());
    return 1;
  }
}
