#include "cli/cleanup.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace drape::cli {
namespace {

/// The samples and the report.
std::array<std::string, 2> paths;
std::atomic<std::size_t> path_count = 0;

extern "C" void remove_and_die(int number) {
  for (std::size_t i = 0; i < path_count; ++i) ::unlink(paths[i].c_str());
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void remove_on_signal(const std::string& path) {
  if (path.empty()) return;
  paths.at(path_count) = path;
  ++path_count;
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU}) {
    // A signal that the caller ignores, as under nohup, stays ignored.
    if (std::signal(number, remove_and_die) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  // A file-size limit then fails the write, with a message.
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace drape::cli
