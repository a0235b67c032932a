#include "regression/inference/dense_solution.hpp"

#include <numeric>

#include "heatfold/core/error.hpp"
#include "heatfold/core/parallel.hpp"
#include "regression/inference/moments.hpp"
#include "regression/inference/patch.hpp"

namespace heatfold {
namespace {

/// A⁻¹ for a matrix that is positive definite but for rounding.
Matrix safe_inverse(const Matrix& matrix, double least) {
  if (matrix.size() == 1) return matrix.cwiseMax(least).cwiseInverse();
  try {
    return cross_product(Matrix(inverse_factor(cholesky(matrix)).transpose()));
  } catch (const NumericalError&) {
    const auto [values, vectors] = symmetric_eigen(matrix);
    return vectors * values.cwiseMax(least).cwiseInverse().asDiagonal() * vectors.transpose();
  }
}

Matrix ridge_coefficients(const DenseSolution& solution, const Moments& moments) {
  const Matrix& factor = solution.error_factor;
  return factor * Matrix(factor.transpose() * moments.right_sides.topRows(factor.rows())) /
         solution.regularization;
}

}  // namespace

DenseSolution solve_dual(const Matrix& kernel, const Observations& observations,
                         double regularization, const Filter& filter) {
  DenseSolution solution{.regularization = regularization, .filter_regularization = regularization};
  solution.error_factor =
      inverse_factor(noisy_cholesky(kernel, observations.noise(regularization)));
  const Matrix whitened = solution.error_factor.transpose() * observations.values;
  solution.amplitude = observations.known_noise ? *observations.known_noise / regularization
                                                : whitened.cwiseAbs2().mean();
  solution.coefficients = solution.error_factor * whitened;
  if (std::holds_alternative<Ridge>(filter)) return solution;
  const Path path = Path::from_gram(kernel, observations.values, observations.shares);
  solution.filter_regularization =
      observations.regularization.value_or(matching_regularization(path, filter, regularization));
  solution.coefficients = path.coefficients(filter, solution.filter_regularization);
  return solution;
}

// With Q the inverse of the labels' covariance, a hole B has the residuals Q_BB⁻¹ (Qy)_B, and
// those have the covariance Q_BB⁻¹.
HeldOut hold_out_dual(const DenseSolution& solution, const Observations& observations,
                      const Holes& holes) {
  const Matrix& factor = solution.error_factor;
  const Matrix solved = factor * Matrix(factor.transpose() * observations.values);
  const Vector noise = observations.noise(solution.regularization);
  HeldOut result = HeldOut::sized(holes.trials(), observations.outputs());
  parallel_for(std::ssize(holes.holes), 8, [&](Index begin, Index end) {
    for (const Holes::Hole& hole : std::span(holes.holes).subspan(begin, end - begin)) {
      const Matrix precision = cross_product(Matrix(factor(hole.labels, Eigen::all).transpose()));
      const Matrix root = inverse_factor(noisy_cholesky(precision, Vector::Zero(precision.rows())));
      const Matrix covariance = root.topRows(hole.scored) * root.transpose();
      result.residuals.middleRows(hole.first_trial, hole.scored) =
          covariance * solved(hole.labels, Eigen::all);
      result.variances.segment(hole.first_trial, hole.scored) =
          (covariance.diagonal() - noise(hole.labels).head(hole.scored)).cwiseMax(0);
    }
  });
  return result;
}

DenseSolution solve_primal(const Moments& moments, const VectorView& mode_weights,
                           const Filter& filter) {
  const Index modes = mode_weights.size();
  const auto products = moments.products.topLeftCorner(modes, modes);
  // The mean of K(x, x) bounds the eigenvalues, as its largest value does.
  const Path path = Path::from_moments(mode_weights, products, moments.right_sides.topRows(modes),
                                       products.diagonal().dot(mode_weights));
  const auto [cost, lambda, amplitude] = primal_evidence(moments, mode_weights);
  const double matched =
      moments.regularization.value_or(matching_regularization(path, filter, lambda));
  const Vector gains = (lambda * path.filtered(Ridge{}, lambda)).cwiseSqrt();
  return {amplitude, lambda, matched, path.coefficients(filter, matched),
          path.scaling().asDiagonal() * path.eigenpairs().vectors * gains.asDiagonal()};
}

Moments moments_of(const LabelFunctions& functions, const Observations& observations) {
  const Matrix sums = weighted_products(
      [&](Index begin, Index end) {
        std::vector<Node> labels(end - begin);
        std::iota(labels.begin(), labels.end(), begin);
        return side_by_side(
            {functions(labels), observations.values.middleRows(begin, end - begin)});
      },
      observations.shares);
  const Index outputs = observations.outputs();
  const Index modes = sums.rows() - outputs;
  return {sums.topLeftCorner(modes, modes),
          sums.topRightCorner(modes, outputs),
          observations.size(),
          sums.diagonal().tail(outputs).sum(),
          observations.regularization,
          observations.known_noise};
}

// In units of the noise, let S be a hole's rows of ΦR and r its residuals. Without the hole they
// are (I − SSᵀ)⁻¹r, and (I − SSᵀ)⁻¹ = I + S(I − SᵀS)⁻¹Sᵀ. The smaller matrix is inverted.
HeldOut hold_out_primal(const DenseSolution& solution, const Moments& moments,
                        const LabelFunctions& functions, const Observations& observations,
                        const Holes& holes) {
  const Index modes = solution.error_factor.rows();
  const Matrix ridge = ridge_coefficients(solution, moments);
  const Vector deviations = observations.noise(solution.regularization).cwiseSqrt();
  HeldOut result = HeldOut::sized(holes.trials(), observations.outputs());
  const auto hold_out = [&](const Holes::Hole& hole, const MatrixView& at) {
    const Vector units = deviations(hole.labels);
    const Matrix s = units.cwiseInverse().asDiagonal() * Matrix(at * solution.error_factor);
    const Matrix r = units.cwiseInverse().asDiagonal() *
                     (observations.values(hole.labels, Eigen::all) - Matrix(at * ridge));
    const auto complement = [](const Matrix& products) {
      return safe_inverse(Matrix::Identity(products.rows(), products.rows()) - products, 1e-14);
    };
    Matrix excess;
    if (s.rows() <= modes) {
      excess = complement(s * s.transpose()).topRows(hole.scored);
      excess.diagonal().array() -= 1;
    } else {
      excess = Matrix(s.topRows(hole.scored) * complement(cross_product(s))) * s.transpose();
    }
    result.residuals.middleRows(hole.first_trial, hole.scored) =
        units.head(hole.scored).asDiagonal() * (r.topRows(hole.scored) + excess * r);
    result.variances.segment(hole.first_trial, hole.scored) =
        units.head(hole.scored).cwiseAbs2().cwiseProduct(excess.diagonal()).cwiseMax(0);
  };
  parallel_for(std::ssize(holes.holes), 16, [&](Index begin, Index end) {
    for (const Holes::Hole& hole : std::span(holes.holes).subspan(begin, end - begin)) {
      hold_out(hole, functions(hole.labels).leftCols(modes));
    }
  });
  return result;
}

HeldOut cross_validate(const DenseSolution& solution, const Moments& moments) {
  const Matrix& factor = solution.error_factor;
  const auto products = moments.products.topLeftCorner(factor.rows(), factor.rows());
  const Matrix ridge = ridge_coefficients(solution, moments);
  const double explained =
      ridge.cwiseProduct(2 * moments.right_sides.topRows(factor.rows()) - products * ridge).sum();
  const double variance = factor.cwiseProduct(products * factor).sum();
  const double rest =
      std::max(1 - variance / solution.regularization / double(moments.labels), 1e-14);
  HeldOut result;
  result.residuals = Matrix{{std::sqrt(std::max(moments.squares - explained, 0.0)) / rest}};
  result.variances = Vector::Constant(1, variance / rest);
  return result;
}

}  // namespace heatfold
