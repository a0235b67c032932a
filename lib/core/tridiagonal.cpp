// Householder's reduction. LAPACK passes over the matrix twice for each reflection; on the few
// hundred rows that a fit tunes on, one pass that does both jobs is several times quicker.

#include <array>
#include <cmath>

#include "heatfold/core/dense.hpp"

namespace heatfold {
namespace {

constexpr int kBand = 8;
using Band = Eigen::Array<double, 1, kBand>;

/// I − vvᵀ, which takes A to A − vwᵀ − wvᵀ. Both are zero beyond the rows that it acts on.
struct Reflection {
  RowVector v;
  RowVector w;
};

/// Applies `last` to the first `size` rows of A, and returns their product with v. Rows go in
/// bands, whose blocks on the diagonal are kept whole.
RowVector reflect_and_multiply(Matrix& a, Index size, const Reflection& last, const RowVector& v) {
  constexpr int kRows = 4;
  RowVector product = RowVector::Zero(v.size());
  const auto band = [](const double* values) { return Eigen::Map<const Band>(values); };
  for (Index first = 0; first < size; first += kRows) {
    const Index diagonal = first / kBand * kBand;
    const Eigen::Array4d own_v = last.v.segment<kRows>(first);
    const Eigen::Array4d own_w = last.w.segment<kRows>(first);
    const Eigen::Array4d factors = v.segment<kRows>(first);
    std::array<Band, kRows> sums;
    sums.fill(Band::Zero());
    for (Index j = 0; j <= diagonal; j += kBand) {
      const Band last_v = band(&last.v[j]);
      const Band last_w = band(&last.w[j]);
      const Band next_v = band(&v[j]);
      Band mirrored = band(&product[j]);
      for (int r = 0; r < kRows; ++r) {
        const Band entries = band(&a(first + r, j)) - own_v[r] * last_w - own_w[r] * last_v;
        a.row(first + r).segment<kBand>(j) = entries;
        sums[r] += entries * next_v;
        mirrored += entries * factors[r];
      }
      if (j < diagonal) product.segment<kBand>(j) = mirrored;
    }
    for (int r = 0; r < kRows; ++r) product[first + r] = sums[r].sum();
  }
  product.tail(product.size() - size).setZero();
  return product;
}

}  // namespace

Tridiagonal tridiagonalize(const MatrixView& a, Matrix b) {
  const Index n = a.rows();
  const Index padded = (n + kBand - 1) / kBand * kBand;
  const double unit = a.diagonal().cwiseAbs().maxCoeff() + 1e-300;
  Matrix work = Matrix::Zero(padded, padded);
  work.topLeftCorner(n, n) = a * (1 / unit);

  Vector diagonal(n);
  Vector beside(n - 1);
  Reflection last{RowVector::Zero(padded), RowVector::Zero(padded)};
  for (Index k = n; k-- > 0;) {
    RowVector v = work.row(k) - last.v[k] * last.w - last.w[k] * last.v;
    diagonal[k] = v[k];
    if (k == 0) break;
    // Turns the row's first k entries into one. Entries whose squares underflow are dropped.
    v.tail(padded - k).setZero();
    const double length = std::copysign(v.norm(), v[k - 1]);
    beside[k - 1] = -length;
    v[k - 1] += length;
    v *= std::abs(length) > 1e-100 ? 1 / std::sqrt(length * v[k - 1]) : 0;

    const RowVector product = reflect_and_multiply(work, k, last, v);
    const RowVector along = v.head(k) * b.topRows(k);
    b.topRows(k) -= v.head(k).transpose().lazyProduct(along);
    last.w = product - product.dot(v) / 2 * v;
    last.v = std::move(v);
  }
  return {unit * diagonal, unit * beside, std::move(b)};
}

}  // namespace heatfold
