#include "regression/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace heatfold {
namespace {

/// From strong to weak, in eighths of a decade. Below the last, rounding would show in the fit.
Vector regularizations_to_try(double trace, const FitOptions& options) {
  if (options.regularization) return Vector::Constant(1, *options.regularization);
  const double scale = std::max(trace, std::numeric_limits<double>::min() * 1e20);
  return scale * Eigen::pow(10.0, Eigen::ArrayXd::LinSpaced(8 * 14 + 1, 3, -11));
}

/// Takes bᵀ(T + λI)⁻¹b and log det(T + λI) from an LDLᵀ of the tridiagonal T, for all λ at once.
Evidence likeliest(const Tridiagonal& form, bool primal, const Totals& totals,
                   const FitOptions& options) {
  using Array = Eigen::ArrayXd;
  const Array lambda = regularizations_to_try(form.diagonal.sum(), options);
  const Index size = form.diagonal.size();
  const Index targets = form.rotated.cols();
  const auto labels = double(totals.labels);

  Array pivot = Array::Ones(lambda.size());
  Array log_determinant = (labels - double(size)) * lambda.log();
  Eigen::ArrayXXd solved = Eigen::ArrayXXd::Zero(lambda.size(), targets);
  Eigen::ArrayXXd quadratic = solved;
  for (Index i = 0; i < size; ++i) {
    const double beside = i == 0 ? 0 : form.beside[i - 1];
    const Array ratio = beside / pivot;
    pivot = (form.diagonal[i] + lambda - beside * ratio).max(lambda);
    solved = (solved.colwise() * -ratio).rowwise() + form.rotated.row(i).array();
    quadratic += solved.square().colwise() / pivot;
    log_determinant += pivot.log();
  }

  Eigen::ArrayXXd costs = Eigen::ArrayXXd::Zero(lambda.size(), targets);
  for (Index target = 0; target < targets; ++target) {
    const double total = totals.squares[target];
    if (total == 0) continue;  // A constant has no say.
    if (primal) quadratic.col(target) = (total - quadratic.col(target)).max(1e-13 * total) / lambda;
    costs.col(target) = (labels * (quadratic.col(target) / total).log() + log_determinant) / 2;
  }

  Evidence evidence{0, Vector(targets), Vector(targets)};
  const Array summed = costs.rowwise().sum();
  for (Index target = 0; target < targets; ++target) {
    const Array own = options.classify ? summed : Array(costs.col(target));
    Index best = 0;
    for (Index i = 1; i < own.size(); ++i) {
      if (improves(own[i], own[best])) best = i;
    }
    evidence.cost += costs(best, target);
    evidence.regularization[target] = lambda[best];
    evidence.amplitude[target] = quadratic(best, target) / labels;
  }
  return evidence;
}

Tridiagonal scaled_form(const MatrixView& matrix, const MatrixView& right_sides,
                        const VectorView& weights) {
  const Vector roots = weights.cwiseSqrt();
  return tridiagonalize(roots.asDiagonal() * matrix * roots.asDiagonal(),
                        roots.asDiagonal() * right_sides);
}

}  // namespace

Evidence dual_evidence(const MatrixView& kernel, const MatrixView& targets,
                       const VectorView& shares, const FitOptions& options) {
  return likeliest(scaled_form(kernel, targets, shares), false,
                   {targets.rows(), shares.transpose() * targets.cwiseAbs2()}, options);
}

Evidence primal_evidence(const Moments& moments, const VectorView& mode_weights,
                         const FitOptions& options) {
  const Index modes = mode_weights.size();
  return likeliest(scaled_form(moments.products.topLeftCorner(modes, modes),
                               moments.right_sides.topRows(modes), mode_weights),
                   true, moments.totals, options);
}

Evidence path_evidence(const Path& path, const Totals& totals, const FitOptions& options) {
  const Vector& z = path.eigenpairs().values;
  return likeliest({z, Vector::Zero(z.size() - 1), path.projections()}, path.primal(), totals,
                   options);
}

Minimum descend(const std::function<double(int)>& cost, int start, int low, int high, int stride) {
  std::map<int, double> known;
  const auto at = [&](int place) {
    if (!known.contains(place)) known[place] = cost(place);
    return known[place];
  };
  int best = std::clamp(start, low, high);
  at(best);
  for (; stride >= 1; stride /= 2) {
    for (const int step : {stride, -stride}) {
      while (best + step >= low && best + step <= high && improves(at(best + step), at(best))) {
        best += step;
      }
    }
  }
  return {best, at(best)};
}

}  // namespace heatfold
