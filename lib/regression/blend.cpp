#include "regression/blend.hpp"

#include <algorithm>
#include <cmath>

namespace heatfold {
namespace {

/// A kernel with less of the blend than this costs more time than it gains in accuracy.
constexpr double kLeastWeight = 0.05;

bool is_smooth(const Candidate& candidate) {
  return candidate.name == "heat" ||
         (candidate.name == "ambient" && std::isinf(candidate.parameters.at("smoothness")));
}

/// Weights by negative log-likelihoods. No kernel is the truth, so those of n labels differ by
/// chance by about √n, and are tempered by that much.
Vector weights_by_cost(const std::vector<Candidate>& candidates, const Eigen::ArrayXd& given,
                       Index labels, Index targets) {
  Eigen::ArrayXd costs = given;
  // An untruncated kernel passes the graph's grain on to the derivatives, which the labels cannot
  // show. So it gives way to any smooth kernel that is about as likely.
  constexpr double kAboutAsLikely = 3;
  for (Index k = 0; k < costs.size(); ++k) {
    for (Index other = 0; other < costs.size() && candidates[k].name == "matern"; ++other) {
      if (is_smooth(candidates[other]) && given[other] < given[k] + kAboutAsLikely)
        costs[k] = HUGE_VAL;
    }
  }
  const double temperature = std::sqrt(double(labels)) / 3 * double(targets);
  const Vector odds = ((costs.minCoeff() - costs) / temperature).max(-100).exp();
  return odds / odds.sum();
}

/// The weights that held-out errors must argue against, for the `count` targets from `first` on.
Vector prior_weights(const std::vector<Candidate>& candidates, const Problem& problem,
                     const Matrix& residuals, Index first, Index count) {
  Eigen::ArrayXd costs(candidates.size());
  if (!problem.many_labels()) {
    for (Index k = 0; k < costs.size(); ++k) costs[k] = candidates[k].validation.cost;
    return weights_by_cost(candidates, costs, problem.size(), problem.outputs());
  }
  // A sparse fit has no likelihood. Where noise rules, the few held-out labels cannot rank the
  // kernels either, but generalised cross-validation can. It fails near interpolation.
  const auto labels = double(problem.size());
  if (std::any_of(candidates.begin(), candidates.end(),
                  [&](const Candidate& one) { return nearly_interpolates(one, problem); })) {
    Index best = 0;
    residuals.colwise().squaredNorm().minCoeff(&best);
    return Vector::Unit(costs.size(), best);
  }
  for (Index k = 0; k < costs.size(); ++k) {
    costs[k] =
        labels / 2 *
        std::log(candidates[k].validation.expected_error.segment(first, count).sum() + 1e-300);
  }
  return weights_by_cost(candidates, costs, problem.size(), 1);
}

/// Minimises wᵀCw over weights that are not negative and sum to 1, by trading between pairs.
Vector least_on_simplex(const Matrix& products, Vector weights) {
  constexpr int kSweeps = 200;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (Index i = 0; i < weights.size(); ++i) {
      for (Index j = 0; j < i; ++j) {
        const double bend = products(i, i) + products(j, j) - 2 * products(i, j);
        if (!(bend > 1e-12 * products(i, i))) continue;
        const double slope = (products.row(i) - products.row(j)).dot(weights);
        const double moved = std::clamp(-slope / bend, -weights[i], weights[j]);
        weights[i] += moved;
        weights[j] -= moved;
      }
    }
  }
  return weights;
}

/// Moves the `prior` weights towards those of least held-out error, as far as the gain stands out
/// from its own scatter: not at all within two standard errors.
Vector stacked_weights(const Matrix& residuals, const Vector& prior) {
  const Vector fitted = least_on_simplex(cross_product(residuals), prior);
  const Eigen::ArrayXd gains =
      (residuals * prior).array().square() - (residuals * fitted).array().square();
  const double doubt = 4 * (gains - gains.mean()).square().sum() / std::pow(gains.sum(), 2);
  const double trust = doubt < 1 ? 1 - doubt : 0;
  Vector weights = trust * fitted + (1 - trust) * prior;
  weights = (weights.array() < kLeastWeight).select(0, weights);
  return weights / weights.sum();
}

/// The weighted residuals of some targets, one under another, with a column for each candidate.
Matrix residual_columns(const std::vector<Candidate>& candidates, const Problem& problem,
                        Index first, Index count) {
  const Vector roots = problem.shares(problem.validated).cwiseSqrt();
  Matrix columns(roots.size() * count, candidates.size());
  for (Index k = 0; k < columns.cols(); ++k) {
    for (Index t = 0; t < count; ++t) {
      columns.col(k).segment(t * roots.size(), roots.size()) =
          roots.cwiseProduct(candidates[k].validation.residuals.col(first + t));
    }
  }
  return columns;
}

}  // namespace

Matrix blend_weights(const std::vector<Candidate>& candidates, const Problem& problem) {
  Matrix weights(candidates.size(), problem.outputs());
  const Index together = problem.options.classify ? problem.outputs() : 1;
  for (Index first = 0; first < weights.cols(); first += together) {
    const Matrix residuals = residual_columns(candidates, problem, first, together);
    const Vector prior = prior_weights(candidates, problem, residuals, first, together);
    weights.middleCols(first, together).colwise() = stacked_weights(residuals, prior);
  }
  return weights;
}

Matrix likeliest_alone(const std::vector<Candidate>& candidates) {
  Matrix weights =
      Matrix::Zero(Index(candidates.size()), candidates.front().validation.residuals.cols());
  Index best = 0;
  for (Index k = 1; k < weights.rows(); ++k) {
    if (improves(candidates[k].validation.cost, candidates[best].validation.cost)) best = k;
  }
  weights.row(best).setOnes();
  return weights;
}

double relative_error(const Validation& validation, const Problem& problem) {
  const Eigen::ArrayXd variances = problem.variance;
  const Eigen::ArrayXd errors =
      root_mean_squares(validation.residuals, Vector(problem.shares(problem.validated)));
  return (variances > 0).select(errors.square() / variances, 0).mean();
}

}  // namespace heatfold
