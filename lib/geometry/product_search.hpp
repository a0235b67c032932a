#pragma once

#include "heatfold/geometry/neighbors.hpp"

namespace heatfold {

/// Nearest neighbours through matrix products, for clouds of so many dimensions that a k-d tree
/// would look at most points anyway.
///
/// The points are split into cells around k-means centres, and single-precision products with a
/// cell give candidates, whose distances are then computed exactly.
class ProductSearch {
 public:
  explicit ProductSearch(const Matrix& points);

  /// With `roughly`, a large job visits only the cells nearest to each query, and picks candidates
  /// by the leading coordinates: as few of both as find 97 % of a sample's true neighbours.
  void nearest(const MatrixView& queries, bool roughly, NeighborTable& table) const;

 private:
  using Cells = Eigen::Matrix<Node, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  struct Plan {
    Index visited;
    /// The coordinates that enter the products. Of the others only the norms count.
    Index axes;
    std::vector<Eigen::RowVectorXf> squared_norms;
  };

  Index cells() const { return centres_.rows(); }
  /// For each query, the `count` cells with the nearest centres, nearest first.
  Cells nearest_cells(const FloatMatrix& queries, Index count) const;
  Plan plan(Index visited, Index axes) const;
  Plan rough_plan(const MatrixView& queries, Index count) const;
  void search(const MatrixView& queries, const Plan& plan, Index first_row,
              NeighborTable& table) const;

  const Matrix& points_;
  FloatMatrix centres_;
  std::vector<Node> cell_of_node_;
  /// Cell c holds the nodes members_[c]. Their offsets from its centre, which are small and so keep
  /// their digits, are the rows of offsets_[c].
  std::vector<std::vector<Node>> members_;
  std::vector<FloatMatrix> offsets_;
  Plan exact_;
};

}  // namespace heatfold
