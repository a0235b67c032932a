#pragma once

#include <array>
#include <limits>
#include <vector>

#include "heatfold/core/types.hpp"

namespace heatfold {

/// The Matérn smoothnesses that have closed forms. Infinity is the Gaussian kernel.
inline constexpr std::array<double, 4> kAmbientSmoothness = {
    0.5, 1.5, 2.5, std::numeric_limits<double>::infinity()};

/// A Matérn kernel k(s) of the squared straight-line distance s, which ignores the manifold.
/// Its tip is rounded over 1e-4 lengths, so that even the roughest has derivatives everywhere.
class AmbientKernel {
 public:
  /// Throws InputError unless the smoothness is in kAmbientSmoothness and the length positive.
  AmbientKernel(double smoothness, double length);

  double smoothness() const { return smoothness_; }
  double length() const { return length_; }

  /// k, dk/ds or d²k/ds² at each entry, for an `order` of 0, 1 or 2.
  Matrix operator()(const MatrixView& squared_distances, int order = 0) const;
  /// The same for each order from `lowest` to `highest`, which share their exponentials.
  std::vector<Matrix> derivatives(const MatrixView& squared_distances, int lowest,
                                  int highest) const;

 private:
  double smoothness_;
  double length_;
};

/// |x_i − y_j|² at row i, column j. Centre the points first: it expands the square.
Matrix squared_distances(const MatrixView& x, const MatrixView& y);

}  // namespace heatfold
