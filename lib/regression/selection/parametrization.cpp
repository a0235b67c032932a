#include "regression/selection/parametrization.hpp"

#include <cmath>

#include "regression/policy.hpp"

namespace heatfold {

Covariance Parametrization::covariance_at(const Vector& numbers) const {
  Covariance covariance;
  double total = 0;
  for (Index t = 0; t < std::ssize(smoothness); ++t) {
    const Matrix map =
        stretches.at(numbers(stretch(t))).map * (fixed_length ? 1 : std::exp(numbers[scale(t)]));
    covariance.terms.push_back({std::exp(numbers[share(t)]), smoothness[t], {map}});
    total += covariance.terms.back().share;
  }
  for (MaternTerm& term : covariance.terms) term.share /= total;
  return covariance;
}

double Parametrization::nugget_at(const Vector& numbers) const {
  return nugget.value_or(policy::kLeastNugget + std::exp(numbers[kNugget]));
}

Quadratic Parametrization::penalty(const Vector& numbers) const {
  Quadratic sum{0, Vector::Zero(size()), Matrix::Zero(size(), size())};
  // Wide normal priors keep few labels from choosing a length or a noise that is absurd.
  const auto add_normal = [&](Index i, double mean, double deviation) {
    sum.curvature(i, i) = 1 / (deviation * deviation);
    sum.gradient[i] = sum.curvature(i, i) * (numbers[i] - mean);
    sum.value += sum.gradient[i] * (numbers[i] - mean) / 2;
  };
  if (!nugget) add_normal(kNugget, std::log(0.01), 4);
  for (Index t = 0; t < std::ssize(smoothness); ++t) {
    add_normal(scale(t), 0.5, 2);
    // Beyond hundreds of the data's radius, a kernel would be all tip and rounding.
    constexpr double kLongest = 6;
    const double wall = std::exp(-2 * (numbers[scale(t)] + kLongest));
    sum.value += wall;
    sum.gradient[scale(t)] -= 2 * wall;
    sum.curvature(scale(t), scale(t)) += 4 * wall;
    // Student's prior is firm near the reference, and yields to strong evidence. Each free number
    // also costs the unit that fitting it gains by chance (Akaike).
    constexpr double kUsualSquare = 0.25;
    const auto free = double(stretches.size());
    const double square = numbers(stretch(t)).squaredNorm();
    const double precision = (free + 1) / (kUsualSquare + square);
    sum.value += free + (free + 1) / 2 * std::log1p(square / kUsualSquare);
    sum.gradient(stretch(t)) = precision * numbers(stretch(t));
    sum.curvature.diagonal()(stretch(t)).setConstant(precision);
  }
  return sum;
}

}  // namespace heatfold
