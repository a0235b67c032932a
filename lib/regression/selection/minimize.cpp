#include "regression/selection/minimize.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "heatfold/core/dense.hpp"
#include "heatfold/core/progress.hpp"

namespace heatfold {
namespace {

/// Newton's step, damped until it is no longer than the radius (Levenberg).
Vector step_within(const Quadratic& model, double radius) {
  constexpr double kLeastDamping = 0.02;
  const auto [values, vectors] = symmetric_eigen(model.curvature);
  const Eigen::ArrayXd slopes = vectors.transpose() * model.gradient;
  for (double damping = kLeastDamping;; damping *= 1.5) {
    const Vector move = -slopes / (values.array().max(0) + damping);
    if (!(move.norm() > radius)) return vectors * move;
  }
}

}  // namespace

Minimum descend(const std::function<double(int)>& cost, int start, int low, int high, int stride) {
  std::map<int, double> known;
  const auto at = [&](int place) {
    if (!known.contains(place)) known[place] = cost(place);
    return known[place];
  };
  int best = std::clamp(start, low, high);
  at(best);
  for (; stride >= 1; stride /= 2) {
    for (const int step : {stride, -stride}) {
      while (best + step >= low && best + step <= high && improves(at(best + step), at(best))) {
        best += step;
      }
    }
  }
  return {best, at(best)};
}

double minimize(const std::function<Quadratic(const Vector& place)>& cost, Vector& place,
                double negligible) {
  constexpr int kMostSteps = 40;
  constexpr double kLongestStep = 2.5;
  Quadratic here = cost(place);
  double radius = kLongestStep;
  for (int step = 0; step < kMostSteps && std::isfinite(here.value + here.curvature.sum());
       ++step) {
    report_progress(double(step) / kMostSteps);
    const Vector move = step_within(here, radius);
    const double promised = -move.dot(here.gradient + here.curvature.lazyProduct(move) / 2);
    if (!(promised > negligible)) break;
    Quadratic next = cost(place + move);
    const double gain = here.value - next.value;
    radius = gain > promised / 4 ? std::min(2 * radius, kLongestStep) : move.norm() / 3;
    if (!(gain > 0)) continue;
    place += move;
    here = std::move(next);
  }
  return here.value;
}

}  // namespace heatfold
