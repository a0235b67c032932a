#pragma once

#include "heatfold/core/types.hpp"

namespace heatfold {

/// Ascending eigenvalues, and the eigenvector of each in the matching column.
struct Eigenpairs {
  Vector values;
  Matrix vectors;
};

/// A v = λ v for a symmetric A, of which the lower triangle is read.
Eigenpairs symmetric_eigen(Matrix a);

/// A v = λ B v with VᵀBV = I. Throws NumericalError unless B is positive definite.
Eigenpairs symmetric_eigen(Matrix a, Matrix b);

}  // namespace heatfold
