#include "heatfold/core/dense.hpp"

#include <gtest/gtest.h>

#include "shapes.hpp"

namespace heatfold {
namespace {

/// Bᵀ(A + λI)⁻¹B
Matrix quadratic_form(const Matrix& a, const Matrix& b, double shift) {
  const auto [values, vectors] = symmetric_eigen(a);
  const Matrix turned = vectors.transpose() * b;
  return turned.transpose() * (values.array() + shift).inverse().matrix().asDiagonal() * turned;
}

TEST(Tridiagonalize, KeepsEigenvaluesAndSolvesAtAnySizeRankAndScale) {
  for (const Index size : {1, 2, 7, 8, 9, 61}) {
    for (const Index rank : {Index{1}, size}) {
      for (const double scale : {1e-200, 1.0, 1e200}) {
        SCOPED_TRACE(::testing::Message() << size << " rows, rank " << rank << ", " << scale);
        const Matrix root = shapes::normal(size, rank, 1);
        const Matrix a = root * root.transpose();
        const Matrix b = shapes::normal(size, 2, 2);
        const Tridiagonal form = tridiagonalize(Matrix(scale * a), b);
        Matrix t = (form.diagonal / scale).asDiagonal();
        for (Index i = 1; i < size; ++i) t(i, i - 1) = form.beside[i - 1] / scale;
        EXPECT_TRUE(symmetric_eigen(t).values.isApprox(symmetric_eigen(a).values, 1e-12));
        EXPECT_TRUE(
            quadratic_form(t, form.rotated, 0.1).isApprox(quadratic_form(a, b, 0.1), 1e-10));
      }
    }
  }
}

}  // namespace
}  // namespace heatfold
