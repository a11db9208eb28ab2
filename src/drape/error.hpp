#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace drape {

/// The base of everything that drape throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The input is at fault: a formula, domain, proposal, bound or option. The message names the
/// cause.
class Refusal : public Error {
 public:
  using Error::Error;
};

/// One entry of an array is at fault.
class RowRefusal : public Refusal {
 public:
  RowRefusal(std::size_t row, const std::string& cause)
      : Refusal("at index " + std::to_string(row) + ": " + cause), row_(row) {}

  std::size_t row() const { return row_; }
  /// The message without the index.
  std::string cause() const {
    const std::string message = what();
    return message.substr(message.find(": ") + 2);
  }

 private:
  std::size_t row_;
};

/// The machine is at fault: a disk, a GPU, a backend that cannot run.
class Failure : public Error {
 public:
  using Error::Error;
};

}  // namespace drape
