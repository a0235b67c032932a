#include "regression/prior/single_kernel.hpp"

#include "geometry/sampling.hpp"
#include "heatfold/core/limits.hpp"
#include "laplacian/eigensolvers/block_operator.hpp"
#include "regression/policy.hpp"
#include "regression/prior/spectral.hpp"
#include "regression/prior/untruncated.hpp"

namespace heatfold {
namespace {

/// A few clusters of labels, then half as many at a quarter of the density, and so on; the rest are
/// spread evenly. As in the likelihood of all labels, the finest scale counts most.
std::vector<Node> labels_of_every_scale(const Layout& layout) {
  const std::vector<Node>& order = layout.coarse_to_fine();
  if (std::ssize(order) <= policy::kTuningLabels) return sorted_union(order);
  std::vector<Node> chosen(order.begin(), order.begin() + policy::kTuningLabels / 8);
  const Matrix centres =
      layout.places()(probes_among(layout.order(), policy::kTuningClusters), Eigen::all);
  Index each = 2 * policy::kTuningLabels / (3 * centres.rows());
  for (Index size = std::ssize(order); size > policy::kTuningLabels / 4 && each > 0;
       size /= 4, each /= 2) {
    const NeighborIndex level(Matrix(layout.places()(std::span(order).first(size), Eigen::all)));
    const NeighborTable near = level.nearest(centres, each);
    for (const Node rank : near.nodes.reshaped()) chosen.push_back(order[rank]);
  }
  return sorted_union(chosen);
}

Inference condition_single(const Laplacian& laplacian, const Layout& layout,
                           const FitOptions& options, const Observations& observations,
                           const Holes& holes) {
  const WorkGraph whole = thinned_graph(laplacian, {}, kMaxPoints);
  if (options.modes) {
    return condition_truncated(whole, options.kernel, options, *options.modes, observations, holes);
  }
  const auto on_modes = [&](Index fewest, Index most) {
    return condition_on_enough_modes(whole, options, fewest, most, observations, holes);
  };
  const auto few = on_modes(policy::kFirstModes, policy::kFewModes);
  if (few && !few->leaves_detail) return few->inference;

  const Observations tuning = observations.subset(labels_of_every_scale(layout));
  const Prior prior = untruncated_prior(tuning_graph(laplacian, tuning.nodes), options.kernel,
                                        tuning, observations.size(), options);
  const auto suffice = [&](Index modes) {
    const KernelRecord& tuned = *prior.record;
    return log_weight(*tuned.kernel, weyl_eigenvalue(laplacian, modes), laplacian.dimension()) <
           std::log(policy::kLastMode * tuned.regularization);
  };
  if (few && suffice(policy::kFewModes)) return few->inference;
  if (observations.size() > policy::kDenseLabels && suffice(policy::kMostModes)) {
    if (const auto more = on_modes(2 * policy::kFewModes, policy::kMostModes))
      return more->inference;
  }
  return prior.condition(observations, holes);
}

}  // namespace

Prior single_kernel_prior(const Laplacian& laplacian, const Observations& observations,
                          const std::shared_ptr<const Layout>& layout, const FitOptions& options) {
  const Index labels = observations.size();
  if (options.kernel == KernelChoice::kMatern && !options.modes &&
      has_low_order(options, laplacian, labels)) {
    const Observations spread = observations.subset(layout->coarsest(policy::kShapeLabels));
    return untruncated_prior(thinned_graph(laplacian, spread.nodes, policy::kShapeNodes),
                             options.kernel, spread, labels, options);
  }
  return {.on_graph = true, .condition = [=](const Observations& all, const Holes& holes) {
            return condition_single(laplacian, *layout, options, all, holes);
          }};
}

}  // namespace heatfold
