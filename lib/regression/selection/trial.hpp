#pragma once

#include "regression/selection/parametrization.hpp"
#include "regression/selection/vecchia.hpp"

namespace heatfold {

struct TunedCovariance {
  Covariance covariance;
  double nugget;  ///< The noise variance of a label of mean weight, beside the kernel's.
  double amplitude;
  double cost;  ///< −log of the likelihood times the parameters' prior.
};

/// An ambient kernel on the way of a search.
struct Trial {
  Parametrization form;
  Vector numbers;
  double cost = HUGE_VAL;

  Vecchia::Value value(const Vecchia& likelihood, bool slopes) const {
    return likelihood.evaluate(form.covariance_at(numbers), form.nugget_at(numbers), slopes);
  }
  double cost_under(const Vecchia& likelihood) const {
    return value(likelihood, false).cost + form.penalty(numbers).value;
  }
  TunedCovariance result(const Vecchia& likelihood) const {
    return {form.covariance_at(numbers), form.nugget_at(numbers),
            value(likelihood, false).amplitude, cost};
  }
};

/// The likeliest kernel near this one.
Trial polished(const Vecchia& likelihood, Trial trial);
/// The same, after trying lengths that fall by factors of 4 for the terms from `first_term` on,
/// while they are not clearly worse. A start that is too long would take all detail for noise.
Trial scanned(const Vecchia& likelihood, Trial trial, Index first_term);
/// The likeliest kernel of a form, with no start given.
Trial first_trial(const Vecchia& likelihood, const Parametrization& form);

/// From one smoothness, the next rougher one, and the smoother ones while each gains on the last.
/// The likeliest is first.
std::vector<Trial> every_smoothness(const Vecchia& likelihood, const Trial& start,
                                    const std::vector<double>& smoothnesses);

/// Splits each term into a longer and a shorter one. The longer may take its stretch `afresh`.
Trial two_scales(const Vecchia& likelihood, const Trial& single, bool afresh);

/// Whether a kernel with more free numbers gains more than chance would give it.
bool is_clear_gain(const Vecchia& likelihood, const Trial& richer, const Trial& simpler);
void sort_by_cost(std::vector<Trial>& trials);

}  // namespace heatfold
