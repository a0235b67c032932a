#pragma once

#include "heatfold/core/types.hpp"

namespace heatfold {

/// Which derivatives to compute beside the values.
struct Derivatives {
  bool gradient = false;
  bool hessian = false;
  bool laplacian = false;
};

/// T functions at n points of a manifold in D coordinates, one row a point, in the file's units.
/// What was not asked for is empty.
struct Evaluation {
  Matrix values;      ///< n × T
  Matrix gradients;   ///< n × TD: along the manifold; function t, coordinate a at tD + a
  Matrix hessians;    ///< n × TDD: covariant; entry (a, b) of function t at (tD + a)D + b
  Matrix laplacians;  ///< n × T: div grad, the Hessian's trace

  static Evaluation zero(Index points, Index functions, Index coordinates, Derivatives wanted) {
    const auto sized = [&](bool used, Index width) {
      return used ? Matrix::Zero(points, functions * width) : Matrix::Zero(0, 0);
    };
    return {sized(true, 1), sized(wanted.gradient, coordinates),
            sized(wanted.hessian, coordinates * coordinates), sized(wanted.laplacian, 1)};
  }
};

}  // namespace heatfold
