#include <gtest/gtest.h>

#include "heatfold/io/columns.hpp"
#include "heatfold/regression/fit.hpp"
#include "regression/surveys.hpp"

namespace heatfold {
namespace {

TEST(Metric, AColumnsUnitChangesNoPredictionAndDerivativesKeepTheFilesUnits) {
  for (const Index d : {3, 6}) {
    Random random(d);
    const Matrix points = uniform_points(300, d, random);
    const Matrix queries = uniform_points(100, d, random);
    const Matrix targets = wave(points) + noise(300, 0.02, 1);
    const auto answers = [&](double unit) {
      Vector scales = Vector::Ones(d);
      scales[0] = unit;
      Prediction at = fit(Matrix(points * scales.asDiagonal()), targets)
                          .evaluate(Matrix(queries * scales.asDiagonal()), {.gradient = true});
      at.gradients *= scales.asDiagonal();
      return at;
    };
    const Prediction large = answers(1e4);
    const Prediction small = answers(1e-3);
    EXPECT_LT(rms(large.values - wave(queries)), 0.012) << d;
    EXPECT_LT(rms(large.values - small.values), 1e-4) << d;
    EXPECT_LT(rms(large.gradients.col(0) - Matrix(2 * (2 * queries.col(0)).array().cos())), 0.1)
        << d;
  }
}

TEST(Metric, ADirectionIsLearntUnlessItIsFixed) {
  Random random(1);
  const Matrix points = uniform_points(400, 2, random);
  const Matrix queries = uniform_points(500, 2, random);
  const RoughField field(2, 20, 1);
  const auto ridges = [&](const Matrix& x) { return field(x * Matrix{{2, 0.15}, {2, -0.15}}); };
  const auto error = [&](MetricChoice metric) {
    const Model model = fit(points, ridges(points) + noise(400, 0.02, 1), {.metric = metric});
    return rms(model.predict(queries) - ridges(queries));
  };
  EXPECT_LT(error(MetricChoice::kLearnt), 0.5 * error(MetricChoice::kFixed));
}

TEST(Metric, FewLabelsGainFromADirectionThatTheyCannotProve) {
  double learnt = 0;
  double fixed = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const Matrix points = uniform_points(45, 2, random);
    const Matrix queries = uniform_points(300, 2, random);
    const RoughField field(2, 20, seed);
    const auto ridges = [&](const Matrix& x) { return field(x * Matrix{{0.7, 0.3}, {0.7, -0.3}}); };
    const Matrix targets = ridges(points) + noise(45, 0.05, seed);
    learnt += rms(fit(points, targets).predict(queries) - ridges(queries));
    fixed += rms(fit(points, targets, {.metric = MetricChoice::kFixed}).predict(queries) -
                 ridges(queries));
  }
  EXPECT_LT(learnt, 0.95 * fixed);
}

TEST(Metric, ARegionOfTheSphereHasADirectionAtAnyLatitude) {
  Random random(1);
  const RoughField field(2, 20, 1);
  const Matrix square = uniform_points(700, 2, random);
  const Matrix ridges = field(square * Matrix{{2, 0.15}, {2, -0.15}});
  for (const double latitude : {0.0, 70.0}) {
    const Matrix points = to_unit_sphere(Matrix(square.rowwise() + RowVector{{latitude, 179.5}}));
    const auto error = [&](MetricChoice metric) {
      const Model model = fit(points.topRows(400), ridges.topRows(400) + noise(400, 0.02, 1),
                              {.schema = {.geographic = true}, .metric = metric});
      return rms(model.predict(points.bottomRows(300)) - ridges.bottomRows(300));
    };
    EXPECT_LT(error(MetricChoice::kLearnt), 0.6 * error(MetricChoice::kFixed)) << latitude;
  }
}

TEST(Metric, SamplesDownAShortCoreStayApart) {
  Random random(1);
  Matrix points = kSurveys.at("wells")(1000, random);
  points *= Eigen::Vector3d(3000, 3000, 5).asDiagonal();
  const Model model = fit(points, Matrix(points.col(2) + noise(1000, 0.1, 1)));
  EXPECT_LT(rms(model.predict(points) - points.col(2)), 0.03);
}

}  // namespace
}  // namespace heatfold
