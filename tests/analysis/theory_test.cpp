#include "heatfold/analysis/theory.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "heatfold/analysis/norms.hpp"
#include "heatfold/core/error.hpp"
#include "heatfold/manifolds/dot_product.hpp"
#include "heatfold/manifolds/targets.hpp"
#include "reference.hpp"

namespace heatfold {
namespace {

Filter reference_filter(const ReferenceRow& row) {
  const std::string& filter = row.text.at("filter");
  if (filter == "iterated") return IteratedRidge{row.number("p")};
  if (filter == "descent") return GradientDescent{row.number("eta")};
  return filter == "flow" ? GradientFlow{} : filter_named(filter);
}

TEST(Theory, EffectiveDimensionsMatchTheReference) {
  const std::vector<ReferenceRow> rows = reference_rows("effective_dimension");
  ASSERT_EQ(rows.size(), 120U);
  for (const ReferenceRow& row : rows) {
    const ExactSpectrum sphere(Manifold::named("sphere", int(row.number("m"))), 20'000);
    const SpectralKernel kernel = row.text.at("kernel") == "heat"
                                      ? SpectralKernel(Heat{row.number("t")})
                                      : PowerLaw{row.number("gamma")};
    EXPECT_NEAR(effective_dimension(sphere, kernel, reference_filter(row), row.number("lambda"),
                                    row.number("q")),
                row.value, 1e-10 * row.value)
        << row.description;
  }
}

TEST(Theory, RegularityIsOneOnSphereAndTorusAndNearsTwoOnTheBall) {
  for (const char* shape : {"sphere", "torus"}) {
    const ExactSpectrum spectrum(Manifold::named(shape), 10);
    EXPECT_NEAR(regularity_constant(spectrum, sample(shape, {.points = 20}).points), 1, 1e-12);
  }
  // At the rim the ball's levels sum to the sphere's: (L + 1)² against (L + 1)(L + 2) / 2 modes.
  const ExactSpectrum ball(Manifold::named("ball"), 99);
  EXPECT_NEAR(regularity_constant(ball, Matrix{{1, 0}, {0.3, 0.2}}), 1.98, 1e-9);
}

TEST(Theory, RatesAndSchedules) {
  const RateTheory ridge(PowerLaw{1}, 1, Ridge{}, 6);
  EXPECT_TRUE(ridge.saturated());
  EXPECT_DOUBLE_EQ(ridge.exponent(), 0.8);
  EXPECT_DOUBLE_EQ(ridge.minimax_exponent(), 12.0 / 13);
  EXPECT_NEAR(ridge.regularization(1e5), 0.01, 1e-15);
  EXPECT_TRUE(ridge.interpolates(1e-7, 1000));
  EXPECT_FALSE(ridge.interpolates(1e-5, 1000));
  EXPECT_FALSE(RateTheory(PowerLaw{1}, 1, GradientFlow{}, 6).saturated());
  EXPECT_DOUBLE_EQ(RateTheory(Matern{1.5, 1}, 2, Ridge{}, 1).exponent(), 2.5 / 3.5);

  const RateTheory heat(Heat{0.1}, 2, Ridge{}, 0.5);
  EXPECT_DOUBLE_EQ(heat.exponent(0.1), 0.8);
  EXPECT_NEAR(heat.regularization(1000), std::pow(std::log(1000) / 1000, 2), 1e-18);
}

TEST(Norms, ExponentialTargetHasTheSNormOfTheBaselSum) {
  const ExactSpectrum circle(Manifold::named("circle"), 1000);
  const Heat kernel{1e-4};
  const Target target = smooth_target(circle, kernel, 0.5, TargetFamily::kExponential);
  const Vector factors = norm_factors({0.5}, level_weights(kernel, circle), circle.eigenvalues());
  EXPECT_NEAR(squared_norm(factors, target.energies()), std::pow(std::numbers::pi, 2) / 6 - 1e-3,
              1e-6);
}

TEST(Norms, EnergyWhereTheKernelHasNoWeightIsInfinite) {
  const ExactSpectrum sphere(Manifold::named("sphere"), 5);
  const Vector weights = funk_hecke(relu_tangent_profile(), 2, 5);
  const auto norm = [&](double order, Index level) {
    return squared_norm(norm_factors({order}, weights, sphere.eigenvalues()),
                        Vector::Unit(5, level));
  };
  EXPECT_EQ(norm(0.1, 3), HUGE_VAL);
  EXPECT_EQ(norm(0, 3), 1);
  EXPECT_NEAR(norm(1, 1), 3, 1e-10);
  EXPECT_THROW(norm(-1, 1), InputError);
  EXPECT_EQ(section_order(Heat{1}, 2), 2);
  EXPECT_EQ(section_order(PowerLaw{2}, 2), 1.5);
}

TEST(Norms, AKernelSectionAttainsTheSupBound) {
  const ExactSpectrum sphere(Manifold::named("sphere"), 12);
  const Vector weights = level_weights(Heat{0.1}, sphere);
  const Matrix points = sample("sphere", {.points = 500}).points;
  const Vector section = sphere.per_mode(weights.cwiseSqrt())
                             .cwiseProduct(sphere.functions(points.topRows(1), 144).transpose());
  const double norm = std::sqrt(squared_norm(norm_factors({0.5}, weights, sphere.eigenvalues()),
                                             level_energies(sphere, section)));
  const SupBounds bounds = sup_bounds(sphere, weights, 0.5);
  EXPECT_NEAR(ck_norm(sphere, section, points, 0), bounds.value * norm, 1e-10);
  EXPECT_LT(ck_norm(sphere, section, points, 1), bounds.gradient * norm);
}

TEST(Norms, DerivativesOfAWaveGrowWithItsFrequency) {
  const ExactSpectrum torus(Manifold::named("torus"), 5);
  const Matrix points = sample("torus", {.points = 3000}).points;
  const Vector wave = Vector::Unit(torus.modes(), torus.modes() - 1);
  for (int derivatives = 0; derivatives <= 4; ++derivatives) {
    const double expected = std::sqrt(2 * std::pow(5, derivatives));
    EXPECT_NEAR(ck_norm(torus, wave, points, derivatives), expected, 1e-4 * expected);
  }
  EXPECT_THROW(ck_norm(ExactSpectrum(Manifold::named("sphere"), 2), Vector::Ones(4),
                       Matrix::Identity(3, 3), 3),
               InputError);
}

}  // namespace
}  // namespace heatfold
