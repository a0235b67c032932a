// Each kind of linear algebra against the textbook's dense formulas.
#include <gtest/gtest.h>

#include "regression/inference/dense_solution.hpp"
#include "regression/inference/kriging.hpp"
#include "regression/selection/vecchia.hpp"
#include "regression/surveys.hpp"

namespace heatfold {
namespace {

Observations observed(const Matrix& points, const Matrix& values) {
  return Observations::of({points, values, Vector::LinSpaced(points.rows(), 1, 2)});
}

/// (1 + u) exp(−u), with u = √3 r / length.
Matrix matern_three_halves(const Matrix& x, const Matrix& y, double length) {
  return Matrix::NullaryExpr(x.rows(), y.rows(), [&](Index i, Index j) {
    const double u = std::sqrt(3) * (x.row(i) - y.row(j)).norm() / length;
    return (1 + u) * std::exp(-u);
  });
}

Covariance three_halves(double length) { return {{{1, 1.5, {Matrix{{1 / length}}}}}}; }

/// Refits without each hole.
void expect_held_out(const HeldOut& found, const Matrix& kernel, const Observations& observations,
                     double regularization, const Holes& holes) {
  for (const Holes::Hole& hole : holes.holes) {
    std::vector<Node> rest;
    for (Node i = 0; i < observations.size(); ++i) {
      if (std::count(hole.labels.begin(), hole.labels.end(), i) == 0) rest.push_back(i);
    }
    Matrix gram = kernel(rest, rest);
    gram.diagonal() += observations.noise(regularization)(rest);
    const Node label = hole.labels[hole.scored - 1];
    const Vector weights = solved(gram, kernel(rest, std::array{label}));
    const Index trial = hole.first_trial + hole.scored - 1;
    EXPECT_NEAR(found.residuals(trial, 0),
                observations.values(label, 0) - weights.dot(observations.values.col(0)(rest)),
                1e-8);
    EXPECT_NEAR(found.variances[trial], kernel(label, label) - weights.dot(kernel.col(label)(rest)),
                1e-8);
  }
}

TEST(Holes, DualAndPrimalFormsEqualRefitsWithoutThem) {
  Random random(1);
  const Matrix points = uniform_points(130, 2, random);
  const Observations observations = observed(points, RoughField(2, 20, 1)(points));
  const Holes holes(Layout(points, {}));
  ASSERT_EQ(holes.holes.back().level, 2);
  const Matrix kernel = matern_three_halves(points, points, 0.3);
  expect_held_out(
      hold_out_dual(solve_dual(kernel, observations, 1e-4, Ridge{}), observations, holes), kernel,
      observations, 1e-4, holes);

  const Matrix features = kernel.leftCols(9);  // Fewer than the largest holes have labels.
  const auto functions = [&](const std::vector<Node>& labels) -> Matrix {
    return features(labels, Eigen::all);
  };
  const Moments moments = moments_of(functions, observations);
  const DenseSolution primal = solve_primal(moments, Vector::Ones(9), Ridge{});
  expect_held_out(hold_out_primal(primal, moments, functions, observations, holes),
                  features * features.transpose(), observations, primal.regularization, holes);
}

TEST(Kriging, PatchesOfManyLabelsComeNearTheExactPosterior) {
  Random random(2);
  const Matrix points = kSurveys.at("holes")(2600, random);
  const Matrix queries = uniform_points(300, 2, random);
  // Rough with little noise, and smooth with so much that labels are binned.
  for (const auto& [length, deviation] : {std::pair{0.1, 0.03}, {1.0, 0.5}}) {
    const Observations observations =
        observed(points, RoughField(2, 5 / length, 1)(points) + noise(2600, deviation, 1));
    const double lambda = deviation * deviation / 2600;
    Matrix gram = matern_three_halves(points, points, length);
    gram.diagonal() += observations.noise(lambda);
    const Matrix lower = cholesky(gram);
    const auto whitened = [&](const Matrix& sides) -> Matrix {
      return lower.triangularView<Eigen::Lower>().solve(sides);
    };
    const Matrix crossed = whitened(matern_three_halves(points, queries, length));
    const Eigen::ArrayXd mean = crossed.transpose() * whitened(observations.values);
    const Eigen::ArrayXd variance = 1 - crossed.colwise().squaredNorm().array();
    const Answer found = Kriging(observations, {three_halves(length), lambda, 1})
                             .evaluate({queries}, {.variance = true});
    EXPECT_LT(rms(((found.values.array() - mean) / variance.sqrt()).matrix()), 0.3) << length;
    EXPECT_LT(rms((found.variances.array() / variance - 1).matrix()), 0.05) << length;
  }
}

TEST(Kriging, ManyQueriesGetTheVariancesThatFewWould) {
  Random random(2);
  const Matrix points = kSurveys.at("holes")(500, random);
  const Matrix queries = 1.4 * uniform_points(5000, 2, random).array() - 0.2;
  const Observations observations = observed(points, RoughField(2, 20, 1)(points));
  for (const auto& [smoothness, length, deviation] : {std::tuple{0.5, 0.3, 0.01},
                                                      {2.5, 0.3, 0.05},
                                                      {HUGE_VAL, 0.5, 0.1},
                                                      {HUGE_VAL, 0.2, 1e-3}}) {
    const Kriging kriging(
        observations,
        {{{{1, smoothness, {Matrix{{1 / length}}}}}}, deviation * deviation / 500, 1});
    const Wanted wanted{.variance = true, .gradient_variance = true};
    const Answer many = kriging.evaluate({queries}, wanted);
    const Answer few = kriging.evaluate({queries.topRows(500)}, wanted);
    for (const auto field : {&Answer::variances, &Answer::gradient_variances}) {
      const Matrix gaps = ((many.*field).topRows(500).array() / (few.*field).array()).sqrt() - 1;
      EXPECT_LT(gaps.cwiseAbs().mean(), 0.01) << smoothness << " " << length;
      EXPECT_LT(gaps.cwiseAbs().maxCoeff(), 0.1) << smoothness << " " << length;
    }
  }
}

TEST(Vecchia, IsExactForFewLabelsAndKnowsItsDerivatives) {
  Random random(3);
  const Matrix points = uniform_points(700, 2, random);
  const Observations many = observed(points, RoughField(2, 30, 1)(points));
  const Observations few = many.subset(random_subset(700, 100));
  Matrix gram = matern_three_halves(few.points, few.points, 0.3);
  gram.diagonal() += few.noise(0.01 / 100);
  const double quadratic = few.values.cwiseProduct(solved(gram, few.values)).sum();
  EXPECT_NEAR(Vecchia(few, Layout(few.points, {})).evaluate(three_halves(0.3), 0.01, false).cost,
              50 * std::log(quadratic / 100) + cholesky(gram).diagonal().array().log().sum(), 1e-6);

  const Vecchia likelihood(many, Layout(points, {}));
  EXPECT_EQ(likelihood.terms(), 700);
  for (const Matrix& map : {Matrix{{3}}, Matrix{{3, 5}}, Matrix{{3, 1}, {-2, 5}}}) {
    const auto at = [&](double t) {
      const Matrix moved = map + t * map.cwiseAbs2();
      return Covariance{{{0.7 + t, 0.5, {moved}}, {0.3 - 2 * t, 2.5, {4 * moved}}}};
    };
    constexpr double kStep = 1e-6;
    const double rise = likelihood.evaluate(at(kStep), 0.01 + kStep, false).cost -
                        likelihood.evaluate(at(-kStep), 0.01 - kStep, false).cost;
    const Vector move = Vecchia::flatten(at(kStep), kStep) - Vecchia::flatten(at(-kStep), -kStep);
    EXPECT_NEAR(likelihood.evaluate(at(0), 0.01, true).slopes.dot(move) / rise, 1, 1e-4);
  }
}

// Fisher's information along a change K′ is ½ tr (K⁻¹K′)², less the part that the amplitude takes.
TEST(Vecchia, ItsInformationIsFishersOnAverage) {
  constexpr Index kLabels = 120;
  constexpr int kDraws = 200;
  constexpr double kStep = 1e-6;
  Random random(4);
  const Matrix points = uniform_points(kLabels, 2, random);
  const Layout layout(points, {});
  for (const Matrix& map : {Matrix{{3}}, Matrix{{3, 5}}, Matrix{{3, 1}, {-2, 5}}}) {
    const auto at = [&](double t) {
      return Covariance{{{0.7, 0.5, {map + t * map.cwiseAbs2()}}, {0.3 - 8 * t, 2.5, {4 * map}}}};
    };
    const auto gram = [&](double t) -> Matrix {
      return at(t)(points, points) + (0.01 + t) * Matrix::Identity(kLabels, kLabels);
    };
    const Matrix change = solved(gram(0), (gram(kStep) - gram(-kStep)) / (2 * kStep));
    const double fisher =
        (change.cwiseProduct(change.transpose()).sum() - std::pow(change.trace(), 2) / kLabels) / 2;
    const Vector move =
        (Vecchia::flatten(at(kStep), kStep) - Vecchia::flatten(at(-kStep), -kStep)) / (2 * kStep);
    const Matrix draws =
        cholesky(gram(0)) * noise(kLabels * kDraws, 1, 5).reshaped(kLabels, kDraws).eval();
    double sum = 0;
    for (const auto values : draws.colwise()) {
      const Vecchia likelihood({points, values, Vector::Constant(kLabels, 1.0 / kLabels)}, layout);
      sum += move.dot(likelihood.evaluate(at(0), 0.01, true).information * move);
    }
    EXPECT_NEAR(sum / kDraws / fisher, 1, 0.1) << map;
  }
}

}  // namespace
}  // namespace heatfold
