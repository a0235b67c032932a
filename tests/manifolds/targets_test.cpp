#include "heatfold/manifolds/targets.hpp"

#include <cmath>
#include <numbers>

#include "scratch.hpp"

namespace heatfold {
namespace {

using ::testing::HasSubstr;
using testing::refusal;

TEST(Targets, ZonalTargetIsItsLegendreSeries) {
  const ExactSpectrum sphere(Manifold::named("sphere"), 3);
  const Target target = smooth_target(sphere, PowerLaw{2}, 0.5, TargetFamily::kPowerLaw);
  const Matrix points = sample("sphere", {.points = 20}).points;
  const Eigen::ArrayXd u = points.col(0);
  const Vector expected =
      1 + std::sqrt(3.0 / 3 / 2) * u + std::sqrt(5.0 / 7 / 3) * (1.5 * u * u - 0.5);
  EXPECT_TRUE(target.values(points).isApprox(expected, 1e-13));
}

TEST(Targets, CoefficientsGiveTheValuesAndTheEnergies) {
  for (const char* shape : {"circle", "sphere", "torus", "ball"}) {
    const ExactSpectrum spectrum(Manifold::named(shape), 8);
    const Matrix points = sample(shape, {.points = 30}).points;
    for (const char* family : {"power-law", "exponential", "gapped"}) {
      SCOPED_TRACE(std::string(shape) + " " + family);
      const Target target =
          smooth_target(spectrum, Matern{1.5, 1}, 0.7, target_family_named(family));
      const Vector coefficients = target.coefficients(spectrum.modes());
      EXPECT_TRUE(level_energies(spectrum, coefficients).isApprox(target.energies(), 1e-12));
      EXPECT_TRUE(target.values(points).isApprox(
          spectrum.functions(points, spectrum.modes()) * coefficients, 1e-12));
    }
  }
}

TEST(Targets, GappedTargetHasItsSmoothness) {
  // With μ_j = j⁻², the energy where μ < λ must fall like λ^s, s = a / qb = 0.75.
  const Vector energies = gapped_coefficients(1'000'000, 3, 2).cwiseAbs2();
  const auto beyond = [&](Index mode) { return energies.tail(energies.size() - mode).sum(); };
  EXPECT_NEAR(std::log(beyond(1000) / beyond(10'000)) / std::log(100), 0.75, 0.02);
  EXPECT_EQ((energies.array() > 0).count(), 1000);
}

TEST(Targets, GradientsFollowTheBendAndTheLift) {
  const SampleOptions cloud{.points = 4000, .dimension = 1, .curved = 0.5, .ambient = 9};
  const LabelledSample drawn = labelled_sample("sphere", cloud, {.gradient = true});
  for (Index row = 0; row < 20; ++row) {
    Vector distances = (drawn.points.rowwise() - drawn.points.row(row)).rowwise().norm();
    distances[row] = HUGE_VAL;
    Index nearest = 0;
    const double step = distances.minCoeff(&nearest);
    const RowVector slope = (drawn.gradients.row(row) + drawn.gradients.row(nearest)) / 2;
    EXPECT_NEAR(slope.dot(drawn.points.row(nearest) - drawn.points.row(row)),
                drawn.values[nearest] - drawn.values[row], 1e-3 * step);
  }
}

TEST(Targets, LabelsAreNoisyAndMayBeFew) {
  const Vector truth = labelled_sample("sphere", {.points = 3000}).values;
  const Vector noisy =
      labelled_sample("sphere", {.points = 3000}, {.noise = 0.2, .labels = 2500}).values;
  EXPECT_NEAR((noisy - truth).head(2500).norm() / 50, 0.2, 0.01);
  EXPECT_TRUE(noisy.tail(500).array().isNaN().all());
}

TEST(Targets, BadRequestsAreRefused) {
  const ExactSpectrum sphere(Manifold::named("sphere"), 3);
  EXPECT_THAT(refusal([&] { smooth_target(sphere, Heat{1}, 1, TargetFamily::kGapped); }),
              HasSubstr("Matérn or power-law"));
  EXPECT_THAT(refusal([&] { smooth_target(sphere, Heat{1}, 0, TargetFamily::kPowerLaw); }),
              HasSubstr("smoothness is 0"));
  EXPECT_THAT(refusal([] { labelled_sample("spiral", {}); }), HasSubstr("exact spectrum"));
}

}  // namespace
}  // namespace heatfold
