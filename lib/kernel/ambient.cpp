#include "heatfold/kernel/ambient.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "heatfold/core/error.hpp"

namespace heatfold {
namespace {

using RowArray = Eigen::Array<double, 1, Eigen::Dynamic>;

/// The kernel has vanished here, and going on would meet slow subnormal numbers.
constexpr double kLargestExponent = 100;

/// The Matérn kernel is this times exp(−u), at u² = 2νs. So are its derivatives in νs.
RowArray matern_factor(double smoothness, const RowArray& u, int order) {
  if (smoothness == 0.5) {
    if (order == 0) return RowArray::Ones(u.size());
    return order == 1 ? RowArray(-u.inverse()) : RowArray((1 + u) / u.cube());
  }
  if (smoothness == 1.5) {
    if (order == 0) return 1 + u;
    return order == 1 ? RowArray(-RowArray::Ones(u.size())) : RowArray(u.inverse());
  }
  if (order == 0) return 1 + u + u.square() * (1.0 / 3);
  return order == 1 ? RowArray((1 + u) * (-1.0 / 3)) : RowArray::Constant(u.size(), 1.0 / 3);
}

}  // namespace

AmbientKernel::AmbientKernel(double smoothness, double length)
    : smoothness_(smoothness), length_(length) {
  if (std::count(kAmbientSmoothness.begin(), kAmbientSmoothness.end(), smoothness) == 0) {
    throw InputError(fmt::format(
        "smoothness is {}; an ambient kernel's must be 0.5, 1.5, 2.5 or inf", smoothness));
  }
  if (!(length > 0 && std::isfinite(length))) {
    throw InputError(fmt::format("length is {}; it must be finite and above 0", length));
  }
}

Matrix AmbientKernel::operator()(const MatrixView& squared_distances, int order) const {
  return std::move(derivatives(squared_distances, order, order).front());
}

std::vector<Matrix> AmbientKernel::derivatives(const MatrixView& squared_distances, int lowest,
                                               int highest) const {
  constexpr double kSquaredTip = 1e-8;
  const bool gaussian = std::isinf(smoothness_);
  const double unit = 1 / (length_ * length_);
  std::vector<Matrix> result(highest - lowest + 1);
  for (Matrix& one : result) one.resize(squared_distances.rows(), squared_distances.cols());
  RowArray u;
  RowArray decay;
  for (Index row = 0; row < squared_distances.rows(); ++row) {
    const auto s = squared_distances.row(row).array() * unit;
    if (gaussian) {
      u = (0.5 * s).min(kLargestExponent);
    } else {
      u = (2 * smoothness_ * (s + kSquaredTip)).min(kLargestExponent * kLargestExponent).sqrt();
    }
    decay = (-u).exp();
    for (int order = lowest; order <= highest; ++order) {
      auto entries = result[order - lowest].row(row).array();
      entries = std::pow(unit * (gaussian ? -0.5 : smoothness_), order) * decay;
      if (!gaussian) entries *= matern_factor(smoothness_, u, order);
    }
  }
  return result;
}

Matrix squared_distances(const MatrixView& x, const MatrixView& y) {
  Matrix result = x * y.transpose();
  const RowArray y_norms = y.rowwise().squaredNorm().transpose();
  for (Index row = 0; row < result.rows(); ++row) {
    result.row(row) = (y_norms + x.row(row).squaredNorm() - 2 * result.row(row).array()).max(0);
  }
  return result;
}

}  // namespace heatfold
