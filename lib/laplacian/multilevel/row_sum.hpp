#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "heatfold/core/types.hpp"

namespace heatfold {

/// A weighted sum of a matrix's rows. One object serves for many sums.
class RowSum {
 public:
  /// Allows `merge` for a matrix of so many rows.
  void reserve(Index rows) { merged_.resize(std::max<size_t>(merged_.size(), rows)); }

  /// Adds consecutive rows.
  void add(Node first, std::span<const float> shares) {
    Term* term = room_for(shares.size());
    for (const float share : shares) *term++ = {first++, share};
    count_ += shares.size();
  }

  /// Adds rows that may come again. Each is then read only once.
  void merge(std::span<const Node> rows, const float* shares) {
    Term* term = room_for(rows.size());
    for (const Node row : rows) {
      *term = {row, 0};
      term += int(std::bit_cast<std::uint32_t>(merged_[row]) == 0);
      merged_[row] += *shares++;
    }
    count_ = term - terms_.data();
    has_merged_ = true;
  }

  /// Writes the sum, and starts a new one.
  void finish(const FloatMatrix& matrix, float* out) {
    const std::span terms(terms_.data(), std::exchange(count_, 0));
    if (std::exchange(has_merged_, false)) {
      for (Term& term : terms) term.share += std::exchange(merged_[term.row], 0);
    }
    matrix.cols() >= 64   ? sum<64>(terms, matrix, out)
    : matrix.cols() >= 16 ? sum<16>(terms, matrix, out)
                          : sum<1>(terms, matrix, out);
  }

 private:
  struct Term {
    Node row;
    float share;
  };

  Term* room_for(size_t more) {
    if (terms_.size() < count_ + more) terms_.resize(count_ + more);
    return terms_.data() + count_;
  }

  /// W columns at a time stay in registers. The last W overlap those before them.
  template <int W>
  static void sum(std::span<const Term> terms, const FloatMatrix& matrix, float* out) {
    using Lanes = Eigen::Array<float, W, 1>;
    for (Index done = 0; done < matrix.cols(); done += W) {
      const Index first = std::min(done, matrix.cols() - W);
      Lanes total = Lanes::Zero();
      for (const Term& term : terms) total += term.share * Lanes::Map(&matrix(term.row, first));
      Lanes::Map(out + first) = total;
    }
  }

  std::vector<Term> terms_;
  size_t count_ = 0;
  /// The merged share of each row, which is zero between sums.
  std::vector<float> merged_;
  bool has_merged_ = false;
};

}  // namespace heatfold
