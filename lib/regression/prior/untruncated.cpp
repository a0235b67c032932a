#include "regression/prior/untruncated.hpp"

#include <algorithm>
#include <cmath>

#include "heatfold/core/parallel.hpp"
#include "regression/inference/dense_solution.hpp"
#include "regression/inference/iterative_solution.hpp"
#include "regression/inference/node_posterior.hpp"
#include "regression/inference/sparse_solution.hpp"
#include "regression/policy.hpp"
#include "regression/prior/spectral.hpp"
#include "regression/selection/minimize.hpp"

namespace heatfold {
namespace {

struct TunedShape : KernelShape {
  Evidence evidence;
};

int highest_order(const Laplacian& laplacian, Index labels) {
  if (labels <= policy::kDenseLabels) return policy::kHighestOrder;
  return is_planar(laplacian) ? policy::kHighestSparseOrder : 2;
}

bool is_low(double order, const Laplacian& laplacian, Index labels) {
  return order == std::floor(order) && order <= highest_order(laplacian, labels);
}

/// ν + m/2, or the lowest whole order that has a ν.
double order_of(const FitOptions& options, const Laplacian& laplacian) {
  const double half = laplacian.dimension() / 2.0;
  return options.smoothness ? *options.smoothness + half : std::floor(half) + 1;
}

/// For a Gram matrix, whose λ is not known yet.
GraphKernel kernel_for_few(const Laplacian& laplacian, KernelShape shape) {
  if (is_low(shape.order, laplacian, 0)) return {laplacian, shape};
  return {laplacian, shape, policy::kKernelFloor};
}

/// The unlabelled nodes of the graph on which the kernel is solved.
Index solving_nodes(Index labels, bool planar) {
  if (labels > policy::kDenseLabels) return std::max(10 * policy::kDenseLabels, 4 * labels);
  return planar ? std::min(policy::kGramWork / labels, policy::kMostGramNodes)
                : 2 * policy::kShapeNodes;
}

/// Tries shapes on the audition's labels, and keeps the likeliest.
class ShapeSearch {
 public:
  ShapeSearch(const WorkGraph& graph, const Observations& audition)
      : laplacian_(graph.laplacian), nodes_(graph.places_of(audition.nodes)), audition_(audition) {}

  const TunedShape& best() const { return best_; }

  /// The least cost of a shape and of the next `more` orders.
  double offer(KernelShape shape, int more = 0) {
    const std::vector<Matrix> grams = kernel_for_few(laplacian_, shape).grams(nodes_, more);
    std::vector<Evidence> found(grams.size());
    parallel_for(std::ssize(grams), 1,
                 [&](Index i, Index /*end*/) { found[i] = dual_evidence(grams[i], audition_); });
    double least = HUGE_VAL;
    for (int i = 0; i <= more; ++i) {
      least = std::min(least, found[i].cost);
      if (best_.order == 0 || improves(found[i].cost, best_.evidence.cost)) {
        best_ = {{shape.order + i, shape.shift}, found[i]};
      }
    }
    return least;
  }

  /// Lengths in steps of 2, from four times the graph's `extent` down to one edge. The heat kernel
  /// is more particular, so its steps are then cut in four.
  void offer_lengths(double order, int more, double extent) {
    const double sharpest = laplacian_.weights().sum() / laplacian_.volume() * extent * extent;
    const int last = int(std::log2(std::max(sharpest, 1.0)) / 2 + 1e-6);
    const int parts = std::isinf(order) ? 4 : 1;
    const auto cost = [&](int step) {
      return offer({order, std::pow(std::exp2(double(step) / parts) / extent, 2)}, more);
    };
    // Fine detail looks like noise to any heat kernel that is too long, so that one starts short.
    const int start = std::isinf(order) ? last - 2 : last / 2;
    descend(cost, start * parts, -2 * parts, last * parts, parts);
  }

 private:
  const Laplacian& laplacian_;
  std::vector<Node> nodes_;
  const Observations& audition_;
  TunedShape best_;
};

TunedShape likeliest_shape(const WorkGraph& coarse, KernelChoice kind, const Observations& audition,
                           Index labels, const FitOptions& options) {
  const Laplacian& whole = coarse.whole;
  const double order = kind == KernelChoice::kHeat ? HUGE_VAL : order_of(options, whole);
  const int more =
      options.smoothness ? 0 : int(std::clamp(highest_order(whole, labels) - order, 0.0, 2.0));
  ShapeSearch search(coarse, audition);
  if (options.time) {
    search.offer({order, 1 / *options.time});
  } else if (options.length) {
    // The shift is 2ν/length².
    for (int i = 0; i <= more; ++i) {
      search.offer(
          {order + i, (2 * (order + i) - whole.dimension()) / std::pow(*options.length, 2)});
    }
  } else {
    search.offer_lengths(order, more, std::pow(whole.volume(), 1.0 / whole.dimension()));
  }
  return search.best();
}

SpectralKernel kernel_of(KernelShape shape, int dimension) {
  if (std::isinf(shape.order)) return Heat{1 / shape.shift};
  const double smoothness = shape.order - dimension / 2.0;
  return Matern{smoothness, std::sqrt(2 * smoothness / shape.shift)};
}

SharedPosterior posterior_on(const WorkGraph& graph, const std::vector<Node>& labelled,
                             Matrix values, const Matrix& draws, double amplitude) {
  return std::make_shared<NodePosterior>(
      graph, NodeField{std::move(values),
                       (std::sqrt(amplitude / double(draws.cols())) * draws).cast<float>(),
                       trust_in_pieces(graph.laplacian, labelled)});
}

Inference condition_few(const WorkGraph& graph, KernelShape shape, const Filter& filter,
                        const Observations& observations, const Holes& holes) {
  const auto kernel = std::make_shared<const GraphKernel>(kernel_for_few(graph.laplacian, shape));
  const std::vector<Node> nodes = graph.places_of(observations.nodes);
  const Matrix gram = std::move(kernel->grams(nodes).front());
  const DenseSolution solution =
      solve_dual(gram, observations, dual_evidence(gram, observations).regularization, filter);
  const auto posterior = [=, &observations] {
    // A draw from the prior, less the fit to its noisy labels, is a draw of the posterior's error.
    Random random(1);
    Matrix draws = kernel->draws(affordable_draws(graph.size()), random);
    const Matrix labels = draws(nodes, Eigen::all) +
                          observations.noise(solution.regularization).cwiseSqrt().asDiagonal() *
                              white_noise(observations.size(), draws.cols(), random);
    const Matrix& factor = solution.error_factor;
    draws -= kernel->sum(nodes, factor * Matrix(factor.transpose() * labels));
    return posterior_on(graph, nodes, kernel->sum(nodes, solution.coefficients), draws,
                        solution.amplitude);
  };
  return {.amplitude = solution.amplitude,
          .regularization = solution.regularization,
          .filter_regularization = solution.filter_regularization,
          .held_out = hold_out_dual(solution, observations, holes),
          .posterior = posterior};
}

Inference condition_many(const WorkGraph& graph, KernelShape shape, double guess,
                         const Filter& filter, const Observations& observations,
                         const Holes& holes) {
  const Laplacian& laplacian = graph.laplacian;
  const bool factored = is_planar(laplacian) || graph.size() <= policy::kAlwaysFactored;
  const std::vector<Node> nodes = graph.places_of(observations.nodes);
  const NodeProblem problem =
      is_low(shape.order, laplacian, observations.size())
          ? sparse_problem(laplacian, shape, factored, nodes, observations)
          : iterative_problem(laplacian, shape, factored, guess, nodes, observations);
  const NodeEvidence evidence = node_evidence(problem, guess);
  const FilteredLabels filtered = filtered_labels(problem, filter, evidence.regularization);
  const auto posterior = [graph, problem, evidence, labels = filtered.values] {
    const auto ridge = problem.ridge(problem.observations.shares, evidence.regularization);
    return posterior_on(graph, problem.nodes, ridge->fit(labels).values,
                        ridge->error_draws(affordable_draws(graph.size())), evidence.amplitude);
  };
  return {.amplitude = evidence.amplitude,
          .regularization = evidence.regularization,
          .filter_regularization = filtered.regularization,
          .held_out = hold_out_nodes(problem, evidence.regularization, holes),
          .posterior = posterior};
}

/// `guess` is of λ.
Inference condition_on(const WorkGraph& graph, KernelShape shape, double guess,
                       const Filter& filter, const Observations& observations, const Holes& holes) {
  return observations.size() <= policy::kDenseLabels
             ? condition_few(graph, shape, filter, observations, holes)
             : condition_many(graph, shape, guess, filter, observations, holes);
}

}  // namespace

WorkGraph tuning_graph(const Laplacian& whole, const std::vector<Node>& labelled) {
  return thinned_graph(whole, labelled,
                       is_planar(whole) ? policy::kTuningNodes : policy::kShapeNodes);
}

bool has_low_order(const FitOptions& options, const Laplacian& laplacian, Index labels) {
  return is_low(order_of(options, laplacian), laplacian, labels);
}

Prior untruncated_prior(const WorkGraph& coarse, KernelChoice kind, const Observations& audition,
                        Index labels, const FitOptions& options) {
  const TunedShape shape = likeliest_shape(coarse, kind, audition, labels, options);
  const SpectralKernel kernel = kernel_of(shape, coarse.whole.dimension());
  const double lambda = shape.evidence.regularization * double(audition.size()) / double(labels);
  const auto condition = [=, whole = coarse.whole, filter = options.filter](
                             const Observations& observations, const Holes& holes) {
    const bool finer = labels <= policy::kDenseLabels && !is_low(shape.order, whole, labels);
    const Index spread = (finer ? policy::kFinerGram : 1) * solving_nodes(labels, is_planar(whole));
    const WorkGraph graph = thinned_graph(whole, observations.nodes, spread);
    Inference inference = condition_on(graph, shape, lambda, filter, observations, holes);
    describe(kernel, inference);
    inference.record = {kernel, {}, inference.filter_regularization};
    return inference;
  };
  return {shape.evidence.cost, true, KernelRecord{kernel, {}, lambda}, condition, true};
}

Prior neighbor_prior(const Laplacian& whole, Index neighbors, const Observations& audition,
                     Index labels, const Filter& filter) {
  const WorkGraph coarse = neighbor_graph(whole, audition.nodes, policy::kShapeNodes, neighbors);
  ShapeSearch search(coarse, audition);
  search.offer_lengths(1, std::min(2, highest_order(coarse.laplacian, labels) - 1),
                       std::sqrt(double(coarse.size())));
  const TunedShape tuned = search.best();
  const double lambda = tuned.evidence.regularization * double(audition.size()) / double(labels);
  const auto condition = [=](const Observations& observations, const Holes& holes) {
    const WorkGraph graph =
        neighbor_graph(whole, observations.nodes, solving_nodes(labels, false), neighbors);
    // The same length takes more steps on a finer graph.
    KernelShape shape = tuned;
    shape.shift *= std::pow(double(coarse.size()) / double(graph.size()), 2.0 / whole.dimension());
    Inference inference = condition_on(graph, shape, lambda, filter, observations, holes);
    inference.name = "neighbor-matern";
    inference.parameters = {{"neighbors", double(neighbors)},
                            {"order", shape.order},
                            {"steps", 1 / std::sqrt(shape.shift)}};
    return inference;
  };
  return {tuned.evidence.cost, true, {}, condition, true};
}

}  // namespace heatfold
