#include "regression/blend.hpp"

namespace heatfold {

Matrix blend_weights(const std::vector<Candidate>& candidates, const Problem& problem) {
  Matrix weights = Matrix::Zero(Index(candidates.size()), problem.outputs());
  Index best = 0;
  for (Index k = 0; k < weights.rows(); ++k) {
    if (relative_error(candidates[k].validation, problem) <
        relative_error(candidates[best].validation, problem))
      best = k;
  }
  weights.row(best).setOnes();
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
