#include "heatfold/manifolds/exact_spectrum.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "heatfold/core/error.hpp"
#include "heatfold/manifolds/sample.hpp"

namespace heatfold {
namespace {

using std::numbers::pi;

TEST(ExactSpectrum, CountsModes) {
  EXPECT_EQ(ExactSpectrum(Manifold::named("sphere", 10), 11).modes(), 277'134);
  const ExactSpectrum torus(Manifold::named("torus", 2, 2), 6);
  EXPECT_EQ(torus.eigenvalues(), (Vector{{0, 1, 2, 4, 5, 8}} / 4).eval());
  EXPECT_EQ(torus.multiplicities(), (Vector{{1, 4, 4, 4, 8, 4}}));
  EXPECT_EQ(ExactSpectrum(Manifold::named("ball", 3), 4).multiplicities(), (Vector{{1, 3, 6, 10}}));
  EXPECT_EQ(levels_for_modes(Manifold::named("sphere"), 100), 10);
  EXPECT_EQ(levels_for_modes(Manifold::named("sphere"), 101), 11);
}

TEST(ExactSpectrum, HighDegreesObeyTheAdditionTheorem) {
  const ExactSpectrum spectrum(Manifold::named("sphere"), 500);
  Matrix x = sample("sphere", {.points = 4}).points;
  x.row(0) << 0, 0, 1;
  x.row(1) << 1e-5, 0, -1;
  const Vector last = Vector::Unit(500, 499);
  EXPECT_LT((spectrum.kernel(last, x, x) - spectrum.Eigenbasis::kernel(last, x, x)).norm(), 1e-6);
}

TEST(ExactSpectrum, ALargeBlockOfALongSeriesEqualsItsRows) {
  for (const int m : {1, 2, 6}) {
    const ExactSpectrum spectrum(Manifold::named("sphere", m), 300);
    const Matrix x = sample("sphere", {.points = 250, .dimension = m}).points;
    const Vector weights = level_weights(Matern{0.5, 0.1}, spectrum);
    const Matrix block = spectrum.kernel(weights, x, x);
    const Matrix rows = spectrum.kernel(weights, x.topRows(20), x);
    EXPECT_LT((block.topRows(20) - rows).lpNorm<Eigen::Infinity>(), 1e-12 * block(0, 0)) << m;
  }
}

TEST(ExactSpectrum, KernelsNeedNoFunctionsInManyDimensions) {
  const ExactSpectrum spectrum(Manifold::named("sphere", 50), 30);
  const Matrix x = sample("sphere", {.points = 5, .dimension = 50}).points;
  const Vector weights = level_weights(Heat{0.05}, spectrum);
  const auto field = spectrum.kernel_sum(weights, x, Matrix::Identity(5, 5));
  EXPECT_TRUE(field->evaluate(x, {}).values.isApprox(spectrum.kernel(weights, x, x), 1e-12));
  EXPECT_THROW(spectrum.functions(x, 10 * kMaxExactModes), InputError);
}

TEST(ExactSpectrum, TheTailBoundHoldsAndIsTight) {
  for (const char* name : {"sphere", "torus", "ball"}) {
    for (const int m : {1, 2, 3}) {
      const Manifold manifold = Manifold::named(name, m, 0.7);
      for (const SpectralKernel& kernel :
           {SpectralKernel{Heat{0.01}}, {Matern{2.5, 0.7}}, {PowerLaw{m / 2.0 + 2}}}) {
        const Index levels = levels_for_kernel(manifold, kernel, 1e-5);
        const ExactSpectrum longer(manifold, 20 * levels);
        const Vector terms = level_weights(kernel, longer).cwiseProduct(longer.multiplicities());
        EXPECT_LT(terms.tail(19 * levels).sum(), 1e-5 * terms.sum()) << name << m;
        EXPECT_GT(terms.tail(20 * levels - levels * 3 / 4).sum(), 1e-5 * terms.sum()) << name << m;
      }
    }
  }
  EXPECT_THROW(levels_for_kernel(Manifold::named("circle"), PowerLaw{0.6}), InputError);
  EXPECT_EQ(levels_for_kernel(Manifold::named("circle"), PowerLaw{0.6}, 1e-9, 300), 300);
}

TEST(ExactSpectrum, PowerLawOnTheCircleHasItsClosedForm) {
  const Manifold circle{.dimension = 1, .arcs = true};
  const ExactSpectrum spectrum(circle, levels_for_kernel(circle, PowerLaw{2}, 1e-11));
  const double s = pi - 0.8;
  const double expected =
      pi / (2 * std::sinh(pi)) * ((1 + pi / std::tanh(pi)) * std::cosh(s) - s * std::sinh(s));
  const Vector weights = level_weights(PowerLaw{2}, spectrum);
  EXPECT_NEAR(spectrum.kernel(weights, Matrix{{0.1}}, Matrix{{0.9}})(0, 0), expected, 1e-10);
}

// Σ q^|k| cos kθ is Poisson's kernel; here it varies along θ₁ − θ₂ alone.
TEST(ExactSpectrum, MakesAnyShiftInvariantKernelOnATorus) {
  const ExactSpectrum spectrum =
      ExactSpectrum({.space = Space::kTorus, .arcs = true}, 300).by_frequency();
  const Matrix w = spectrum.frequencies(spectrum.modes());
  const Vector weights = Vector::NullaryExpr(spectrum.levels(), [&](Index k) {
    return w.row(2 * k).sum() == 0 ? std::pow(0.2, std::abs(w(2 * k, 0))) : 0;
  });
  EXPECT_NEAR(spectrum.kernel(weights, Matrix{{1, 0.3}}, Matrix{{0, 0}})(0, 0),
              0.96 / (1.04 - 0.4 * std::cos(0.7)), 1e-13);
  EXPECT_THROW(ExactSpectrum(Manifold{}, 3).by_frequency(), InputError);
}

TEST(ExactSpectrum, DifferentiatesToAnyOrderOnATorus) {
  const ExactSpectrum spectrum({.space = Space::kTorus, .radius = 2, .arcs = true}, 12);
  const Matrix waves = spectrum.frequencies(spectrum.modes());
  const RowVector x{{0.3, -5}};
  for (Index mode = 1; mode < spectrum.modes(); ++mode) {
    const Matrix derived = spectrum.derivative(Vector::Unit(mode + 1, mode), std::array{5, 2});
    const RowVector w = waves.row(mode) / 2;
    const double phase = w.dot(x) + 7 * pi / 2 - (mode % 2 == 0 ? pi / 2 : 0);
    EXPECT_NEAR(spectrum.combination(derived)->evaluate(x, {}).values(0, 0),
                std::sqrt(2) * std::pow(w[0], 5) * w[1] * w[1] * std::cos(phase), 1e-11);
  }
}

TEST(ExactSpectrum, PowersOfTheLaplacianCompose) {
  const ExactSpectrum spectrum(Manifold::named("sphere", 3, 2), 9);
  const Matrix x = sample("sphere", {.points = 6, .dimension = 3, .radius = 2}).points;
  const Vector weights = level_weights(Heat{0.3}, spectrum);
  const auto power = [&](int p) {
    return spectrum.kernel_sum(weights.cwiseProduct(spectrum.laplacian_power(p)), x.topRows(1),
                               Matrix::Ones(1, 1));
  };
  const Matrix hessians = power(2)->evaluate(x, {.hessian = true}).hessians;
  const Matrix traces = hessians * Matrix::Identity(4, 4).reshaped();
  EXPECT_TRUE(traces.isApprox(power(3)->evaluate(x, {}).values, 1e-11));
}

// The ball's operator is Δ − xᵀ∇²x − m x·∇, on the rim too.
TEST(ExactSpectrum, BallFunctionsSolveTheWeightedEquation) {
  const ExactSpectrum spectrum(Manifold::named("ball", 3), 6);
  const Vector eigenvalues = spectrum.per_mode(spectrum.eigenvalues());
  const auto all = spectrum.combination(Matrix::Identity(spectrum.modes(), spectrum.modes()));
  for (const RowVector& x : {RowVector{{0.2, -0.4, 0.5}}, RowVector{{0.6, 0, 0.8}}}) {
    const Evaluation at = all->evaluate(x, {true, true, true});
    for (Index j = 0; j < spectrum.modes(); ++j) {
      const Eigen::Map<const Matrix> hessian(&at.hessians(0, 9 * j), 3, 3);
      const double drift = x.dot(x * hessian) + 3 * x.dot(at.gradients.row(0).segment(3 * j, 3));
      EXPECT_NEAR(at.laplacians(0, j) - drift, -eigenvalues[j] * at.values(0, j), 1e-10);
    }
  }
}

TEST(Manifold, IsFoundFromItsPoints) {
  Matrix points = sample("hemisphere", {.points = 50, .radius = 3, .ambient = 9}).points;
  points.rowwise() += RowVector::LinSpaced(9, 100, 200);
  const Manifold sphere = Manifold::through("sphere", points);
  EXPECT_EQ(sphere.dimension, 2);
  EXPECT_NEAR(sphere.radius, 3, 1e-10);
  EXPECT_LT(sphere.distance_from(points).maxCoeff(), 1e-10);

  const Manifold torus = Manifold::through("torus", sample("torus", {.radius = 5}).points);
  EXPECT_TRUE(torus.dimension == 2 && !torus.arcs);
  EXPECT_NEAR(torus.radius, 5, 1e-12);
  EXPECT_TRUE(Manifold::through("torus", 3 * sample("ball").points).arcs);
  EXPECT_EQ(Manifold::through("sphere", sample("sphere", {20, 60}).points).dimension, 60);

  EXPECT_THROW(Manifold::through("sphere", sample("swiss-roll").points), InputError);
  EXPECT_THROW(Manifold::through("ball", 2 * sample("ball").points), InputError);
  EXPECT_THROW(Manifold::through("sphere", sample("sphere").points, 3), InputError);
}

TEST(ExactSpectrum, RefusesWhatItCannotList) {
  EXPECT_THROW(Manifold::named("klein"), InputError);
  EXPECT_THROW(Manifold::named("circle", 2), InputError);
  EXPECT_THROW(Manifold::named("sphere", 0), InputError);
  EXPECT_THROW(Manifold::named("sphere", 2, -1), InputError);
  EXPECT_THROW(ExactSpectrum(Manifold{}, 0), InputError);
  EXPECT_THROW(ExactSpectrum(Manifold{}, kMaxLevels + 1), InputError);
  EXPECT_THROW(ExactSpectrum(Manifold{.dimension = 1000}, 1000), InputError);
}

TEST(ExactSpectrum, RefusesADamagedField) {
  const ExactSpectrum spectrum(Manifold{}, 9);
  Archive archive =
      spectrum.kernel_sum(Vector::Ones(9), Matrix::Identity(3, 3), Matrix::Ones(3, 1))->save();
  archive.put("centres", Matrix(Matrix::Identity(2, 3)));
  EXPECT_THROW(ExactSpectrum::load_field(archive), InputError);
}

}  // namespace
}  // namespace heatfold
