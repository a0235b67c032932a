// Once the first level is small, the eigenfunction series has no cancellation. At earlier times:
//
// - The circle's kernel θ is a wrapped Gaussian.
// - That of S^(2h+1) is e^(h²t) / (2^h h!) times the h-th derivative of θ in u = cos r. By Jacobi's
//   triple product θ is entire in u with only real zeros, all below −1, so Cauchy's integral over
//   the circle through the saddle point finds the derivative without cancellation.
// - That of an even sphere is an average of the kernel of S^(2m−1) at a quarter of the time.
//
// The factor exp(−r²/4t) is kept apart throughout, so that its size costs no digits.

#include "manifolds/sphere_heat.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <utility>

#include "manifolds/zonal.hpp"

namespace heatfold {
namespace {

using Complex = std::complex<double>;
using std::numbers::pi;

double radians(HalfAngle angle) { return 2 * std::atan2(angle.sine, angle.cosine); }

double log_heat_series(int m, double time, HalfAngle angle) {
  const double u = (angle.cosine - angle.sine) * (angle.cosine + angle.sine);
  double before = 1;
  double zonal = u;
  double even = m;  // C(k + m − 1, k), and its predecessor, both times e^(−tℓ_k)
  double odd = 1;
  double sum = 0;
  double negligible = 0;
  for (Index k = 1;; ++k) {
    const double decay = std::exp(-time * double(2 * k + m - 2));
    even *= decay;
    odd *= decay;
    if (even + odd <= negligible) return std::log1p(sum);
    if (k == 1) negligible = 1e-20 * (even + odd);
    sum += (even + odd) * zonal;
    const double rise = gegenbauer_rise(m, k);
    before = std::exchange(zonal, rise * u * zonal - (rise - 1) * before);
    odd = std::exchange(even, even * double(k + m) / double(k + 1));
  }
}

// The change in r when cos r grows by 2w.
Complex angle_shift(HalfAngle angle, Complex w) {
  if (w == 0.0) return 0;
  const Complex sine = std::sqrt(angle.sine * angle.sine - w);
  const Complex cosine = std::sqrt(angle.cosine * angle.cosine + w);
  return 2.0 * std::asin(-w / (sine * angle.cosine + cosine * angle.sine));
}

// log θ(cos r + 2w) + r²/4t. Three images on each side suffice for t < 1.
Complex log_theta(double time, HalfAngle angle, Complex w) {
  const Complex shift = angle_shift(angle, w);
  const Complex past_antipode = shift - radians({angle.cosine, angle.sine});
  Complex images = 1;
  for (const int image : {-3, -2, -1, 1, 2}) {
    const Complex exponent = -pi * image * (past_antipode + pi * (image + 1)) / time;
    if (exponent.real() > -45) images += std::exp(exponent);
  }
  return std::log(pi / time) / 2 - shift * (shift + 2 * radians(angle)) / (4 * time) +
         std::log(images);
}

// The minimum of a convex function, by golden sections.
template <class Function>
double convex_minimum(const Function& function, double low, double high, double precision) {
  constexpr double kShare = std::numbers::phi - 1;
  double inner = std::lerp(low, high, kShare);
  double least = function(inner);
  while (std::abs(high - low) > precision) {
    const double probe = std::lerp(high, low, kShare);
    if (const double value = function(probe); value < least) {
      high = std::exchange(inner, probe);
      least = value;
    } else {
      low = std::exchange(high, probe);
    }
  }
  return inner;
}

// log K_t + r²/4t on S^(2h+1).
double log_odd_heat(int h, double time, HalfAngle angle) {
  if (h == 0) return log_theta(time, angle, 0).real();
  const auto height = [&](double log_w) {
    return log_theta(time, angle, std::exp(log_w)).real() - h * log_w;
  };
  const double log_w =
      convex_minimum(height, 2 * std::log(time) - 4, 2 * h * time + 4, 0.5 / std::sqrt(h));
  const double top = height(log_w) + h * log_w;
  // The integrand's lower half mirrors the upper. Other powers alias with Poisson's odds at most.
  const int nodes = 16 + int(6 * std::sqrt(h));
  double sum = 0;
  for (int node = 0; node < nodes; ++node) {
    const double phase = pi * (node + 0.5) / nodes;
    const Complex value = log_theta(time, angle, std::polar(std::exp(log_w), phase));
    sum += std::exp(value - Complex(top, h * phase)).real();
  }
  return h * (h * time - std::log(4) - log_w) + top + std::log(sum / nodes);
}

// log K_t + r²/4t on an even sphere: the mean over v in [0, π], with weight sin^(m−2) v, at the
// angle arccos(cos(r/2) cos v). The integrand has one peak, and the midpoint rule stops past it.
double log_even_heat(int m, double time, HalfAngle angle) {
  const double half = radians(angle) / 2;
  const HalfAngle start{std::sin(half / 2), std::cos(half / 2)};
  const double sharpness = (half == 0 ? 1 : half * angle.cosine / angle.sine) / time;
  const double nodes = std::ceil(10 * std::sqrt(sharpness + m) + 30);
  double peak = -std::numeric_limits<double>::infinity();
  double sum = 0;
  for (Index node = 0; double(node) < nodes; ++node) {
    const double v = pi * (double(node) + 0.5) / nodes;
    const double w = -angle.cosine * std::pow(std::sin(v / 2), 2);
    const double shift = angle_shift(start, w).real();
    const HalfAngle moved{std::sqrt(start.sine * start.sine - w), std::cos((half + shift) / 2)};
    const double term = (m - 2) * std::log(std::sin(v)) + log_odd_heat(m - 1, time / 4, moved) -
                        shift * (shift + 2 * half) / time;
    if (term < peak - 40) break;
    sum = term > peak ? 1 + sum * std::exp(peak - term) : sum + std::exp(term - peak);
    peak = std::max(peak, term);
  }
  const double log_mean_weight =
      std::lgamma((m - 1) / 2.0) - std::lgamma(m / 2.0) - std::log(pi) / 2;
  return peak + std::log(sum / nodes) - log_mean_weight;
}

}  // namespace

double log_sphere_heat(int dimension, double time, HalfAngle angle) {
  if (dimension * time >= std::log(dimension + 1)) return log_heat_series(dimension, time, angle);
  const double rest = dimension % 2 == 1 ? log_odd_heat(dimension / 2, time, angle)
                                         : log_even_heat(dimension, time, angle);
  return rest - std::pow(radians(angle), 2) / (4 * time);
}

}  // namespace heatfold
