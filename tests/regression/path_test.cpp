#include "heatfold/regression/path.hpp"

#include <gtest/gtest.h>

#include <Eigen/Cholesky>

#include "heatfold/core/random.hpp"

namespace heatfold {
namespace {

class PathTest : public testing::Test {
 protected:
  static constexpr Index kLabels = 30;
  static constexpr double kRegularization = 0.01;

  Matrix normal(Index rows, Index columns) {
    return Matrix::NullaryExpr(rows, columns, [&] { return random.normal(); });
  }

  Random random{1};
  Matrix functions = normal(kLabels, 8);
  Matrix targets = normal(kLabels, 2);
  Vector weights = Vector::LinSpaced(8, 0, -7).array().exp();
  Matrix kernel = functions * weights.asDiagonal() * functions.transpose();
  Matrix gram = kernel / kLabels;
  Path dual = Path::from_gram(kernel, targets, Vector::Constant(kLabels, 1.0 / kLabels));
};

TEST_F(PathTest, IteratedRidgeEqualsRepeatedSolves) {
  const Matrix shifted = gram + kRegularization * Matrix::Identity(kLabels, kLabels);
  Matrix a = Matrix::Zero(kLabels, 2);
  for (int iterations = 1; iterations <= 3; ++iterations) {
    a = shifted.llt().solve(Matrix(targets / kLabels + kRegularization * a));
    const Filter filter = iterations == 1 ? Filter(Ridge{}) : IteratedRidge{double(iterations)};
    EXPECT_TRUE(dual.coefficients(filter, kRegularization).isApprox(a, 1e-11));
  }
}

TEST_F(PathTest, DescentEqualsLiteralStepsAndTendsToFlow) {
  const double step = 0.02;
  Matrix a = Matrix::Zero(kLabels, 2);
  for (int done = 0; done < 5000; ++done) a += step * (targets / kLabels - gram * a);
  EXPECT_TRUE(dual.coefficients(GradientDescent{step}, kRegularization).isApprox(a, 1e-11));
  EXPECT_TRUE(dual.coefficients(GradientFlow{}, kRegularization).isApprox(a, 1e-4));
}

TEST_F(PathTest, WeightedPrimalEqualsDualForEveryFilter) {
  const Vector shares = Vector::LinSpaced(kLabels, 1, 3) / (2 * kLabels);
  const Path weighted = Path::from_gram(kernel, targets, shares);
  const Matrix left = functions.transpose() * shares.asDiagonal();
  const Path primal =
      Path::from_moments(weights, left * functions, left * targets, weighted.bound());
  for (const auto name : kFilterNames) {
    const Filter filter = filter_named(name);
    const Matrix fitted = functions * primal.coefficients(filter, kRegularization);
    EXPECT_TRUE(fitted.isApprox(kernel * weighted.coefficients(filter, kRegularization), 1e-10))
        << name;
  }
}

}  // namespace
}  // namespace heatfold
