#include "regression/solution.hpp"

#include <cmath>

namespace heatfold {
namespace {

/// The λ at which `filter` comes nearest to the posterior mean, which is ridge at `ridge`.
/// That minimises the expected error, and scatters far less than a choice by validation.
double matching_regularization(const Path& path, const Filter& filter, Index target, double ridge) {
  const Eigen::ArrayXd z = path.eigenpairs().values;
  const Eigen::ArrayXd energy =
      path.projections().col(target).array().square() * (path.primal() ? z : z.square().eval());
  const Vector posterior = path.filtered(Ridge{}, ridge);
  double best = ridge;
  double least = std::numeric_limits<double>::infinity();
  for (int step = 32; step >= -32; --step) {
    const double trial = ridge * std::pow(10, step / 16.0);
    const double distance =
        ((path.filtered(filter, trial) - posterior).array().square() * energy).sum();
    if (distance < least * (1 - 1e-6)) {
      least = distance;
      best = trial;
    }
  }
  return best;
}

}  // namespace

Solution::Solution(Path path, const Totals& totals, const FitOptions& options)
    : path_(std::move(path)),
      filter_(options.filter),
      evidence_(path_evidence(path_, totals, options)),
      regularization_(evidence_.regularization) {
  if (options.regularization || std::holds_alternative<Ridge>(filter_)) return;
  for (Index target = 0; target < regularization_.size(); ++target) {
    regularization_[target] =
        matching_regularization(path_, filter_, target, evidence_.regularization[target]);
  }
}

double Solution::typical_regularization() const {
  const Eigen::ArrayXd varies = (evidence_.amplitude.array() > 0).cast<double>();
  if (varies.sum() == 0) return evidence_.regularization[0];
  return std::exp((varies * evidence_.regularization.array().log()).sum() / varies.sum());
}

double Solution::freedom() const {
  return path_.eigenpairs().values.dot(path_.filtered(Ridge{}, typical_regularization()));
}

Matrix Solution::error_factor() const {
  const double lambda = typical_regularization();
  const Vector gains = path_.filtered(Ridge{}, lambda) * (path_.primal() ? lambda : 1);
  return path_.scaling().asDiagonal() * path_.eigenpairs().vectors * gains.cwiseSqrt().asDiagonal();
}

// The leave-one-out formula is exact for ridge, and close for other filters until their remainder
// vanishes and it turns into 0/0. So here the remainder stays above a twentieth of ridge's.
Vector Solution::validation_filter(double regularization) const {
  const Eigen::ArrayXd z = path_.eigenpairs().values;
  const Eigen::ArrayXd most = (z + 0.95 * regularization) / (z * (z + regularization));
  return path_.filtered(filter_, regularization).array().min(most);
}

Validation Solution::validation(const Residuals& residuals, const VectorView& shares) const {
  Validation result{.residuals = residuals(regularization_),
                    .amplitude = evidence_.amplitude,
                    .noise = evidence_.amplitude.cwiseProduct(evidence_.regularization),
                    .regularization = regularization_,
                    .cost = evidence_.cost};
  constexpr Index kSteps = 19;
  const double centre = std::exp(regularization_.array().log().mean());
  ValidationCurve& curve = result.curve;
  curve.regularization = centre * Eigen::pow(10.0, Eigen::ArrayXd::LinSpaced(kSteps, -3, 3));
  curve.rmse.resize(kSteps, regularization_.size());
  for (Index step = 0; step < kSteps; ++step) {
    const Vector same = Vector::Constant(regularization_.size(), curve.regularization[step]);
    curve.rmse.row(step) = root_mean_squares(residuals(same), shares);
  }
  return result;
}

Validation Solution::leave_one_out(const Problem& problem, const MatrixView& functions) const {
  const auto& [z, vectors] = path_.eigenpairs();
  const Vector shares = problem.shares(problem.validated);
  // In either form, the fit at the labels is scores × φ × projections.
  Matrix scores;
  Matrix projections = path_.projections();
  if (path_.primal()) {
    scores = Matrix(functions * path_.scaling().asDiagonal()) * vectors;
  } else {
    scores = shares.cwiseSqrt().cwiseInverse().asDiagonal() *
             vectors(problem.validated, Eigen::all) * z.cwiseSqrt().asDiagonal();
    projections = z.cwiseSqrt().asDiagonal() * projections;
  }
  const Matrix squares = scores.cwiseAbs2();
  const auto unexplained = [&](const Vector& gains) -> Vector {
    return (1 - shares.array() * (squares * gains).array()).max(1e-14);
  };
  const auto residuals = [&](const Vector& lambda) {
    Matrix shrunk(projections.rows(), projections.cols());
    Matrix divisors(scores.rows(), projections.cols());
    Vector gains;
    Vector divisor;
    for (Index target = 0; target < lambda.size(); ++target) {
      if (target == 0 || lambda[target] != lambda[target - 1]) {
        gains = validation_filter(lambda[target]);
        divisor = unexplained(gains);
      }
      shrunk.col(target) = gains.cwiseProduct(projections.col(target));
      divisors.col(target) = divisor;
    }
    const Matrix fitted = scores * shrunk;
    return Matrix(
        (problem.centred(problem.validated, Eigen::all) - fitted).cwiseQuotient(divisors));
  };
  Validation result = validation(residuals, shares);
  result.expected_error = cross_validate({problem.size(), problem.variance}).residuals.cwiseAbs2();
  const double lambda = typical_regularization();
  const Vector gains = path_.filtered(Ridge{}, lambda);
  result.latent = lambda * (squares * gains).cwiseQuotient(unexplained(gains));
  return result;
}

Validation Solution::cross_validate(const Totals& totals) const {
  const Eigen::ArrayXd z = path_.eigenpairs().values;
  const auto unexplained = [&](const Eigen::ArrayXd& gains) {
    return std::max(1 - (z * gains).sum() / double(totals.labels), 1e-14);
  };
  const auto residuals = [&](const Vector& lambda) {
    Matrix rms(1, lambda.size());
    for (Index target = 0; target < lambda.size(); ++target) {
      const Eigen::ArrayXd gains = validation_filter(lambda[target]);
      const double explained =
          (path_.projections().col(target).array().square() * gains * (2 - z * gains)).sum();
      rms(0, target) =
          std::sqrt(std::max(totals.squares[target] - explained, 0.0)) / unexplained(gains);
    }
    return rms;
  };
  Validation result = validation(residuals, Vector::Ones(1));
  const double lambda = typical_regularization();
  const double rest = unexplained(path_.filtered(Ridge{}, lambda));
  result.latent = Vector::Constant(1, lambda * double(totals.labels) * (1 - rest) / rest);
  return result;
}

Solution solve_dual(const MatrixView& kernel, const Problem& problem) {
  return {Path::from_gram(kernel, problem.centred, problem.shares),
          {problem.size(), problem.variance},
          problem.options};
}

Solution solve_primal(const Moments& moments, const VectorView& mode_weights,
                      const FitOptions& options) {
  const Index modes = mode_weights.size();
  const auto products = moments.products.topLeftCorner(modes, modes);
  // The mean of K(x, x) bounds the eigenvalues, as its largest value does.
  const double bound = products.diagonal().dot(mode_weights);
  return {Path::from_moments(mode_weights, products, moments.right_sides.topRows(modes), bound),
          moments.totals, options};
}

Moments moments_of(const RowBlocks& functions, const Problem& problem) {
  const Matrix sums = weighted_products(
      [&](Index begin, Index end) {
        return side_by_side(
            {functions(begin, end), problem.centred.middleRows(begin, end - begin)});
      },
      problem.shares);
  const Index modes = sums.rows() - problem.outputs();
  return {sums.topLeftCorner(modes, modes),
          sums.topRightCorner(modes, problem.outputs()),
          {problem.size(), sums.diagonal().tail(problem.outputs())}};
}

RowVector root_mean_squares(const MatrixView& residuals, const VectorView& weights) {
  return (weights.transpose() * residuals.cwiseAbs2() / weights.sum()).cwiseSqrt();
}

}  // namespace heatfold
