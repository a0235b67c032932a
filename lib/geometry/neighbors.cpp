#include "heatfold/geometry/neighbors.hpp"

#include <algorithm>
#include <limits>
#include <nanoflann.hpp>
#include <variant>

#include "heatfold/core/parallel.hpp"

namespace heatfold {
namespace {

/// Consecutive rows of a matrix, as nanoflann reads them.
template <int D>
struct Rows {
  const double* data;
  Index count;
  Index columns;

  Index width() const { return D > 0 ? D : columns; }
  size_t kdtree_get_point_count() const { return count; }
  double kdtree_get_pt(size_t row, size_t axis) const { return data[row * width() + axis]; }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

/// The squared distance, with vector instructions.
template <int D>
struct SquaredDistance {
  using ElementType = double;
  using DistanceType = double;
  using Point = Eigen::Map<const Eigen::Matrix<double, D, 1>>;

  explicit SquaredDistance(const Rows<D>& source) : rows(source) {}
  double evalMetric(const double* query, size_t row, size_t /*size*/) const {
    return (Point(query, rows.width()) - Point(rows.data + row * rows.width(), rows.width()))
        .squaredNorm();
  }
  double accum_dist(double a, double b, size_t /*axis*/) const { return (a - b) * (a - b); }

  const Rows<D>& rows;
};

/// Keeps the nearest `count` of the points offered to it: a result set for nanoflann.
class NearestSet {
 public:
  using DistanceType = double;

  NearestSet(Index count, std::vector<Neighbor>& found) : count_(count), found_(found) {
    found_.clear();
  }

  bool addPoint(double squared_distance, size_t row) {
    if (squared_distance >= worst_) return true;
    const Neighbor added{squared_distance, Node(first_row + row)};
    if (count_ > kMaxKeptSorted) {
      found_.push_back(added);
      if (found_.size() == count_ + count_ / 2) trim();
      return true;
    }
    if (found_.size() < count_) found_.push_back(added);
    Neighbor* place = &found_.back();
    for (; place != found_.data() && place[-1].squared_distance > squared_distance; --place) {
      *place = place[-1];
    }
    *place = added;
    if (full()) worst_ = found_.back().squared_distance;
    return true;
  }

  void finish() {
    if (count_ <= kMaxKeptSorted) return;
    if (full()) trim();
    std::sort(found_.begin(), found_.end(), kNearer);
  }

  double worstDist() const { return worst_; }
  bool full() const { return found_.size() >= count_; }
  size_t size() const { return found_.size(); }
  bool empty() const { return found_.empty(); }
  void sort() {}

  Index first_row = 0;

 private:
  static constexpr size_t kMaxKeptSorted = 96;
  static constexpr auto kNearer = [](const Neighbor& a, const Neighbor& b) {
    return a.squared_distance < b.squared_distance;
  };

  void trim() {
    std::nth_element(found_.begin(), found_.begin() + Index(count_) - 1, found_.end(), kNearer);
    found_.resize(count_);
    worst_ = found_.back().squared_distance;
  }

  size_t count_;
  std::vector<Neighbor>& found_;
  double worst_ = std::numeric_limits<double>::infinity();
};

template <int D>
class Tree {
 public:
  explicit Tree(const Matrix& points)
      : rows_{points.data(), points.rows(), points.cols()},
        tree_(int(points.cols()), rows_, nanoflann::KDTreeSingleIndexAdaptorParams(24)) {}

  void search(const double* query, NearestSet& set) const { tree_.findNeighbors(set, query, {}); }

 private:
  Rows<D> rows_;
  nanoflann::KDTreeSingleIndexAdaptor<SquaredDistance<D>, Rows<D>, D, std::uint32_t> tree_;
};

}  // namespace

class NeighborIndex::Search {
 public:
  explicit Search(const Matrix& points) {
    if (points.cols() == 3) {
      in_three_ = std::make_unique<Tree<3>>(points);
    } else {
      in_any_ = std::make_unique<Tree<Eigen::Dynamic>>(points);
    }
  }
  void search(const double* query, NearestSet& set) const {
    in_three_ ? in_three_->search(query, set) : in_any_->search(query, set);
  }

 private:
  std::unique_ptr<Tree<3>> in_three_;
  std::unique_ptr<Tree<Eigen::Dynamic>> in_any_;
};

NeighborIndex::NeighborIndex(const Matrix& points)
    : points_(points), search_(std::make_unique<Search>(points)) {}

NeighborIndex::~NeighborIndex() = default;

void NeighborIndex::nearest(const double* query, Index count, std::vector<Neighbor>& found) const {
  NearestSet set(count, found);
  if (count < 1) return;
  search_->search(query, set);
  set.finish();
}

NeighborTable NeighborIndex::nearest(const MatrixView& queries, Index count) const {
  count = std::min(count, points_.rows());
  NeighborTable table;
  table.nodes.resize(queries.rows(), count);
  table.squared_distances.resize(queries.rows(), count);
  parallel_for(queries.rows(), 32, [&](Index begin, Index end) {
    std::vector<Neighbor> found;
    for (Index i = begin; i < end; ++i) {
      nearest(queries.row(i).data(), count, found);
      found.resize(count, {std::numeric_limits<double>::infinity(), 0});
      for (Index j = 0; j < count; ++j) {
        table.nodes(i, j) = found[j].node;
        table.squared_distances(i, j) = found[j].squared_distance;
      }
    }
  });
  return table;
}

}  // namespace heatfold
