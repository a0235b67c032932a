#include "heatfold/analysis/compare.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "heatfold/core/error.hpp"

namespace heatfold {
namespace {

TEST(Compare, TheRefinedSphereMatchesToFourDigits) {
  const Comparison result =
      compare("sphere", {}, {.points = {10'000}, .times = {0.25}, .modes = 100, .refine = true});
  const ComparisonRow& row = result.rows.at(0);
  EXPECT_TRUE(row.refined);
  EXPECT_LT(row.errors.eigenvalues, 5e-6);
  EXPECT_LT(row.errors.eigenspaces, 2e-4);
  EXPECT_LT(row.errors.heat, 5e-5);
  EXPECT_LT(row.truncation_error, 1e-10);
}

TEST(Compare, FitsOrdersOfConvergence) {
  const Comparison result = compare("torus", {.radius = 2, .curved = 3, .ambient = 12},
                                    {.points = {1000, 4000}, .times = {4, 1}, .modes = 21});
  ASSERT_EQ(result.rows.size(), 4);
  ASSERT_EQ(result.orders.size(), 2);
  const double gain = result.rows[1].errors.heat / result.rows[3].errors.heat;
  EXPECT_NEAR(result.orders[1].orders.heat, std::log(gain) / std::log(4), 1e-12);
  EXPECT_GT(result.orders[0].orders.heat, 0.7);
  EXPECT_GT(result.orders[0].orders.eigenspaces, 0.7);
  // So few modes are what limits the shorter time.
  EXPECT_NEAR(result.rows[3].errors.heat / result.rows[3].truncation_error, 1, 0.05);
}

TEST(Compare, SeesAWrongManifold) {
  const Matrix cloud = sample("sphere", {.points = 2000}).points;
  const ComparisonRow row =
      compare(Manifold{.radius = 1.1}, cloud, {.times = {0.5}, .modes = 9}).rows.at(0);
  EXPECT_NEAR(row.errors.eigenvalues, 0.21, 0.005);
  EXPECT_NEAR(row.volume_error, 0.21 / 1.21, 0.005);
  EXPECT_GT(row.errors.heat, 0.05);
}

TEST(Compare, RefusesWhatItCannotMeasure) {
  EXPECT_THROW(compare("ball", {}, {.points = {100}, .times = {1}}), InputError);
  EXPECT_THROW(compare("sphere", {}, {.points = {100}, .times = {0}}), InputError);
  EXPECT_THROW(compare("sphere", {}, {.points = {100}}), InputError);
  EXPECT_THROW(compare("sphere", {}, {.points = {100}, .times = {1}, .modes = 101}), InputError);
  EXPECT_THROW(compare(Manifold{}, sample("sphere").points, {.points = {1001}, .times = {1}}),
               InputError);
}

}  // namespace
}  // namespace heatfold
