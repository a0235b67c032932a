#pragma once

#include "heatfold/io/archive.hpp"

namespace heatfold {

/// The similarity from the file's coordinates x to a cloud's own: (x − origin) axes / scale.
struct Frame {
  RowVector origin;
  double scale = 1;
  /// Orthonormal columns that span the cloud, widest first. Empty when the file's axes are kept.
  Matrix axes;

  /// Centres and rescales a sample, and beyond three coordinates turns it to its principal axes.
  static Frame around(const MatrixView& sample);

  Index file_dimension() const { return origin.size(); }
  Index own_dimension() const { return axes.size() == 0 ? origin.size() : axes.cols(); }

  Matrix to_own(const MatrixView& points) const;
  Matrix to_file(const MatrixView& own_points) const;
  /// How far each point lies from the span of the axes, in the file's units.
  Vector distance_from_span(const MatrixView& points) const;

  Archive save() const;
  static Frame load(const Archive& archive);
};

}  // namespace heatfold
