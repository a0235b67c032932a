#include "regression/inference/iterative_solution.hpp"

#include "geometry/sampling.hpp"
#include "heatfold/core/parallel.hpp"
#include "laplacian/eigensolvers/spectral_bound.hpp"
#include "regression/inference/conjugate_gradients.hpp"
#include "regression/inference/sparse_solution.hpp"
#include "regression/policy.hpp"

namespace heatfold {
namespace {

/// The multiple m of a kernel of whole order for which (g + noise)/(m + noise) varies least. That
/// range bounds the condition of the preconditioned system, wherever the labels lie.
std::pair<KernelShape, double> nearest_sparse(KernelShape shape, double noise, double bound) {
  const Eigen::ArrayXd eigenvalues =
      shape.shift * Eigen::ArrayXd::LinSpaced(256, 0, std::log1p(bound / shape.shift)).expm1();
  const Eigen::ArrayXd wanted = shape.weights(eigenvalues) + noise;
  std::pair<KernelShape, double> best;
  double least = HUGE_VAL;
  for (int order = 1; order <= policy::kHighestSparseOrder; ++order) {
    for (int doublings = -8; doublings <= 8; ++doublings) {
      const KernelShape trial{double(order), std::ldexp(shape.shift, doublings)};
      const Eigen::ArrayXd weights = trial.weights(eigenvalues);
      for (int halves = -16; halves <= 24; ++halves) {
        const double multiple = std::exp2(halves / 2.0);
        const Eigen::ArrayXd ratios = wanted / (multiple * weights + noise);
        // A higher order has a denser factor, which it must earn.
        const double cost = order * ratios.maxCoeff() / ratios.minCoeff();
        if (cost < least * (1 - 1e-6))
          std::tie(least, best) = std::pair(cost, std::pair(trial, multiple));
      }
    }
  }
  return best;
}

class IterativeRidge final : public NodeRidge {
 public:
  /// `like` is the same fit with a similar kernel, if there is one.
  IterativeRidge(std::shared_ptr<const GraphKernel> kernel, std::unique_ptr<const NodeRidge> like,
                 std::vector<Node> nodes, const Vector& shares, double regularization)
      : kernel_(std::move(kernel)),
        like_(std::move(like)),
        nodes_(std::move(nodes)),
        roots_(shares.cwiseSqrt()),
        inverse_roots_((roots_.array() > 0).select(roots_.cwiseInverse(), 0)),
        regularization_(regularization) {}

  Fit fit(const Matrix& labels) const override {
    const Matrix solution = solve(roots_.asDiagonal() * labels, policy::kFitTolerance);
    return {values_of(solution), regularization_ * inverse_roots_.asDiagonal() * solution};
  }

  // A draw from the prior, less the fit to its noisy labels.
  Matrix error_draws(Index count) const override {
    Random random(1);
    const Matrix draws = kernel_->draws(count, random);
    const Matrix noise = std::sqrt(regularization_) * white_noise(roots_.size(), count, random);
    const Matrix sides = roots_.asDiagonal() *
                         (Matrix(draws(nodes_, Eigen::all)) + inverse_roots_.asDiagonal() * noise);
    return draws - values_of(solve(sides, policy::kDrawTolerance));
  }

 private:
  Matrix values_of(const Matrix& solution) const {
    return kernel_->sum(nodes_, roots_.asDiagonal() * solution);
  }

  /// The `tolerance` is a share of the fit's misfit λb, not of the labels, which may be far larger.
  Matrix solve(Matrix sides, double tolerance) const {
    constexpr int kMostSteps = 5000;
    const auto matrix = [&](const Matrix& b) -> Matrix {
      return roots_.asDiagonal() * Matrix(values_of(b)(nodes_, Eigen::all)) + regularization_ * b;
    };
    const auto preconditioner = [&](const Matrix& r) -> Matrix {
      if (!like_) return r;
      return roots_.asDiagonal() * like_->fit(inverse_roots_.asDiagonal() * r).residuals;
    };
    const auto converged = [&](const Matrix& b, const Matrix& r) {
      const double share = std::pow(tolerance * regularization_, 2);
      return (column_products(r, r).array() <= share * column_products(b, b).array() + 1e-290)
          .all();
    };
    parallel_for(sides.cols(), kColumnsTogether, [&](Index begin, Index end) {
      auto block = sides.middleCols(begin, end - begin);
      block = conjugate_gradients(matrix, preconditioner, block, converged, kMostSteps);
    });
    return sides;
  }

  std::shared_ptr<const GraphKernel> kernel_;
  std::unique_ptr<const NodeRidge> like_;
  std::vector<Node> nodes_;
  Vector roots_;  ///< Of the shares.
  Vector inverse_roots_;
  double regularization_;
};

}  // namespace

NodeProblem iterative_problem(const Laplacian& laplacian, KernelShape shape, bool factored,
                              double guess, std::vector<Node> nodes,
                              const Observations& observations) {
  // A label's noise is like white noise on the graph that adds λ times its dilution to each
  // g(ℓ). The crowded labels have the least, and so ask the most of the series and the solver.
  const Vector mass = MaternOperator(laplacian, shape.shift).mass();
  const Vector dilutions = mass(nodes).cwiseQuotient(observations.shares);
  const double dilution = quantile({dilutions.begin(), dilutions.end()}, 0.1);
  const double own = laplacian.weights().sum() / laplacian.volume();
  const double least = policy::kLeastOfTuned * guess;
  const double balance =
      std::max(least, shape.weights(Eigen::ArrayXd::Constant(1, own))[0] / dilution);
  const auto kernel = std::make_shared<const GraphKernel>(laplacian, shape, balance * dilution);
  const double bound = spectral_bound(laplacian);
  const auto ridge = [=, &observations](const Vector& shares, double regularization) {
    std::unique_ptr<const NodeRidge> like;
    if (factored) {
      const auto [sparse, multiple] = nearest_sparse(shape, regularization * dilution, bound);
      like = sparse_problem(laplacian, sparse, true, nodes, observations)
                 .ridge(shares, regularization / multiple);
    }
    return std::make_unique<IterativeRidge>(kernel, std::move(like), nodes, shares, regularization);
  };
  return {observations, std::move(nodes), balance, least, ridge};
}

}  // namespace heatfold
