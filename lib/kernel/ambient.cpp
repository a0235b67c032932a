#include "heatfold/kernel/ambient.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "heatfold/core/error.hpp"

namespace heatfold {
namespace {

/// The kernel has vanished here, and going on would meet slow subnormal numbers.
constexpr double kLargestExponent = 100;
constexpr double kSquaredTip = 1e-12;

/// exp(−u) to rounding, or 0 from kLargestExponent on. It is 2ⁿ exp(r) with |r| ≤ ½ ln 2, in plain
/// arithmetic that the compiler can fuse with the loop around it.
inline double decay_of(double u) {
  constexpr double kRounder = 0x1.8p52;  // Added to a number, it leaves the nearest integer's bits.
  constexpr std::array<double, 2> kLn2 = {0x1.62e42fee00000p-1, 0x1.a39ef35793c76p-33};
  const double shifted = kRounder - u * std::numbers::log2e;
  const double n = shifted - kRounder;
  const double r = (-u - n * kLn2[0]) - n * kLn2[1];
  const double r2 = r * r;
  const double r4 = r2 * r2;
  const double low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
  const double middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
  const double high = (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600);
  const double series = 1 + (r + r2 * (low + r4 * (middle + r4 * high)));
  const auto power = std::bit_cast<double>((std::bit_cast<std::uint64_t>(shifted) + 1023) << 52);
  return u < kLargestExponent ? series * power : 0;
}

/// The kernel of smoothness `Halves`/2 and its derivatives in s, up to `Order`. 0 is the Gaussian.
template <int Halves, int Order>
void fill_matern(const Matrix& squared_distances, std::array<Matrix, 3>& result) {
  const double* squares = squared_distances.data();
  const std::array out = {result[0].data(), result[1].data(), result[2].data()};
  const Index count = squared_distances.size();
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    const double free =
        Halves == 0 ? 0.5 * squares[i] : std::sqrt(Halves * (squares[i] + kSquaredTip));
    const double u = free < kLargestExponent ? free : kLargestExponent;
    const double decay = decay_of(u);
    const auto put = [&](double value, double slope, double bend) {
      out[0][i] = value * decay;
      if constexpr (Order > 0) out[1][i] = slope * decay;
      if constexpr (Order > 1) out[2][i] = bend * decay;
    };
    if constexpr (Halves == 0) put(1, -0.5, 0.25);
    if constexpr (Halves == 1) put(1, -0.5 / u, 0.25 * (1 + u) / (u * u * u));
    if constexpr (Halves == 3) put(1 + u, -1.5, 2.25 / u);
    if constexpr (Halves == 5) put(1 + u + u * u * (1.0 / 3), (1 + u) * (-2.5 / 3), 6.25 / 3);
  }
}

template <int Halves>
constexpr std::array kByOrder = {fill_matern<Halves, 0>, fill_matern<Halves, 1>,
                                 fill_matern<Halves, 2>};

}  // namespace

void require_ambient_smoothness(double smoothness) {
  if (std::count(kAmbientSmoothness.begin(), kAmbientSmoothness.end(), smoothness) != 0) return;
  throw InputError(fmt::format("smoothness is {}; an ambient kernel's must be 0.5, 1.5, 2.5 or inf",
                               smoothness));
}

std::array<Matrix, 3> matern_correlation(double smoothness, const Matrix& squared_distances,
                                         int order) {
  std::array<Matrix, 3> result;
  for (int i = 0; i <= order; ++i) result[i].resizeLike(squared_distances);
  const auto& fill = std::isinf(smoothness) ? kByOrder<0>
                     : smoothness == 0.5    ? kByOrder<1>
                     : smoothness == 1.5    ? kByOrder<3>
                                            : kByOrder<5>;
  fill.at(order)(squared_distances, result);
  return result;
}

Matrix squared_distances(const MatrixView& x, const MatrixView& y) {
  constexpr Index kMostSummed = 6;
  if (x.cols() > kMostSummed) {
    Matrix result = x * y.transpose();
    const RowVector y_norms = y.rowwise().squaredNorm().transpose();
    for (Index row = 0; row < result.rows(); ++row) {
      result.row(row) =
          (y_norms.array() + x.row(row).squaredNorm() - 2 * result.row(row).array()).max(0);
    }
    return result;
  }
  const Matrix by_axis = y.transpose();
  Matrix result(x.rows(), y.rows());
  const Index count = y.rows();
  for (Index row = 0; row < x.rows(); ++row) {
    double* squares = result.row(row).data();
    // Two axes take one pass over the row. An odd one out counts as two halves.
    for (Index axis = 0; axis < x.cols(); axis += 2) {
      const Index next = std::min(axis + 1, x.cols() - 1);
      const double share = next == axis ? 0.5 : 1;
      const std::array others = {by_axis.row(axis).data(), by_axis.row(next).data()};
      const std::array own = {x(row, axis), x(row, next)};
#pragma omp simd
      for (Index j = 0; j < count; ++j) {
        const double first = others[0][j] - own[0];
        const double second = others[1][j] - own[1];
        squares[j] = (axis == 0 ? 0 : squares[j]) + share * (first * first + second * second);
      }
    }
  }
  return result;
}

}  // namespace heatfold
