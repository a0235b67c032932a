#pragma once

#include <vector>

#include "heatfold/regression/fit.hpp"

namespace heatfold {

/// Up to this many labels, a fit diagonalises their Gram matrix and validates on all of them.
inline constexpr Index kDenseLabels = 2000;

/// A fit's input, checked, and with the copies of a point merged into one label.
struct Problem {
  FitOptions options;  ///< Without the weights, and with the kernel that its parameters select.
  Index rows = 0;
  Index labelled_rows = 0;

  Labels labels;
  std::vector<Node> nodes;  ///< Each label's node, ascending, on a cloud.
  Vector shares;
  RowVector mean;
  Matrix centred;  ///< The targets less their mean.
  RowVector variance;
  RowVector scatter;  ///< The mean square of the rows about their merged labels.

  std::vector<Node> validated;  ///< The labels that are held out, ascending.
  std::vector<Node> tuned;      ///< A sample of the labels on which to choose a dense kernel.

  Index size() const { return labels.size(); }
  Index outputs() const { return centred.cols(); }
  bool many_labels() const { return size() > kDenseLabels; }
};

/// Checks the options, and lets a kernel's parameter select that kernel.
FitOptions resolved(FitOptions options);

/// Throws InputError unless the targets and weights suit so many rows.
void require_targets(Index rows, const MatrixView& targets, const VectorView& weights);

/// Whether a row is labelled and has weight.
bool counts(Index row, const MatrixView& targets, const VectorView& weights);

/// Rows with the same entry in `node_of_row` are copies of one point.
Problem make_problem(const MatrixView& points, const std::vector<Node>& node_of_row,
                     const MatrixView& targets, const FitOptions& options);

/// Numbers the distinct rows, in an order that does not depend on the rows'.
std::vector<Node> distinct_rows(const MatrixView& points);

/// The median, or the upper of two.
double middle_of(Vector values);

/// `count` of the numbers below `size`, or all of them: seeded, and ascending.
std::vector<Node> random_subset(Index size, Index count);

}  // namespace heatfold
