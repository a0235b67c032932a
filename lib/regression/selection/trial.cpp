#include "regression/selection/trial.hpp"

#include <algorithm>
#include <cmath>

#include "regression/selection/minimize.hpp"

namespace heatfold {
namespace {

void shorten(Trial& trial, Index first_term, double log_factor) {
  for (Index t = first_term; t < std::ssize(trial.form.smoothness); ++t) {
    trial.numbers[trial.form.scale(t)] += log_factor;
  }
}

}  // namespace

// The likelihood gives its derivatives in the kernel's entries. Those are cheap, so their own
// derivatives are taken by differences.
Trial polished(const Vecchia& likelihood, Trial trial) {
  const Parametrization& form = trial.form;
  trial.cost = minimize(
      [&](const Vector& numbers) {
        constexpr double kStep = 1e-4;
        const Vecchia::Value value = Trial{form, numbers}.value(likelihood, true);
        const auto entries = [&](const Vector& at) {
          return Vecchia::flatten(form.covariance_at(at), form.nugget_at(at));
        };
        Matrix jacobian(numbers.size(), value.slopes.size());
        for (Index i = 0; i < numbers.size(); ++i) {
          const Vector step = kStep * Vector::Unit(numbers.size(), i);
          jacobian.row(i) = (entries(numbers + step) - entries(numbers - step)) / (2 * kStep);
        }
        Quadratic sum = form.penalty(numbers);
        sum.value += value.cost;
        sum.gradient += jacobian * value.slopes;
        sum.curvature += Matrix(jacobian * value.information) * jacobian.transpose();
        return sum;
      },
      trial.numbers, policy::negligible_gain(likelihood.terms()));
  return trial;
}

Trial scanned(const Vecchia& likelihood, Trial trial, Index first_term) {
  constexpr int kMostLengths = 7;
  Trial best = trial;
  best.cost = HUGE_VAL;
  for (int step = 0, worse = 0; step < kMostLengths && worse < 2; ++step) {
    trial.cost = trial.cost_under(likelihood);
    worse = improves(trial.cost, best.cost) ? 0 : worse + 1;
    if (worse == 0) best = trial;
    shorten(trial, first_term, std::log(4.0));
  }
  return polished(likelihood, best);
}

Trial first_trial(const Vecchia& likelihood, const Parametrization& form) {
  Trial trial{form, Vector::Zero(form.size())};
  trial.numbers[Parametrization::kNugget] = std::log(0.03);
  return scanned(likelihood, trial, 0);
}

bool is_clear_gain(const Vecchia& likelihood, const Trial& richer, const Trial& simpler) {
  // The costs already charge a unit for each number, which is enough for one or two on few labels.
  // More of them can fit the quirks of one draw.
  constexpr double kLeastGain = 4;
  const double least = richer.form.size() - simpler.form.size() > 2 ? kLeastGain : 0;
  const double margin = policy::chance_difference(likelihood.terms()) - 2;
  return simpler.cost - richer.cost > std::max(margin, least);
}

void sort_by_cost(std::vector<Trial>& trials) {
  std::stable_sort(trials.begin(), trials.end(),
                   [](const Trial& a, const Trial& b) { return a.cost < b.cost; });
}

std::vector<Trial> every_smoothness(const Vecchia& likelihood, const Trial& start,
                                    const std::vector<double>& smoothnesses) {
  std::vector<Trial> trials{start};
  const Index own = std::find(smoothnesses.begin(), smoothnesses.end(), start.form.smoothness[0]) -
                    smoothnesses.begin();
  const auto add = [&](Trial from, Index rank) {
    // A smoother kernel says the same with a shorter length.
    shorten(from, 0, rank > own ? 0.3 : -1);
    std::ranges::fill(from.form.smoothness, smoothnesses[rank]);
    trials.push_back(polished(likelihood, std::move(from)));
    return trials.back();
  };
  double before = own > 0 ? add(start, own - 1).cost : HUGE_VAL;
  Trial last = start;
  const double chance = policy::chance_difference(likelihood.terms());
  for (Index rank = own + 1; rank < std::ssize(smoothnesses) && last.cost < before + chance;
       ++rank) {
    before = last.cost;
    last = add(last, rank);
  }
  sort_by_cost(trials);
  return trials;
}

Trial two_scales(const Vecchia& likelihood, const Trial& single, bool afresh) {
  Trial trial = single;
  Parametrization& form = trial.form;
  const Index terms = std::ssize(form.smoothness);
  form.smoothness.resize(2 * terms, std::clamp(single.form.smoothness[0], 1.5, 2.5));
  const Index count = form.share(terms) - form.share(0);
  trial.numbers.conservativeResize(form.size());
  trial.numbers.tail(count) = single.numbers.tail(count);
  for (Index t = 0; t < terms; ++t) {
    trial.numbers[form.scale(t)] -= 1;
    trial.numbers[form.scale(terms + t)] += 0.5;
    trial.numbers[form.share(terms + t)] -= 2;
    if (afresh) trial.numbers(form.stretch(t)).setZero();
  }
  return scanned(likelihood, trial, terms);
}

}  // namespace heatfold
