#pragma once

#include "heatfold/core/types.hpp"

namespace heatfold {

/// The columns of matrices with the same rows, one after another. Empty ones are left out.
Matrix side_by_side(std::initializer_list<MatrixView> blocks);

/// AᵀA
Matrix cross_product(const MatrixView& a);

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

/// For a positive semi-definite A. It is enough to solve with A + λI.
Tridiagonal tridiagonalize(const MatrixView& a, Matrix b);

}  // namespace heatfold
