#pragma once

#include <functional>

#include "analysis/design.hpp"
#include "heatfold/analysis/exact_error.hpp"

namespace heatfold {

/// One random choice of labelled points, decomposed.
struct Draw {
  Path path;
  /// Takes the path above.
  std::function<ExactError(const Path&, Norm)> error_in;
};

/// Makes draws, on any thread.
using Experiment = std::function<Draw(Index labels, std::uint64_t seed)>;

/// On the exact or the learnt basis, as the design asks. The design must outlive it.
Experiment make_experiment(const Design& design);

}  // namespace heatfold
