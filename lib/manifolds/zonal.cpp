#include "manifolds/zonal.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace heatfold {
namespace {

// With a panel for each term, no wave turns by more than a radian from a panel's middle.
constexpr Index kTableNodes = 14;

}  // namespace

ZonalSeries::ZonalSeries(int dimension, const Vector& coefficients, Index uses)
    : dimension_(dimension), uses_(uses) {
  double negligible = 1e-18 * coefficients.lpNorm<1>();
  Index count = coefficients.size();
  while (count > 0 && (negligible -= std::abs(coefficients[count - 1])) >= 0) --count;
  coefficients_ = coefficients.head(count);
  rise_ = Vector::NullaryExpr(count + 1, [&](Index k) { return gegenbauer_rise(dimension, k); });
  if (count > 192 && uses > 8 * kTableNodes * count) tabulate();
}

void ZonalSeries::tabulate() {
  const Index panels = coefficients_.size();
  const Vector orders = Vector::LinSpaced(kTableNodes, 0, kTableNodes - 1);
  const Vector angles = std::numbers::pi * (orders.array() + 0.5) / kTableNodes;
  const RowVector nodes = (1 + angles.array().cos()) / 2;
  Matrix values(2 * panels, kTableNodes);
  for (Index panel = 0; panel < panels; ++panel) {
    values.row(panel) = 1 - ((double(panel) + nodes.array()) / double(panels)).square();
    values.row(panels + panel) = -values.row(panel);
  }
  sum_terms(values.data(), values.size());
  Matrix transform = (angles * orders.transpose()).array().cos() * (2.0 / kTableNodes);
  transform.col(0) /= 2;
  table_ = values * transform;
}

double ZonalSeries::look_up(double cosine) const {
  const Index panels = table_.rows() / 2;
  const double place = std::sqrt(std::max(0.0, 1 - std::abs(cosine))) * double(panels);
  const Index panel = std::min(Index(place), panels - 1);
  const double* series = &table_(cosine < 0 ? panels + panel : panel, 0);
  const double x = 2 * (place - double(panel)) - 1;
  double sum = 0;
  double before = 0;
  for (Index k = kTableNodes - 1; k > 0; --k) {
    before = std::exchange(sum, (series[k] - before) + 2 * x * sum);
  }
  return series[0] - before + x * sum;
}

void ZonalSeries::apply(double* cosines, Index count) const {
  if (table_.size() == 0) {
    sum_terms(cosines, count);
  } else {
    std::transform(cosines, cosines + count, cosines, [&](double u) { return look_up(u); });
  }
}

// Clenshaw's recurrence, on enough cosines at once to fill the vector units' pipelines.
void ZonalSeries::sum_terms(double* cosines, Index count) const {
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
  return {dimension_ + 2,
          Vector::NullaryExpr(count,
                              [&](Index k) {
                                return coefficients_[k + 1] * double((k + 1) * (k + dimension_)) /
                                       dimension_;
                              }),
          uses_};
}

}  // namespace heatfold
