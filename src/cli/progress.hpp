#pragma once

#include <chrono>
#include <cstdint>

namespace drape::cli {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// A bar on standard error that shows only for long jobs, and is wiped at the end.
class ProgressBar {
 public:
  ProgressBar(std::uint64_t total, bool is_wanted) : total_(total), is_wanted_(is_wanted) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(std::uint64_t done);

 private:
  std::uint64_t total_;
  bool is_wanted_;
  Stopwatch watch_;
  double shown_at_ = 0;
};

}  // namespace drape::cli
