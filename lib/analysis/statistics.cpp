#include "analysis/statistics.hpp"

#include <cmath>

namespace heatfold {
namespace {

/// The 97.5 % point of Student's t. Fisher's expansion has three digits from three degrees up.
double student_quantile(Index degrees) {
  if (degrees <= 2) return degrees == 1 ? 12.706 : 4.303;
  const double u = 1 / double(degrees);
  return 1.959964 + u * (2.372271 + u * (2.822499 + u * (2.555850 + u * 1.589534)));
}

}  // namespace

double margin_of_mean(const VectorView& values) {
  const Index count = values.size();
  if (count < 2) return std::nan("");
  const double variance = (values.array() - values.mean()).square().sum() / double(count - 1);
  return student_quantile(count - 1) * std::sqrt(variance / double(count));
}

Vector slope_weights(const VectorView& x) {
  if (x.minCoeff() == x.maxCoeff()) return Vector::Constant(x.size(), std::nan(""));
  const Vector centred = x.array() - x.mean();
  return centred / centred.squaredNorm();
}

}  // namespace heatfold
