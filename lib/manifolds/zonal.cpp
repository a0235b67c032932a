#include "manifolds/zonal.hpp"

#include <algorithm>

namespace heatfold {

ZonalSeries::ZonalSeries(int dimension, const Vector& coefficients) : dimension_(dimension) {
  double negligible = 1e-18 * coefficients.lpNorm<1>();
  Index count = coefficients.size();
  while (count > 0 && (negligible -= std::abs(coefficients[count - 1])) >= 0) --count;
  coefficients_ = coefficients.head(count);
  rise_ = Vector::NullaryExpr(count + 1, [&](Index k) { return gegenbauer_rise(dimension, k); });
}

// Clenshaw's recurrence, on enough cosines at once to fill the vector units' pipelines.
void ZonalSeries::apply(double* cosines, Index count) const {
  constexpr Index kBatch = 64;
  for (Index begin = 0; begin < count; begin += kBatch) {
    const Index size = std::min(kBatch, count - begin);
    double u[kBatch] = {};
    double sum[kBatch] = {};
    double before[kBatch] = {};
    std::transform(cosines + begin, cosines + begin + size, u,
                   [](double cosine) { return std::clamp(cosine, -1.0, 1.0); });
    for (Index k = coefficients_.size() - 1; k >= 0; --k) {
      const double coefficient = coefficients_[k];
      const double rise = rise_[k];
      const double fall = rise_[k + 1] - 1;
#pragma omp simd
      for (Index i = 0; i < kBatch; ++i) {
        const double next = (coefficient - fall * before[i]) + rise * u[i] * sum[i];
        before[i] = sum[i];
        sum[i] = next;
      }
    }
    std::copy_n(sum, size, cosines + begin);
  }
}

Matrix ZonalSeries::operator()(Matrix cosines) const {
  apply(cosines.data(), cosines.size());
  return cosines;
}

ZonalSeries ZonalSeries::derivative() const {
  const Index count = std::max<Index>(coefficients_.size() - 1, 0);
  return {dimension_ + 2, Vector::NullaryExpr(count, [&](Index k) {
            return coefficients_[k + 1] * double((k + 1) * (k + dimension_)) / dimension_;
          })};
}

}  // namespace heatfold
