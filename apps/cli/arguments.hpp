#pragma once

#include "command.hpp"

namespace heatfold::cli {

/// What a command line asks for.
struct Invocation {
  const Command* command = nullptr;  ///< Null when help or the version was printed instead.
  std::optional<int> threads;
  bool quiet = false;
  bool json = false;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

/// Fills in the chosen command's variables. Throws InputError for bad usage.
Invocation parse_arguments(int count, const char* const* words);

}  // namespace heatfold::cli
