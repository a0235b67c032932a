#include "heatfold/regression/exact_fit.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "heatfold/core/dense.hpp"
#include "heatfold/core/error.hpp"
#include "heatfold/manifolds/heat_kernel.hpp"
#include "heatfold/manifolds/sample.hpp"

namespace heatfold {
namespace {

constexpr double kStrength = 1e-3;

Vector wavy(const Matrix& x) { return (2 * x.col(0)).array().sin() + x.col(x.cols() - 1).array(); }

// Textbook kernel ridge regression of the centred labels, from a kernel's closed form.
template <class Kernel>
double ridge_mismatch(const Model& model, const Matrix& x, const Matrix& queries,
                      const Kernel& kernel) {
  const Vector y = wavy(x);
  const Eigenpairs gram = symmetric_eigen(kernel(x, x));
  const Vector parts = gram.vectors.transpose() * (y.array() - y.mean()).matrix();
  const Vector solved = parts.array() / (gram.values.array() + kStrength * double(x.rows()));
  const Vector expected = (kernel(queries, x) * (gram.vectors * solved)).array() + y.mean();
  return (model.predict(queries) - expected).norm() / expected.norm();
}

TEST(ExactFit, IsRidgeRegressionWithTheHeatKernelInEitherForm) {
  for (const char* name : {"circle", "sphere", "torus", "ball"}) {
    for (const Index labels : {20, 300}) {
      const Manifold manifold = Manifold::named(name);
      const Matrix x = sample(name, {.points = labels}).points;
      const Model model = fit(manifold, x, wavy(x), {.time = 0.5, .regularization = kStrength});
      const auto kernel = [&](const Matrix& a, const Matrix& b) {
        return heat_kernel(manifold, 0.5, a, b, Measure::kProbability);
      };
      EXPECT_LT(ridge_mismatch(model, x, sample(name, {.points = 30, .seed = 1}).points, kernel),
                1e-9)
          << name << labels;
    }
  }
}

TEST(ExactFit, IsRidgeRegressionWithADotProductKernel) {
  for (const int m : {1, 2, 5}) {
    const Matrix x = sample("sphere", {.points = 100, .dimension = m}).points;
    const Matrix queries = sample("sphere", {.points = 30, .dimension = m, .seed = 1}).points;
    for (const AngleProfile& profile : {relu_tangent_profile(), laplace_profile(1)}) {
      const Model model = fit({.dimension = m}, x, wavy(x), {.regularization = kStrength}, profile);
      const auto kernel = [&](const Matrix& a, const Matrix& b) -> Matrix {
        return Matrix(a * b.transpose()).array().min(1).max(-1).acos().unaryExpr(profile);
      };
      EXPECT_LT(ridge_mismatch(model, x, queries, kernel), 1e-3) << m;
      EXPECT_TRUE(model.summary().warnings.empty());
    }
  }
}

TEST(ExactFit, ChoosesItsKernelInAnyDimension) {
  for (const int m : {2, 30, 600}) {
    const Matrix x = sample("sphere", {.points = m < 100 ? 200 : 700, .dimension = m}).points;
    const Vector y = x.col(0) * std::sqrt(m + 1);
    EXPECT_LT(fit(Manifold{.dimension = m}, x, y).summary().validation_rmse[0], 0.2) << m;
  }
}

TEST(ExactFit, WarnsOfASeriesThatIsCutShort) {
  const Matrix x = sample("sphere", {.points = 50}).points;
  EXPECT_EQ(fit(Manifold{}, x, wavy(x), {}, PowerLaw{1.1}).summary().warnings.size(), 1);
  EXPECT_EQ(fit(Manifold{}, x, wavy(x), {}, PowerLaw{2}).summary().warnings.size(), 0);
}

TEST(ExactFit, RefusesKernelsThatDoNotApply) {
  const Matrix x = sample("torus", {.points = 50}).points;
  const Manifold torus = Manifold::named("torus");
  EXPECT_THROW(fit(torus, x, wavy(x), {}, relu_tangent_profile()), InputError);
  EXPECT_THROW(fit(torus, x, wavy(x), {.time = 1}, PowerLaw{2}), InputError);
  EXPECT_THROW(fit(torus, x, wavy(x), {}, PowerLaw{1}), InputError);
  EXPECT_THROW(fit(Manifold{}, x, wavy(x)), InputError);
}

}  // namespace
}  // namespace heatfold
