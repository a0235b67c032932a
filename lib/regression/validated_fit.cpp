#include "regression/validated_fit.hpp"

#include <algorithm>

#include "geometry/sampling.hpp"
#include "heatfold/core/parallel.hpp"
#include "regression/inference/node_posterior.hpp"
#include "regression/policy.hpp"

namespace heatfold {
namespace {

std::vector<Inference> conditioned(const std::vector<Prior>& priors,
                                   const Observations& observations, const Holes& holes) {
  std::vector<Inference> inferences(priors.size());
  parallel_for(std::ssize(priors), 1, [&](Index k, Index /*end*/) {
    inferences[k] = priors[k].condition(observations, holes);
  });
  return inferences;
}

double usual_squared_gap(const Holes& holes) {
  const Vector squares = holes.rim.squared_distances.col(0).head(holes.single_trials);
  return std::clamp(median({squares.begin(), squares.end()}), 1e-300, 1e300);
}

/// The likelihoods as weights, tempered because no kernel is the truth. Kernels can differ only in
/// what they fit, so the labels count by their leverage.
Vector weights_by_evidence(const std::vector<Prior>& priors,
                           const std::vector<Inference>& inferences, const Trials& trials,
                           Index labels) {
  Eigen::ArrayXd costs(priors.size());
  for (Index k = 0; k < costs.size(); ++k) costs[k] = priors[k].cost;
  Index best = 0;
  const double least = costs.minCoeff(&best);
  const double fitted = trials.relevance(0).dot(trials.leverages(inferences[best])) *
                        double(std::min(labels, policy::kAuditionLabels));
  const double temperature = std::max(policy::chance_difference(Index(fitted)), 1.0);
  Vector weights = ((least - costs) / temperature).max(-100).exp();
  for (Index k = 0; k < weights.size(); ++k) weights[k] *= priors[k].odds;
  return weights;
}

/// Gives a mixture that has only posteriors on a graph something to say beyond it. Behind a wall,
/// the function may differ from that as much as any two labels do.
void add_continuation(Mixture& mixture, const Observations* labels, bool walled = false) {
  const auto* on_nodes = dynamic_cast<const NodePosterior*>(mixture.parts.back().posterior.get());
  if (on_nodes == nullptr || (walled && on_nodes->is_trusted_everywhere())) return;
  mixture.parts.push_back({on_nodes->continuation(labels, walled ? 2 * mixture.variance : 0),
                           mixture.parts.back().noise});
  const Index sizes = mixture.on_graph.scales.size();
  const Index parts = std::ssize(mixture.parts);
  mixture.on_graph.weights.conservativeResizeLike(Matrix::Zero(sizes, parts));
  mixture.off_graph = {RowVector::Unit(parts, parts - 1).replicate(sizes, 1), Vector::Ones(sizes),
                       Matrix::Zero(sizes, 2)};
}

}  // namespace

Mixture mixture_of(SharedPosterior posterior, double noise, double scale) {
  const GapTable table = GapTable::constant(RowVector::Ones(1), scale);
  Mixture mixture{{{std::move(posterior), noise}}, table, table};
  add_continuation(mixture, nullptr);
  return mixture;
}

ValidatedFit::ValidatedFit(Observations its_observations, const PriorSource& source)
    : observations(std::move(its_observations)),
      offered(source(observations, std::make_shared<const Layout>(observations.points, Metric()))),
      holes(*offered.layout),
      inferences(conditioned(offered.priors, observations, holes)),
      gaps{observations.points, offered.layout, usual_squared_gap(holes)},
      trials(observations, holes, inferences, gaps) {
  Vector first = weights_by_evidence(offered.priors, inferences, trials, observations.size());
  const Matrix weights = trials.weights(first);
  leave_out_each_label(weights);
  on_graph = off_graph = trials.calibrated(weights);
  if (!offered.priors.front().on_graph || offered.priors.back().on_graph) return;
  for (Index k = 0; offered.priors[k].on_graph; ++k) first[k] = -1;
  off_graph = trials.calibrated(trials.weights(first));
}

void ValidatedFit::leave_out_each_label(const Matrix& weights) {
  const auto cheap = std::find_if(inferences.begin(), inferences.end(),
                                  [](const Inference& one) { return bool(one.every_label); });
  HeldOut each = HeldOut::sized(observations.size(), observations.outputs());
  double noise = 0;
  if (holes.single_trials == observations.size()) {
    const HeldOut all = trials.mixed(weights);
    const std::span labels = std::span(holes.labels).first(holes.single_trials);
    each.residuals(labels, Eigen::all) = all.residuals.topRows(holes.single_trials);
    each.variances(labels) = all.variances.head(holes.single_trials);
    for (Index k = 0; k < weights.cols(); ++k) {
      noise += weights(0, k) * inferences[k].amplitude * inferences[k].regularization;
    }
    each.variances = (each.variances - observations.noise(noise)).cwiseMax(0);
  } else if (cheap != inferences.end()) {
    each = cheap->every_label();
    each.variances *= cheap->amplitude;
    noise = cheap->amplitude * cheap->regularization;
  }
  if (!(noise > 0)) return;
  each_label = {each.residuals.col(0), each.variances, observations.noise(noise)};
  const Vector ratios = each.residuals.rowwise().norm().cwiseQuotient(
      (each.variances + each_label->noise).cwiseSqrt());
  if (!(ratios.mean() > 0) || ratios.size() == 1) return;
  gaps.surprises = ratios / ratios.mean();
  gaps.values = observations.values;
  gaps.usual_spread = 1e-300 + Vector::NullaryExpr(holes.single_trials, [&](Index trial) {
                                 return gaps.spread(holes.rim, trial);
                               }).mean();
}

Mixture ValidatedFit::mixture() const {
  bool uses_graph = false;
  std::vector<Index> used;
  for (Index k = 0; k < std::ssize(inferences); ++k) {
    const bool inherits = uses_graph && !off_graph.weights.col(k).isZero(0);
    if (!inherits && on_graph.weights.col(k).isZero(0)) continue;
    used.push_back(k);
    uses_graph = uses_graph || offered.priors[k].on_graph;
  }
  Mixture result{
      std::vector<Mixture::Part>(used.size()), on_graph, off_graph, gaps, observations.mean,
      observations.trusted_variance()};
  parallel_for(std::ssize(used), 1, [&](Index i, Index /*end*/) {
    const Inference& one = inferences[used[i]];
    result.parts[i] = {one.posterior(),
                       one.amplitude * one.regularization / observations.typical_share()};
  });
  result.on_graph.weights = on_graph.weights(Eigen::all, used);
  result.off_graph.weights = off_graph.weights(Eigen::all, used);
  if (on_graph.exponents.isZero(0) && off_graph.exponents.isZero(0)) {
    result.gaps.surprises = Vector();
    result.gaps.values = Matrix();
  }
  const bool walled = offered.priors[0].walled;
  if (inferences.size() == 1 || walled) add_continuation(result, &observations, walled);
  return result;
}

std::optional<KernelRecord> ValidatedFit::record() const {
  std::optional<KernelRecord> found = offered.record;
  double least = HUGE_VAL;
  for (std::size_t k = 0; k < inferences.size(); ++k) {
    if (!inferences[k].record || offered.priors[k].cost >= least) continue;
    std::tie(least, found) = std::pair(offered.priors[k].cost, inferences[k].record);
  }
  return found;
}

}  // namespace heatfold
