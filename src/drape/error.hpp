#pragma once

#include <stdexcept>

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

/// The machine is at fault: a disk, a GPU, a backend that cannot run.
class Failure : public Error {
 public:
  using Error::Error;
};

}  // namespace drape
