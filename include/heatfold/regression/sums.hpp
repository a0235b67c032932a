#pragma once

#include <memory>

#include "heatfold/regression/fit.hpp"

namespace heatfold {

/// All that a fit on a fixed eigenbasis needs to know of its labels, in modes² numbers. Sums of
/// batches merge, in any order, into the sums of their union. They do not hold the basis.
class LabelSums {
 public:
  /// No labels yet.
  LabelSums() = default;

  /// Of one batch, over all the basis's modes. Rows of NaN targets are skipped, and a batch may
  /// have no label. `weights` are one for each row, or empty.
  LabelSums(const Eigenbasis& basis, const MatrixView& points, const MatrixView& targets,
            const VectorView& weights = Vector());

  /// Throws InputError if the two differ in basis or in number of targets.
  LabelSums& operator+=(const LabelSums& other);

  Index labels() const { return labels_; }

  Archive save() const;
  static LabelSums load(const Archive& archive);

 private:
  friend Model fit(std::shared_ptr<const Eigenbasis> basis, const LabelSums& sums,
                   const FitOptions& options);

  Index labels_ = 0;
  double weight_ = 0;
  Vector eigenvalues_;  ///< Tell one basis from another.
  RowVector mean_;      ///< Of the row (functions, targets).
  Matrix scatter_;      ///< Of that row about its mean, so that an offset costs no digits.
};

/// Fits the heat or Matérn kernel of `basis`, choosing what `options` leave open. The validation
/// error is the generalised cross-validation estimate.
Model fit(std::shared_ptr<const Eigenbasis> basis, const LabelSums& sums,
          const FitOptions& options = {});

}  // namespace heatfold
