#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "heatfold/core/parallel.hpp"
#include "heatfold/core/progress.hpp"
#include "regression/graph_matern.hpp"

namespace heatfold {
namespace {

constexpr Index kSparseDraws = 16;
/// Any graph this small has a cheap factor.
constexpr Index kAlwaysFactored = 3000;

/// W + λ B M⁻¹ B: the matrix of ridge regression with the kernel of order 2, on a graph's nodes.
/// It is factored, or where the factor would fill in, solved by conjugate gradients.
class RidgeSystem {
 public:
  RidgeSystem(const SparseMatrix& shifted, const Vector& mass, Vector shares, double regularization,
              bool planar)
      : shifted_(shifted), penalty_(regularization / mass.array()), shares_(std::move(shares)) {
    if (!planar && mass.size() > kAlwaysFactored) return;
    SparseMatrix matrix = shifted * SparseMatrix(penalty_.asDiagonal() * shifted);
    // The excess keeps a region with no label positive definite in spite of rounding.
    matrix.diagonal() = (1 + 1e-13) * matrix.diagonal() + shares_;
    factor_ = std::make_unique<SparseCholesky>(matrix);
  }

  /// Ridge, applied to its own residuals so many times.
  Matrix fit(const Matrix& targets, int iterations) const {
    Matrix values = Matrix::Zero(targets.rows(), targets.cols());
    for (int done = 0; done < iterations; ++done) {
      values += solve(shares_.asDiagonal() * (targets - values), 1e-6);
    }
    return values;
  }

  /// The posterior's covariance is λ times the inverse, so solve for noise of λ times the matrix.
  Matrix error_draws(double regularization) const {
    Random random(1);
    const auto noise = [&](const Vector& variances) -> Matrix {
      return (regularization * variances).cwiseSqrt().asDiagonal() *
             white_noise(variances.size(), kSparseDraws, random);
    };
    const Matrix of_labels = noise(shares_);
    return solve(of_labels + shifted_ * noise(penalty_), 1e-3);
  }

 private:
  Matrix solve(Matrix sides, double tolerance) const {
    parallel_for(sides.cols(), factor_ ? kSparseDraws / 2 : 1, [&](Index begin, Index end) {
      auto block = sides.middleCols(begin, end - begin);
      block = factor_ ? factor_->solve(block) : Matrix(conjugate_gradients(block, tolerance));
    });
    return sides;
  }

  Vector conjugate_gradients(Vector residual, double tolerance) const {
    constexpr int kMostSteps = 3000;
    const Vector diagonal = shares_ + shifted_.cwiseAbs2() * penalty_;
    Vector solution = Vector::Zero(residual.size());
    Vector direction = residual.cwiseQuotient(diagonal);
    double size = residual.dot(direction);
    const double enough = tolerance * tolerance * size;
    for (int step = 0; step < kMostSteps && size > enough; ++step) {
      const Vector bent = penalty_.cwiseProduct(shifted_ * direction);
      const Vector image = shifted_ * bent + shares_.cwiseProduct(direction);
      const double stride = size / direction.dot(image);
      solution += stride * direction;
      residual -= stride * image;
      const double before = std::exchange(size, residual.dot(residual.cwiseQuotient(diagonal)));
      direction = residual.cwiseQuotient(diagonal) + size / before * direction;
      report_progress(std::min(1.0, double(step) / kMostSteps));
    }
    return solution;
  }

  const SparseMatrix& shifted_;
  Vector penalty_;
  Vector shares_;
  std::unique_ptr<const SparseCholesky> factor_;
};

/// The labels as a value and a share at every node.
struct NodeLabels {
  NodeLabels(const WorkGraph& graph, const Problem& problem)
      : targets(Matrix::Zero(graph.size(), problem.outputs())), shares(Vector::Zero(graph.size())) {
    targets(graph.labelled, Eigen::all) = problem.centred;
    shares(graph.labelled) = problem.shares;
  }

  Matrix targets;
  Vector shares;
};

/// The nodes around the validated labels, which come in runs. Nodes that are near in order are
/// near in space, so these form a few patches. All nodes, if the graph is too tangled for that.
std::vector<Node> patch_nodes(const WorkGraph& graph, const Problem& problem) {
  constexpr Node kMargin = 8;
  std::vector<Node> nodes;
  for (const Node label : problem.validated) {
    const Node first = graph.dimension > 3 || label < kMargin ? 0 : graph.labelled[label - kMargin];
    const Node last = graph.dimension > 3 || label + kMargin >= problem.size()
                          ? Node(graph.size() - 1)
                          : graph.labelled[label + kMargin];
    for (Node node = nodes.empty() ? first : std::max(first, nodes.back() + 1); node <= last;
         ++node) {
      nodes.push_back(node);
    }
  }
  return nodes;
}

/// Fits of the patches alone, without the validated labels.
class HoldOut {
 public:
  HoldOut(const WorkGraph& graph, const SparseMatrix& shifted, const NodeLabels& labels,
          const Problem& problem)
      : planar_(graph.planar) {
    const std::vector<Node> nodes = patch_nodes(graph, problem);
    SparseMatrix selection(Index(nodes.size()), graph.size());
    selection.reserve(Eigen::VectorXi::Ones(selection.rows()));
    for (Index i = 0; i < selection.rows(); ++i) selection.insert(i, nodes[i]) = 1;
    mass_ = graph.mass(nodes);
    shifted_ = selection * shifted * SparseMatrix(selection.transpose());
    shifted_.diagonal() += mass_ - shifted_ * Vector::Ones(mass_.size());  // Drops the cut edges.
    targets_ = labels.targets(nodes, Eigen::all);
    shares_ = labels.shares(nodes);
    for (const Node label : problem.validated) {
      held_.push_back(Node(std::lower_bound(nodes.begin(), nodes.end(), graph.labelled[label]) -
                           nodes.begin()));
      shares_[held_.back()] = 0;
    }
  }

  Matrix residuals(double regularization, int iterations) const {
    const RidgeSystem system(shifted_, mass_, shares_, regularization, planar_);
    return (targets_ - system.fit(targets_, iterations))(held_, Eigen::all);
  }

  /// The posterior's variances at the labels that are held out.
  Vector latent(double regularization) const {
    const RidgeSystem system(shifted_, mass_, shares_, regularization, planar_);
    return system.error_draws(regularization)(held_, Eigen::all).cwiseAbs2().rowwise().mean();
  }

 private:
  bool planar_;
  SparseMatrix shifted_;
  Vector mass_;
  Matrix targets_;
  Vector shares_;
  std::vector<Node> held_;
};

/// Chooses one λ for all targets, in half decades from where penalty and labels weigh the same.
Validation validate_on_patches(const HoldOut& patches, double balance, int iterations,
                               const Problem& problem) {
  const Vector shares = problem.shares(problem.validated);
  const auto regularization = [&](int step) {
    return problem.options.regularization.value_or(balance * std::pow(10, step / 2.0));
  };
  std::map<int, Matrix> tried;
  const auto cost = [&](int step) {
    tried[step] = patches.residuals(regularization(step), iterations);
    const Eigen::ArrayXd errors = root_mean_squares(tried[step], shares);
    return (errors > 0).select(errors.log(), 0).sum();
  };
  const int best = problem.options.regularization ? descend(cost, 0, 0, 0, 1).place
                                                  : descend(cost, 2, -6, 16, 2).place;
  Validation result{.residuals = tried[best],
                    .regularization = Vector::Constant(problem.outputs(), regularization(best))};
  result.latent = patches.latent(regularization(best));
  result.curve = {.regularization = Vector(tried.size()),
                  .rmse = Matrix(tried.size(), problem.outputs())};
  Index row = 0;
  for (const auto& [step, residuals] : tried) {
    result.curve.regularization[row] = regularization(step);
    result.curve.rmse.row(row++) = root_mean_squares(residuals, shares);
  }
  return result;
}

}  // namespace

GraphFit fit_by_sparse_solve(const WorkGraph& graph, const MaternRange& range,
                             const Problem& problem) {
  // Dense labels feel only the kernel's tip, so any long length will do.
  const MaternShape shape{2, range.shift(graph, 2, 2)};
  const auto iterations = int(qualification(problem.options.filter));
  const SparseMatrix shifted = shifted_stiffness(graph, shape.shift);
  const NodeLabels labels(graph, problem);
  const Eigen::ArrayXd penalties = shifted.diagonal().array().square() / graph.mass.array();
  const double balance = std::exp(-penalties.log().mean()) / double(graph.size());
  Validation validation =
      validate_on_patches(HoldOut(graph, shifted, labels, problem), balance, iterations, problem);

  const double regularization = validation.regularization[0];
  const RidgeSystem system(shifted, graph.mass, labels.shares, regularization, graph.planar);
  const auto posterior = std::make_shared<const std::pair<Matrix, Matrix>>(
      system.fit(labels.targets, iterations), system.error_draws(regularization));
  const Vector variances = posterior->second.cwiseAbs2().rowwise().mean();
  const double freedom = labels.shares.dot(variances) / regularization;
  // A held-out residual has the variance s (latent + λ/share), which gives the amplitude s.
  const Vector shares = problem.shares(problem.validated);
  const double expected = (validation.latent.array() + regularization / shares.array()).mean();
  validation.amplitude = validation.residuals.cwiseAbs2().colwise().mean() / expected;
  validation.noise = regularization * validation.amplitude;
  // Where eigenvalues fall like j^(−4/m), iterating multiplies the freedom by this much.
  const double growth = graph.dimension / 4.0;
  const double used = freedom / double(problem.size()) * std::tgamma(iterations + growth) /
                      (std::tgamma(iterations) * std::tgamma(1 + growth));
  validation.expected_error = labels.shares.transpose() *
                              (labels.targets - posterior->first).cwiseAbs2() /
                              std::pow(std::max(1 - used, 0.05), 2);
  return {shape, validation, freedom, [posterior] { return *posterior; }};
}

}  // namespace heatfold
