#pragma once

#include <stdexcept>
#include <string>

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

/// Returns work(), and puts `place`, such as a file's name, in front of any InputError.
template <class Work>
auto naming(const std::string& place, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(place + ": " + error.what());
  }
}

}  // namespace heatfold
