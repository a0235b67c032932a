#include "regression/selection/ambient_search.hpp"

#include <algorithm>
#include <cmath>

#include "heatfold/core/parallel.hpp"
#include "heatfold/kernel/ambient.hpp"
#include "regression/inference/surroundings.hpp"
#include "regression/policy.hpp"

namespace heatfold {
namespace {

/// Whether a richer kernel should be weighed beside a simpler one. Few labels rule nothing out.
bool has_a_case(const Vecchia& likelihood, const Trial& richer, const Trial& simpler) {
  return likelihood.terms() <= policy::kExactTerms || richer.cost < simpler.cost;
}

/// The likelier of a kernel of two scales, and the same with an exponential second term.
Trial with_rougher_detail(const Vecchia& likelihood, const Trial& split) {
  Trial rough = split;
  rough.form.smoothness[1] = kAmbientSmoothness[0];
  rough.numbers[rough.form.scale(1)] -= 0.7;
  rough = polished(likelihood, rough);
  return rough.cost < split.cost ? rough : split;
}

/// Adds a term half way between the two. Data that has fine detail, such as the casts of one probe,
/// may have spent the shorter on it.
Trial three_scales(const Vecchia& likelihood, Trial trial) {
  Parametrization& form = trial.form;
  form.smoothness.push_back(1.5);
  const Index each = form.share(1) - form.share(0);
  trial.numbers.conservativeResize(form.size());
  trial.numbers.tail(each) =
      (trial.numbers.segment(form.share(0), each) + trial.numbers.segment(form.share(1), each)) / 2;
  trial.numbers[form.share(2)] -= 2;
  return polished(likelihood, trial);
}

/// Adds a sum of two terms to the single `trials`, and if that gains clearly a sum of three.
void add_sums(const Vecchia& likelihood, std::vector<Trial>& trials) {
  std::vector<Trial> splits(trials[0].form.stretches.size() > 0 ? 2 : 1);
  parallel_for(std::ssize(splits), 1, [&](Index afresh, Index /*end*/) {
    splits[afresh] = two_scales(likelihood, trials[0], afresh == 1);
  });
  sort_by_cost(splits);
  const Trial& split = splits[0];
  if (!has_a_case(likelihood, split, trials[0])) return;
  const bool clear = is_clear_gain(likelihood, split, trials[0]);
  trials.push_back(with_rougher_detail(likelihood, split));
  if (clear) {
    Trial three = three_scales(likelihood, trials.back());
    if (three.cost < trials.back().cost) trials.push_back(std::move(three));
  }
  sort_by_cost(trials);
}

/// Where the `likelihood` was a sample, tunes the first and the single kernels on a larger one;
/// they keep their costs. Adds the first again, tuned on the coarsest labels alone: of wide gaps,
/// the close pairs that rule the likelihood say little.
void retune(const Observations& observations, const Layout& layout, const Vecchia& likelihood,
            std::vector<Trial>& trials) {
  const Observations coarse = observations.subset(
      layout.coarsest(std::min(observations.size() / policy::kCoarseShare, policy::kDenseLabels)));
  Trial wide = polished(Vecchia(coarse, Layout(coarse.points, layout.metric())), trials[0]);
  wide.cost = wide.cost_under(likelihood);
  const Vecchia larger(observations, layout, policy::kFinalTerms);
  for (Trial& trial : trials) {
    if (&trial == trials.data() || trial.form.smoothness.size() == 1)
      trial.numbers = polished(larger, trial).numbers;
  }
  trials.push_back(std::move(wide));
}

struct Start {
  std::shared_ptr<const Layout> layout;
  Vecchia likelihood;
  Trial trial;
  bool learnt = false;
  std::optional<Trial> rival;  ///< In the metric that was not chosen.
};

Start plain_start(const Observations& observations, const std::shared_ptr<const Layout>& layout,
                  const Parametrization& plain) {
  Start start{layout, Vecchia(observations, *layout)};
  start.trial = first_trial(start.likelihood, plain);
  return start;
}

/// A kernel with a metric of its own, if that is clearly likelier than the `plain` form. Neighbours
/// are found in the standardized metric, and then again in the learnt one.
Start learnt_start(const Observations& observations, const std::shared_ptr<const Layout>& own,
                   const Parametrization& plain, bool geographic) {
  const auto trial_of = [&](const Vecchia& likelihood, Stretches stretches) {
    return first_trial(likelihood,
                       {std::move(stretches), plain.smoothness, plain.nugget, plain.fixed_length});
  };
  const Matrix& points = observations.points;
  // Only on a wide part of the sphere is an axis special. Elsewhere a few are always free to turn.
  const bool turns = points.cols() <= policy::kTurnedAxes;
  const bool wide = geographic && !has_one_tangent_plane(points);
  const Stretches stretches =
      (turns && !wide ? Stretches::turning : Stretches::of_axes)(points, geographic);
  const Observations some =
      observations.subset(random_subset(observations.size(), policy::kScoutedLabels));
  const Vecchia first(some, Layout(some.points, stretches.reference));
  Trial trial = trial_of(first, stretches);
  if (turns && wide) {
    Trial turned = trial_of(first, Stretches::turning(points, true));
    if (is_clear_gain(first, turned, trial)) trial = std::move(turned);
  }
  if (some.size() < observations.size() && !is_clear_gain(first, trial, first_trial(first, plain)))
    return plain_start(observations, own, plain);
  auto layout = std::make_shared<const Layout>(
      points, trial.form.covariance_at(trial.numbers).terms[0].metric);
  Vecchia likelihood(observations, *layout);
  trial = polished(likelihood, trial);
  Trial rival = first_trial(likelihood, plain);
  if (is_clear_gain(likelihood, trial, rival))
    return {std::move(layout), std::move(likelihood), std::move(trial), true, std::move(rival)};
  // A plane's direction is worth a share of the weight. A stretch of the space around a curved
  // surface would only distort it.
  const bool plane = geographic ? points.cols() == 3 && !wide : points.cols() == 2;
  if (plane && has_a_case(likelihood, trial, rival))
    return {own, std::move(likelihood), std::move(rival), false, std::move(trial)};
  return plain_start(observations, own, plain);
}

/// The averages of the labels in bins, if noise lets those be far fewer. The likelihood's terms can
/// then cover all that the labels say.
std::optional<Observations> binned(const Observations& observations,
                                   const std::shared_ptr<const Layout>& layout,
                                   const Trial& trial) {
  if (observations.size() <= policy::kDenseLabels) return {};
  const double lambda = trial.form.nugget_at(trial.numbers) / double(observations.size());
  Digest bins =
      Surroundings(layout, observations, trial.form.covariance_at(trial.numbers), lambda).whole();
  if (3 * bins.points.rows() > observations.size() || bins.points.rows() < policy::kExactTerms / 4)
    return {};
  const Vector shares = bins.noise.cwiseInverse();
  return Observations{.points = std::move(bins.points),
                      .values = std::move(bins.values),
                      .shares = shares / shares.sum(),
                      .regularization = observations.regularization,
                      .known_noise = observations.known_noise};
}

}  // namespace

AmbientSearch search_ambient(const Observations& observations, const FitOptions& options,
                             const std::shared_ptr<const Layout>& layout) {
  std::vector<double> smoothnesses(kAmbientSmoothness.begin(), kAmbientSmoothness.end());
  if (options.smoothness) smoothnesses = {*options.smoothness};
  Parametrization plain{Stretches::none(observations.points), {options.smoothness.value_or(1.5)}};
  if (options.length) plain = {{{Matrix{{1 / *options.length}}}}, plain.smoothness, {}, true};
  if (observations.regularization) {
    plain.nugget = *observations.regularization * double(observations.size());
  }
  const Index axes = observations.points.cols();
  const Start start =
      options.metric == MetricChoice::kLearnt && axes > 1 && axes <= policy::kScaledAxes
          ? learnt_start(observations, layout, plain, options.schema.geographic)
          : plain_start(observations, layout, plain);
  const Vecchia& likelihood = start.likelihood;
  std::vector<Trial> trials = every_smoothness(likelihood, start.trial, smoothnesses);
  if (const std::optional<Observations> bins = binned(observations, start.layout, trials[0])) {
    AmbientSearch found =
        search_ambient(*bins, options, std::make_shared<Layout>(bins->points, Metric()));
    for (TunedCovariance& kernel : found.kernels)
      kernel.nugget *= double(observations.size()) / double(bins->size());
    const Metric& metric = found.layout->metric();
    found.layout = metric.isotropic() ? layout
                   : start.learnt     ? start.layout
                                      : std::make_shared<Layout>(observations.points, metric);
    return found;
  }
  const double chance = policy::chance_difference(likelihood.terms());
  if (!options.smoothness && !options.length) add_sums(likelihood, trials);
  const auto plausible = [&, least = trials[0].cost](const Trial& trial) {
    return !(std::exp((least - trial.cost) / chance) < policy::kLeastWeight / 2);
  };
  std::erase_if(trials, [&](const Trial& trial) {
    return !plausible(trial) && trial.form.smoothness != std::vector{smoothnesses[0]};
  });
  if (start.rival && plausible(*start.rival)) {
    for (const Trial& trial : every_smoothness(likelihood, *start.rival, smoothnesses)) {
      if (plausible(trial) || trial.form.smoothness[0] == smoothnesses[0]) trials.push_back(trial);
    }
  } else if (start.learnt && !options.smoothness) {
    // A direction that holds between near labels need not hold across a gap.
    const Metric round =
        Stretches::of_axes(observations.points, options.schema.geographic).reference;
    trials.push_back(first_trial(likelihood, {{round}, {smoothnesses[0]}, plain.nugget}));
  }
  sort_by_cost(trials);
  if (observations.size() > likelihood.terms())
    retune(observations, *start.layout, likelihood, trials);
  AmbientSearch found{start.layout};
  for (const Trial& trial : trials) found.kernels.push_back(trial.result(likelihood));
  return found;
}

TunedCovariance search_exponential(const Vecchia& likelihood, double radius) {
  return first_trial(likelihood, {{{Matrix{{1 / radius}}}}, {0.5}}).result(likelihood);
}

}  // namespace heatfold
