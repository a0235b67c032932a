#include "regression/prior/cloud_priors.hpp"

#include <algorithm>

#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/core/parallel.hpp"
#include "regression/policy.hpp"
#include "regression/prior/ambient.hpp"
#include "regression/prior/single_kernel.hpp"
#include "regression/prior/spectral.hpp"
#include "regression/prior/untruncated.hpp"

namespace heatfold {
namespace {

constexpr Index kNeighbors = 12;

bool is_manifold(const Laplacian& laplacian) { return laplacian.stencil().degree() > 0; }

bool has_matern(const Laplacian& laplacian, Index labels, const FitOptions& options) {
  return is_manifold(laplacian) && !options.modes && has_low_order(options, laplacian, labels);
}

/// The graph's Matérn kernel in a learnt metric. It is no function of the cloud's own Laplacian.
Prior stretched_prior(const WorkGraph& coarse, const Metric& metric, const Observations& audition,
                      Index labels, const FitOptions& options) {
  Prior prior = untruncated_prior(stretched(coarse, metric), KernelChoice::kMatern, audition,
                                  labels, options);
  prior.record.reset();
  prior.condition = [condition = prior.condition](const Observations& all, const Holes& holes) {
    Inference inference = condition(all, holes);
    inference.name = "stretched-matern";
    inference.record.reset();
    return inference;
  };
  return prior;
}

std::vector<Prior> graph_priors(const WorkGraph& coarse, const Observations& audition, Index labels,
                                const FitOptions& options, bool barriers) {
  const Laplacian& laplacian = coarse.whole;
  const bool manifold = is_manifold(laplacian);
  const auto truncated = [&](KernelChoice kernel) {
    return truncated_prior(coarse, kernel, audition, labels, options);
  };
  std::vector<std::function<Prior()>> jobs{[&] { return truncated(KernelChoice::kHeat); }};
  if (has_matern(laplacian, labels, options)) {
    jobs.emplace_back([&] {
      return untruncated_prior(coarse, KernelChoice::kMatern, audition, labels, options);
    });
  } else if (manifold || options.modes) {
    jobs.emplace_back([&] { return truncated(KernelChoice::kMatern); });
  }
  for (const Index neighbors : {kNeighbors, kNeighbors / 2}) {
    if (barriers || options.modes || (manifold && neighbors < kNeighbors)) break;
    jobs.emplace_back([&, neighbors] {
      return neighbor_prior(laplacian, neighbors, audition, labels, options.filter);
    });
  }
  std::vector<Prior> priors(jobs.size());
  parallel_for(std::ssize(jobs), 1, [&](Index i, Index /*end*/) { priors[i] = jobs[i](); });
  return priors;
}

}  // namespace

Priors cloud_priors(const Laplacian& laplacian, const Observations& observations,
                    std::shared_ptr<const Layout> layout, const FitOptions& options,
                    bool barriers) {
  if (options.level_weights) throw InputError("level weights need a given spectrum");
  const Index labels = observations.size();
  if (options.kernel == KernelChoice::kHeat || options.kernel == KernelChoice::kMatern) {
    return {{single_kernel_prior(laplacian, observations, layout, options)}, layout};
  }
  const bool graph =
      options.kernel == KernelChoice::kAuto && laplacian.cloud().size() >= policy::kFewestNodes;
  const Observations audition = observations.subset(layout->coarsest(policy::kAuditionLabels));
  std::optional<WorkGraph> coarse;
  Priors result;
  std::vector<Prior> ambient;
  parallel_for(graph ? 2 : 1, 1, [&](Index job, Index /*end*/) {
    if (job == 1) {
      coarse = thinned_graph(laplacian, audition.nodes,
                             options.modes ? kMaxPoints : policy::kAuditionNodes);
      result.priors = graph_priors(*coarse, audition, labels, options, barriers);
      return;
    }
    const AmbientSearch search = search_ambient(observations, options, layout);
    if (!barriers) ambient = ambient_priors(search, audition, labels, options.filter);
    result.layout = search.layout;
  });
  const Metric& metric = result.layout->metric();
  if (coarse && !metric.isotropic() && has_matern(laplacian, labels, options)) {
    result.priors.push_back(stretched_prior(*coarse, metric, audition, labels, options));
  }
  const double ambient_cost = barriers ? HUGE_VAL : ambient[0].cost;
  double best_on_graph = HUGE_VAL;
  double best_recorded = HUGE_VAL;
  for (const Prior& prior : result.priors) {
    best_on_graph = std::min(best_on_graph, prior.cost);
    if (prior.record && prior.cost < best_recorded) {
      std::tie(best_recorded, result.record) = std::pair(prior.cost, prior.record);
    }
  }
  // With many labels a sparse prior costs several times the rest of the fit, and gains less than it
  // did on few. So it must have won clearly.
  const double chance = policy::chance_difference(audition.size());
  const double best = std::min(ambient_cost, best_on_graph);
  std::erase_if(result.priors, [&](const Prior& prior) {
    if (labels <= policy::kDenseLabels) {
      // Eigenpairs hold no fine detail by which to catch up on more labels.
      const double margin = prior.sparse ? policy::kAuditionMargin : policy::kGraphMargin;
      return !(prior.cost <
               std::min({best + margin * chance, best_on_graph + policy::kGraphMargin * chance,
                         best + policy::kLostEvidence * std::abs(best) + chance}));
    }
    const bool clear = prior.cost < ambient_cost - policy::kAuditionMargin * chance;
    return !(prior.cost < best + chance) || (prior.sparse && !clear);
  });
  result.priors.insert(result.priors.end(), ambient.begin(), ambient.end());
  return result;
}

}  // namespace heatfold
