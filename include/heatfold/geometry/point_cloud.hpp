#pragma once

#include <memory>
#include <vector>

#include "heatfold/geometry/frame.hpp"
#include "heatfold/geometry/neighbors.hpp"

namespace heatfold {

enum class Merging {
  kClumps,  ///< Also points that are far nearer to each other than to the rest.
  kCopies,  ///< Only points that are equal but for rounding.
};

/// Input rows as nodes: centred, rescaled, copies merged, and sorted so that near nodes are near
/// in memory. The nodes do not depend on the order of the rows. Immutable; copies share the data.
class PointCloud {
 public:
  /// Throws InputError for a value that is not finite, or fewer than two distinct points.
  explicit PointCloud(const MatrixView& rows, Merging merging = Merging::kClumps);

  /// Nodes as given, already in the frame's own coordinates: row i is node i.
  PointCloud(Matrix nodes, Frame frame);

  Index rows() const { return Index(node_of_row().size()); }
  Index size() const { return nodes().rows(); }
  Index ambient_dimension() const { return frame().file_dimension(); }

  /// In the frame's own coordinates; frame().to_file() gives the file's.
  const Matrix& nodes() const;
  const Frame& frame() const;
  const std::vector<Node>& node_of_row() const;
  const NeighborIndex& index() const;

  Archive save() const;
  static PointCloud load(const Archive& archive);

 private:
  struct Data;
  explicit PointCloud(std::shared_ptr<const Data> data);
  std::shared_ptr<const Data> data_;
};

}  // namespace heatfold
