#include "regression/prior/covariance.hpp"

#include <cmath>

#include "heatfold/core/parallel.hpp"
#include "heatfold/core/random.hpp"
#include "heatfold/kernel/ambient.hpp"
#include "regression/archive/lists.hpp"

namespace heatfold {

Matrix Covariance::operator()(const MatrixView& x, const MatrixView& y) const {
  Matrix sum;
  for (const MaternTerm& term : terms) {
    const Matrix squares = squared_distances(term.metric.apply(x), term.metric.apply(y));
    Matrix part = std::move(matern_correlation(term.smoothness, squares, 0)[0]);
    if (terms.size() == 1) return part;
    if (sum.size() == 0) sum.setZero(x.rows(), y.rows());
    sum += term.share * part;
  }
  return sum;
}

// A Matérn frequency is a normal vector times √(ν/u), where u has the gamma distribution of shape
// ν.
Covariance::Waves::Waves(const Covariance& covariance, Index coordinates, double spacing)
    : frequencies_(Matrix::Zero(kCount, coordinates)),
      phases_(RowVector::Zero(kCount)),
      amplitudes_(RowVector::Zero(kCount)) {
  Random random(1);
  const Index each = kCount / std::ssize(covariance.terms);
  const double highest = std::log(12.0);
  const double lowest = std::min(2 * std::log(spacing / 8 + 1e-9), -4.0);
  for (Index first = 0; const MaternTerm& term : covariance.terms) {
    const bool gaussian = std::isinf(term.smoothness);
    auto weights = amplitudes_.segment(first, each);
    for (Index i = 0; i < each; ++i) {
      const double u = std::exp(lowest + (highest - lowest) * (double(i) + 0.5) / double(each));
      const Matrix normal = Matrix::NullaryExpr(1, coordinates, [&] { return random.normal(); });
      frequencies_.row(first + i) =
          term.metric.pull_back(normal) * (gaussian ? 1 : std::sqrt(term.smoothness / u));
      phases_[first + i] = 2 * std::numbers::pi * random.uniform();
      weights[i] = gaussian ? 1 : std::pow(u, term.smoothness) * std::exp(-u);
    }
    weights = (2 * term.share / weights.sum() * weights).cwiseSqrt();
    first += each;
  }
}

Matrix Covariance::Waves::operator()(const MatrixView& points) const {
  Matrix waves = points * frequencies_.transpose();
  parallel_for(waves.rows(), 64, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      waves.row(i) = (waves.row(i) + phases_).array().cos() * amplitudes_.array();
  });
  return waves;
}

Matrix Covariance::Waves::noise(const std::vector<Node>& numbers) {
  Matrix signs(numbers.size(), kCount);
  const double size = 1 / std::sqrt(double(kCount));
  for (Index i = 0; i < signs.rows(); ++i) {
    std::mt19937_64 engine(numbers[i]);
    std::uint64_t bits = 0;
    for (Index j = 0; j < kCount; ++j, bits >>= 1) {
      if (j % 64 == 0) bits = engine();
      signs(i, j) = (bits & 1) != 0 ? size : -size;
    }
  }
  return signs;
}

Archive Covariance::save() const {
  return save_list(terms, [](const MaternTerm& term) {
    Archive archive;
    archive.put("share", term.share);
    archive.put("smoothness", term.smoothness);
    archive.put("metric", term.metric.map);
    return archive;
  });
}

Covariance Covariance::load(const Archive& archive, Index coordinates) {
  Covariance covariance;
  for (const Archive* term : list_of(archive)) {
    covariance.terms.push_back({term->get<double>("share"), term->get<double>("smoothness"),
                                Metric::load(*term, coordinates)});
    require_ambient_smoothness(covariance.terms.back().smoothness);
  }
  Archive::require(!covariance.terms.empty() && covariance.terms.size() <= 4, "covariance");
  return covariance;
}

}  // namespace heatfold
