#pragma once

#include "heatfold/geometry/evaluation.hpp"
#include "heatfold/io/archive.hpp"

namespace heatfold {

/// One or more functions on a manifold, with their derivatives. Immutable, so threads may share it.
class Field {
 public:
  virtual ~Field() = default;

  virtual Evaluation evaluate(const MatrixView& points, Derivatives wanted) const = 0;

  /// The archive's "type" names the class that can load it.
  virtual Archive save() const = 0;
};

}  // namespace heatfold
