#include "heatfold/manifolds/sample.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "heatfold/core/error.hpp"

namespace heatfold {
namespace {

constexpr Index kMany = 40'000;

TEST(Sample, IsUniformInVolume) {
  const auto draw = [](const char* shape) { return sample(shape, {.points = kMany}).points; };
  EXPECT_NEAR(draw("sphere").col(2).array().pow(4).mean(), 1.0 / 5, 0.005);
  EXPECT_NEAR(draw("hemisphere").col(2).mean(), 0.5, 0.005);
  EXPECT_NEAR(draw("ball").rowwise().squaredNorm().mean(), 2.0 / 3, 0.005);
  EXPECT_LT(draw("torus").colwise().mean().norm(), 0.02);
  // The area element 2 + cos v puts the mean distance from the axis at 9/4.
  EXPECT_NEAR(draw("embedded-torus").leftCols(2).rowwise().norm().mean(), 2.25, 0.012);

  const auto length = [](double t) { return t * std::hypot(1, t) + std::asinh(t); };
  const double start = 1.5 * std::numbers::pi;
  const double share = (length(10) - length(start)) / (length(3 * start) - length(start));
  EXPECT_NEAR((draw("spiral").rowwise().norm().array() < 10).count() / double(kMany), share, 0.01);
  EXPECT_NEAR(draw("swiss-roll").col(1).mean(), 10.5, 0.12);
}

TEST(Sample, HasTheDensityRatioAskedFor) {
  const double slope = std::log(20) / 2;
  const Matrix points = sample("sphere", {.points = kMany, .uneven = 20}).points;
  EXPECT_NEAR(points.col(0).mean(), 1 / std::tanh(slope) - 1 / slope, 0.01);
}

TEST(Sample, IsSeededAndExtends) {
  const Matrix few = sample("sphere", {.points = 5000, .seed = 3}).points;
  EXPECT_EQ(few, sample("sphere", {.points = 9000, .seed = 3}).points.topRows(5000));
  EXPECT_NE(few.row(0), sample("sphere", {.seed = 4}).points.row(0));
  EXPECT_NE(few.row(0), few.row(4096));
}

TEST(Sample, LiftsAndCurvesIsometrically) {
  const Sample lifted = sample("sphere", {.points = 30, .ambient = 50});
  EXPECT_TRUE((lifted.points * lifted.points.transpose())
                  .isApprox(lifted.standard * lifted.standard.transpose(), 1e-13));

  const Sample curved = sample("circle", {.points = 2000, .curved = 0.5, .ambient = 9});
  const auto distances = [](const Matrix& x) -> Eigen::ArrayXd {
    return (x.bottomRows(x.rows() - 1).rowwise() - x.row(0)).rowwise().norm();
  };
  const Eigen::ArrayXd before = distances(curved.standard);
  const Eigen::ArrayXd shortening = 1 - distances(curved.points) / before;
  EXPECT_TRUE((shortening <= before.square() / (24 * 0.25) + 1e-10 && shortening > -1e-10).all());
  EXPECT_GT(shortening.maxCoeff(), 0.1);
}

TEST(Sample, AddsNoiseLast) {
  const Sample noisy = sample("torus", {.points = kMany, .noise = 0.1});
  EXPECT_EQ(noisy.standard, sample("torus", {.points = kMany}).points);
  EXPECT_NEAR((noisy.points - noisy.standard).norm() / std::sqrt(4 * kMany), 0.1, 1e-3);
}

TEST(Sample, RefusesOptionsOutOfRange) {
  EXPECT_THROW(sample("cube"), InputError);
  EXPECT_THROW(sample("swiss-roll", {.dimension = 3}), InputError);
  EXPECT_THROW(sample("swiss-roll", {.curved = 1}), InputError);
  for (const SampleOptions& options : {SampleOptions{.points = 0},
                                       {.points = Index(1e12)},
                                       {.dimension = 0},
                                       {.radius = 0},
                                       {.uneven = 0.5},
                                       {.curved = -1},
                                       {.ambient = 2},
                                       {.noise = NAN}}) {
    EXPECT_THROW(sample("sphere", options), InputError);
  }
}

}  // namespace
}  // namespace heatfold
