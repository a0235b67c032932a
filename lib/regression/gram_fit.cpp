#include <algorithm>
#include <cmath>

#include "heatfold/core/parallel.hpp"
#include "regression/graph_matern.hpp"

namespace heatfold {
namespace {

constexpr Index kSolvedTogether = 32;
constexpr Index kPosteriorDraws = 96;

/// The kernels of every order for one κ².
class MaternOperator {
 public:
  MaternOperator(const WorkGraph& graph, double shift)
      : graph_(graph), shift_(shift), factor_(shifted_stiffness(graph, shift)) {}

  /// The kernel at the given nodes, for each order from `lowest` to `highest`.
  std::vector<Matrix> grams(const std::vector<Node>& nodes, int lowest, int highest) const {
    const auto count = Index(nodes.size());
    std::vector<Matrix> result(highest - lowest + 1, Matrix(count, count));
    parallel_for(count, kSolvedTogether, [&](Index begin, Index end) {
      Matrix columns = Matrix::Zero(graph_.size(), end - begin);
      for (Index j = begin; j < end; ++j) columns(nodes[j], j - begin) = 1;
      for (int order = 1; order <= highest; ++order) {
        if (order > 1) columns.array().colwise() *= graph_.mass.array();
        columns = factor_.solve(columns);
        if (order < lowest) continue;
        result[order - lowest].middleCols(begin, end - begin) = columns(nodes, Eigen::all);
      }
    });
    return result;
  }

  /// Σ_i coefficients_i K(labelled node i, ·) at every node.
  Matrix kernel_sum(const Matrix& coefficients, int order) const {
    Matrix sources = Matrix::Zero(graph_.size(), coefficients.cols());
    sources(graph_.labelled, Eigen::all) = coefficients;
    return smoothed(graph_.mass.cwiseInverse().asDiagonal() * sources, order);
  }

  /// Random functions whose covariance is the kernel.
  Matrix draws(int order, Random& random) const {
    Matrix noise =
        graph_.mass.cwiseSqrt().asDiagonal() * white_noise(graph_.size(), kPosteriorDraws, random);
    if (order % 2 == 1) add_edge_noise(noise, random);
    return smoothed(graph_.mass.cwiseInverse().asDiagonal() * noise, (order + 1) / 2);
  }

 private:
  /// (B⁻¹M)^times
  Matrix smoothed(Matrix functions, int times) const {
    parallel_for(functions.cols(), kSolvedTogether / 2, [&](Index begin, Index end) {
      auto block = functions.middleCols(begin, end - begin);
      for (int done = 0; done < times; ++done) {
        block = factor_.solve(Matrix(graph_.mass.asDiagonal() * block));
      }
    });
    return functions;
  }

  /// Takes noise of covariance M to noise of covariance B.
  void add_edge_noise(Matrix& noise, Random& random) const {
    for (Index node = 0; node < graph_.size(); ++node) {
      for (SparseMatrix::InnerIterator edge(graph_.stiffness, node); edge; ++edge) {
        if (edge.index() >= node || edge.value() >= 0) continue;
        const Matrix flow =
            std::sqrt(-edge.value() / shift_) * white_noise(1, noise.cols(), random);
        noise.row(node) += flow;
        noise.row(edge.index()) -= flow;
      }
    }
  }

  const WorkGraph& graph_;
  double shift_;
  SparseCholesky factor_;
};

/// A kernel with its Gram matrix on the labels that it was tuned on.
struct TunedKernel {
  MaternShape shape;
  std::shared_ptr<const MaternOperator> kernel;
  Matrix gram;
};

TunedKernel likeliest_kernel(const WorkGraph& graph, const MaternRange& range,
                             const Problem& problem) {
  std::vector<Node> nodes;
  for (const Node label : problem.tuned) nodes.push_back(graph.labelled[label]);
  const Matrix targets = problem.centred(problem.tuned, Eigen::all);
  const Vector shares = problem.shares(problem.tuned);
  TunedKernel best{{range.lowest_order, range.shift(graph, range.lowest_order, 0)}};
  double least = std::numeric_limits<double>::infinity();

  const auto try_orders = [&](double shift, int lowest, int highest) {
    const auto kernel = std::make_shared<const MaternOperator>(graph, shift);
    std::vector<Matrix> grams = kernel->grams(nodes, lowest, highest);
    Vector costs(grams.size());
    parallel_for(costs.size(), 1, [&](Index i, Index /*end*/) {
      costs[i] = dual_evidence(grams[i], targets, shares, problem.options).cost;
    });
    for (int i = 0; i < costs.size(); ++i) {
      if (!improves(costs[i], least)) continue;
      least = costs[i];
      best = {{lowest + i, shift}, kernel, std::move(grams[i])};
    }
    return costs.minCoeff();
  };
  if (range.length) {
    for (int order = range.lowest_order; order <= range.highest_order; ++order) {
      try_orders(range.shift(graph, order, 0), order, order);
    }
    return best;
  }
  // No length is shorter than an edge.
  const double sharpest = graph.stiffness.diagonal().sum() * graph.extent * graph.extent;
  const int last = int(std::log2(std::max(sharpest, 1.0)) / 2);
  descend(
      [&](int step) {
        return try_orders(range.shift(graph, 0, step), range.lowest_order, range.highest_order);
      },
      last / 2, -2, last, 1);
  return best;
}

}  // namespace

GraphFit fit_by_gram(const WorkGraph& graph, const WorkGraph& coarse, const MaternRange& range,
                     const Problem& problem) {
  TunedKernel tuned = likeliest_kernel(coarse, range, problem);
  const int order = tuned.shape.order;
  const bool same_graph = &graph == &coarse && tuned.kernel;
  const auto kernel =
      same_graph ? tuned.kernel : std::make_shared<const MaternOperator>(graph, tuned.shape.shift);
  if (!same_graph || tuned.gram.rows() < problem.size()) {
    tuned.gram = kernel->grams(graph.labelled, order, order).front();
  }
  const Solution solution = solve_dual(tuned.gram, problem);
  const auto posterior = [=, &graph, &problem] {
    // A draw from the prior, less the fit to its noisy labels, is a draw of the posterior's error.
    Random random(1);
    const Matrix draws = kernel->draws(order, random);
    const Vector noise = (solution.typical_regularization() / problem.shares.array()).sqrt();
    const Matrix labels = draws(graph.labelled, Eigen::all) +
                          noise.asDiagonal() * white_noise(problem.size(), draws.cols(), random);
    const Matrix factor = solution.error_factor();
    const Matrix fitted = kernel->kernel_sum(factor * Matrix(factor.transpose() * labels), order);
    return std::pair<Matrix, Matrix>(kernel->kernel_sum(solution.coefficients(), order),
                                     draws - fitted);
  };
  return {tuned.shape, solution.leave_one_out(problem), solution.freedom(), posterior};
}

}  // namespace heatfold
