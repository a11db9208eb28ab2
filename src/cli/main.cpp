#include <fmt/format.h>

#include <cstdio>
#include <exception>
#include <memory>
#include <vector>

#include "cli/sample.hpp"

namespace {

constexpr std::string_view kUsage =
    R"(drape draws exact, independent samples of any unnormalised density.

  drape sample FORMULA -n N [options]
  drape sample --table FILE -n N [options]
  drape sample --weights FILE -n N [options]
  drape sample --help
  drape --version
)";

void run(const std::vector<std::string>& words, drape::cli::Team& team) {
  if (words.empty())
    throw drape::Refusal("say what to do, as in: drape sample 'exp(-x^2/2)' -n 10");
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    fmt::print("{}", kUsage);
  } else if (words[0] == "--version") {
    fmt::print("drape {}\n", DRAPE_VERSION);
  } else if (words[0] != "sample") {
    throw drape::Refusal(fmt::format("unknown command '{}'; see 'drape --help'", words[0]));
  } else if (const auto options = drape::cli::parse_sample_options(std::span(words).subspan(1))) {
    drape::cli::sample(*options, team);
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
  auto team = std::make_unique<drape::cli::Team>();
  int status = 1;
  std::string message;
  try {
    team = drape::cli::Team::join();
    run({argv + 1, argv + argc}, *team);
    team->meet();
    return 0;
  } catch (const drape::Refusal& refusal) {
    status = 2;
    message = refusal.what();
  } catch (const std::exception& error) {
    message =
        team->size() > 1 ? fmt::format("rank {}: {}", team->rank(), error.what()) : error.what();
  } catch (const drape::cli::Stopped&) {
    // The rank that failed gives the message and the status.
  }
  const drape::cli::Verdict verdict = team->fail(status);
  if (verdict.speaks) complain(message);
  return verdict.status;
}
