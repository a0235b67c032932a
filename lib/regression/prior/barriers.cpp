#include "regression/prior/barriers.hpp"

#include <algorithm>

#include "heatfold/core/parallel.hpp"
#include "regression/inference/node_posterior.hpp"
#include "regression/policy.hpp"
#include "regression/prior/graph_kernel.hpp"
#include "regression/selection/evidence.hpp"

namespace heatfold {
namespace {

/// Detail has the roughest Matérn kernel that a surface allows.
constexpr double kDetailOrder = 2;

/// Only close labels tell detail from noise, so a sample of many is made of whole neighbourhoods.
std::vector<Node> neighborhoods(const Layout& layout) {
  constexpr Index kRuns = 4;
  constexpr Index kRun = policy::kShapeLabels / kRuns;
  std::vector<Node> labels = layout.order();
  if (const Index count = std::ssize(labels); count > policy::kShapeLabels) {
    labels.clear();
    for (Index run = 0; run < kRuns; ++run) {
      const auto first = layout.order().begin() + (2 * run + 1) * count / (2 * kRuns) - kRun / 2;
      labels.insert(labels.end(), first, first + kRun);
    }
  }
  std::ranges::sort(labels);
  return labels;
}

Matrix matern_gram(const WorkGraph& graph, const Observations& labels, double order, double shift) {
  return GraphKernel(graph.laplacian, KernelShape{order, shift})
      .grams(graph.places_of(labels.nodes))[0];
}

/// For the heat kernel, that of a smooth Matérn kernel with the same weights on the low modes.
Matrix gram_like(const SpectralKernel& kernel, const WorkGraph& graph, const Observations& labels) {
  constexpr double kSmoothOrder = 4;
  if (const auto* heat = std::get_if<Heat>(&kernel))
    return matern_gram(graph, labels, kSmoothOrder, kSmoothOrder / heat->time);
  const auto [smoothness, length] = std::get<Matern>(kernel);
  return matern_gram(graph, labels, std::ceil(smoothness) + 1, 2 * smoothness / (length * length));
}

/// The share of the noise that goes when detail is added to the kernel. Few labels leave it open,
/// so it is the posterior mean under a flat prior: the likeliest share would often be 0 by chance.
double share_of_detail(const MeshedDomain& domain, const SpectralKernel& kernel,
                       const Observations& labels) {
  constexpr Index kSteps = 6;
  const WorkGraph graph = thinned_graph(domain.laplacian, labels.nodes, policy::kDomainNodes);
  const Matrix broad = gram_like(kernel, graph, labels);
  const Evidence plain = dual_evidence(broad, labels);
  if (!(plain.amplitude > 0)) return 0;
  Matrix detail = matern_gram(graph, labels, kDetailOrder, std::pow(domain.depth, -2));
  const Vector scales =
      (plain.regularization / labels.typical_share() / detail.diagonal().array()).sqrt();
  detail = scales.asDiagonal() * detail * scales.asDiagonal();
  Eigen::ArrayXd costs(kSteps + 1);
  Eigen::ArrayXd noises(kSteps + 1);
  parallel_for(kSteps + 1, 1, [&](Index step, Index /*end*/) {
    const Evidence found =
        step == 0 ? plain : dual_evidence(Matrix(broad + double(step) / kSteps * detail), labels);
    costs[step] = found.cost;
    noises[step] = found.amplitude * found.regularization;
  });
  const Eigen::ArrayXd chances = (costs.minCoeff() - costs).exp();
  return std::max(1 - (chances * noises).sum() / (chances.sum() * noises[0]), 0.0);
}

/// The mean and the variance of a new label stay as they are.
Inference with_detail(Inference inference, const MeshedDomain& domain, double share,
                      const Observations& observations) {
  const double detail = share * inference.regularization / observations.typical_share();
  inference.held_out.variances.array() += detail;
  inference.regularization *= 1 - share;
  inference.posterior = [broad = inference.posterior, laplacian = domain.laplacian,
                         shift = std::pow(domain.depth, -2),
                         deviation = std::sqrt(inference.amplitude * detail)] {
    Random random(2);
    Matrix draws = GraphKernel(laplacian, KernelShape{kDetailOrder, shift})
                       .draws(policy::kFewestDraws, random);
    for (auto row : draws.rowwise()) row *= deviation / row.norm();
    return dynamic_cast<const NodePosterior&>(*broad()).with_errors(laplacian.cloud(), draws);
  };
  return inference;
}

}  // namespace

Priors barrier_priors(const MeshedDomain& domain, const Observations& observations,
                      const std::shared_ptr<const Layout>& layout, const FitOptions& options) {
  Priors offered = cloud_priors(domain.laplacian, observations, layout, options, true);
  offered.warnings = domain.warnings;
  const bool noise_is_learnt = !observations.known_noise && !observations.regularization;
  const double share = domain.depth > 0 && noise_is_learnt && offered.record
                           ? share_of_detail(domain, *offered.record->kernel,
                                             observations.subset(neighborhoods(*layout)))
                           : 0;
  for (Prior& prior : offered.priors) {
    prior.walled = true;
    if (!(share > 0)) continue;
    prior.condition = [&domain, share, broad = prior.condition](const Observations& all,
                                                                const Holes& holes) {
      return with_detail(broad(all, holes), domain, share, all);
    };
  }
  return offered;
}

}  // namespace heatfold
