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

/// The lower triangular L with LLᵀ = A. Throws NumericalError unless A is positive definite.
Matrix cholesky(Matrix a);

/// T = QᵀAQ, and QᵀB.
struct Tridiagonal {
  Vector diagonal;
  Vector beside;
  Matrix rotated;
};

/// For a symmetric A. It is the first third of symmetric_eigen, and enough to solve with A + λI.
Tridiagonal tridiagonalize(Matrix a, Matrix b);

}  // namespace heatfold
