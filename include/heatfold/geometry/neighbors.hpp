#pragma once

#include <memory>
#include <span>
#include <vector>

#include "heatfold/core/types.hpp"

namespace heatfold {

struct Neighbor {
  double squared_distance;
  Node node;
};

/// The same number of neighbours for each of many points, nearest first.
struct NeighborTable {
  Eigen::Matrix<Node, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> nodes;
  Matrix squared_distances;

  static NeighborTable sized(Index points, Index count);
  void set_row(Index row, const std::vector<Neighbor>& found);
};

enum class Recall {
  kAll,
  kMost,  ///< A large job in many dimensions may miss about 3 % of the neighbours, for speed.
};

/// Nearest neighbours among finite, distinct points, which must outlive the index. A point that
/// is indexed is its own first neighbour. Threads may share it. It is quickest if points and
/// queries are in spatial order, as the nodes of a PointCloud are.
class NeighborIndex {
 public:
  explicit NeighborIndex(const Matrix& points);
  ~NeighborIndex();

  /// Replaces `found` with the `count` nearest points, or all if they are fewer, nearest first.
  /// It is quickest when `found` still holds the answer to a query nearby.
  void nearest(const double* query, Index count, std::vector<Neighbor>& found) const;

  /// The same for every row, on all threads; far quicker than single queries in many dimensions.
  NeighborTable nearest(const MatrixView& queries, Index count, Recall recall = Recall::kAll) const;

  /// Replaces `found` with the points within a radius, in no order. Gives up, and returns false,
  /// once they are more than `most`.
  bool within(const double* query, double radius, Index most, std::vector<Neighbor>& found) const;

  /// Replaces `found` with the given nodes and their distances, rounded as in a search.
  void measure(const double* query, std::span<const Node> nodes,
               std::vector<Neighbor>& found) const;

  const Matrix& points() const { return points_; }

 private:
  class Search;
  const Matrix& points_;
  std::unique_ptr<const Search> search_;
};

}  // namespace heatfold
