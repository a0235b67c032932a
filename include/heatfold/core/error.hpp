#pragma once

#include <stdexcept>

namespace heatfold {

/// The caller's data or options are at fault. The message names the place, value and rule.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A computation failed on valid input.
class NumericalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace heatfold
