#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "core/fixed_size.hpp"
#include "laplacian/cholesky/elimination.hpp"

namespace heatfold {

/// Up to eight columns of a front, stored row after row from the first one's diagonal down, with
/// the diagonal inverted. A solve reads each row of the right sides once for the whole group.
struct ColumnGroup {
  const Node* rows;
  Node height;
  Node width;

  Index entries() const { return Index(height) * width; }

  /// Calls `work` with the width as a constant.
  template <class Work>
  void unrolled(const Work& work) const {
    with_size_among<1, 2, 4>(width, FixedSize<8>(), work);
  }
};

template <class Work>
void each_group(const DomainPattern& pattern, const Front& front, const Work& work) {
  for (Node done = 0; done < front.width;) {
    const auto width = Node(std::bit_floor(unsigned(std::min(8, front.width - done))));
    work(ColumnGroup{pattern.rows_of(front).data() + done, front.height - done, width});
    done += width;
  }
}

template <int G, class Row>
void substitute_forward(const ColumnGroup& group, const double* values, Row* x) {
  Row* own = x + group.rows[0];
  // Unit right sides leave most of this pass zero.
  if (std::all_of(own, own + G, [](const Row& row) { return row.abs().maxCoeff() == 0; })) return;
  std::array<Row, G> known;
  for (int c = 0; c < G; ++c) {
    for (int k = 0; k < c; ++k) own[c] -= values[c * G + k] * known[k];
    known[c] = own[c] *= values[c * G + c];
  }
  for (Index i = G; i < group.height; ++i) {
    Row row = x[group.rows[i]];
    for (int c = 0; c < G; ++c) row -= values[i * G + c] * known[c];
    x[group.rows[i]] = row;
  }
}

template <int G, class Row>
void substitute_backward(const ColumnGroup& group, const double* values, Row* x) {
  Row* own = x + group.rows[0];
  std::array<Row, G> sums;
  std::copy_n(own, G, sums.begin());
  for (Index i = group.height; i-- > G;) {
    const Row& row = x[group.rows[i]];
    for (int c = 0; c < G; ++c) sums[c] -= values[i * G + c] * row;
  }
  for (int c = G; c-- > 0;) {
    own[c] = sums[c] * values[c * G + c];
    for (int k = 0; k < c; ++k) sums[k] -= values[c * G + k] * own[c];
  }
}

}  // namespace heatfold
