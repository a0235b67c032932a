#pragma once

#include <vector>

#include "heatfold/geometry/neighbors.hpp"
#include "regression/metric.hpp"

namespace heatfold {

/// Points in a metric, with a search for their neighbours.
class PointSet {
 public:
  PointSet(const MatrixView& points, Metric metric);

  const Metric& metric() const { return metric_; }
  /// The points as the metric sees them, about their centre.
  const Matrix& places() const { return places_; }
  Matrix place(const MatrixView& points) const;
  /// The nearest points to each place. It is quicker than the index alone on unordered places.
  NeighborTable nearest(const MatrixView& places, Index count) const;
  /// The distance within which this share of the points have a neighbour.
  double spacing(double share = 0.5) const;
  /// Some of the points, such that every point is among the `count` nearest to one of them.
  struct Net {
    std::vector<Node> centres;
    std::vector<Node> owner;  ///< For each point, the number of the centre that ranks it highest.
  };
  Net net(Index count) const;

 private:
  Metric metric_;
  RowVector origin_;
  Matrix places_;
  NeighborIndex index_;
};

/// Labels at every scale: a binary tree of cells, each cut in two across its longest reach. It
/// does not depend on the axes, the origin or the unit.
class Layout : public PointSet {
 public:
  struct Cell {
    Node begin;  ///< Its labels are these places of order().
    Node end;
    Node child = 0;             ///< The first of two, which come after it. Zero for a single label.
    Node central = 0;           ///< The label nearest to its centroid.
    double squared_radius = 0;  ///< To its furthest label.

    Node size() const { return end - begin; }
  };

  Layout(const MatrixView& points, Metric metric);

  const std::vector<Cell>& cells() const { return cells_; }
  const std::vector<Node>& order() const { return order_; }
  /// Each label's place in order().
  const std::vector<Node>& position() const { return position_; }
  /// The labels in such an order that the first so many are always spread evenly.
  const std::vector<Node>& coarse_to_fine() const { return coarse_to_fine_; }

  /// Up to so many of the first of those, ascending.
  std::vector<Node> coarsest(Index count) const;

  /// The largest cells that pass a test, in order(). Single labels always pass.
  template <class Test>
  std::vector<Node> cut(const Test& passes) const {
    std::vector<Node> found;
    for (std::vector<Node> open{0}; !open.empty();) {
      const Node cell = open.back();
      open.pop_back();
      if (cells_[cell].child == 0 || passes(cell)) {
        found.push_back(cell);
      } else {
        open.insert(open.end(), {cells_[cell].child + 1, cells_[cell].child});
      }
    }
    return found;
  }

 private:
  std::vector<Cell> cells_;
  std::vector<Node> order_;
  std::vector<Node> position_;
  std::vector<Node> coarse_to_fine_;
};

}  // namespace heatfold
