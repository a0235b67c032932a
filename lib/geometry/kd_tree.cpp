#include "geometry/kd_tree.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <nanoflann.hpp>
#include <numeric>

namespace heatfold {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

constexpr auto kNearer = [](const Neighbor& a, const Neighbor& b) {
  return a.squared_distance < b.squared_distance ||
         (a.squared_distance == b.squared_distance && a.node < b.node);
};

/// Sorts by counting, for each of a few, how many are nearer: no branches, all vector instructions.
/// Returns false if distances tie, and then changes nothing.
template <int N>
bool sort_by_rank(std::vector<Neighbor>& found) {
  alignas(64) std::array<double, N> keys;
  alignas(64) std::array<std::int64_t, N> ranks{};
  std::array<Neighbor, N> unsorted;
  const auto size = std::int64_t(found.size());
  keys.fill(kUnbounded);
  for (std::int64_t i = 0; i < size; ++i) keys[i] = (unsorted[i] = found[i]).squared_distance;
  for (std::int64_t j = 0; j < size; ++j) {
    const double key = keys[j];
#pragma omp simd
    for (int i = 0; i < N; ++i) ranks[i] += std::int64_t(key < keys[i]);
  }
  std::int64_t total = 0;
  for (std::int64_t i = 0; i < size; ++i) total += ranks[i];
  if (total != size * (size - 1) / 2) return false;
  for (std::int64_t i = 0; i < size; ++i) found[ranks[i]] = unsorted[i];
  return true;
}

/// Deals many into buckets by distance, after which few are out of order. Returns false if the
/// distances crowd into some bucket, and then changes nothing.
bool sort_by_buckets(std::vector<Neighbor>& found) {
  thread_local std::vector<std::uint32_t> starts;
  thread_local std::vector<Neighbor> dealt;
  double farthest = 1e-300;
  for (const Neighbor& near : found) farthest = std::max(farthest, near.squared_distance);
  if (!(farthest < kUnbounded)) return false;
  const double scale = 4 * double(found.size()) / farthest;
  if (!(scale < kUnbounded)) return false;
  const auto bucket = [&](const Neighbor& near) {
    return size_t(std::max(0.0, near.squared_distance * scale));
  };
  starts.assign(4 * found.size() + 1, 0);
  for (const Neighbor& near : found) ++starts[bucket(near)];
  if (*std::max_element(starts.begin(), starts.end()) > 16) return false;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  dealt.resize(found.size());
  for (const Neighbor& near : found) dealt[--starts[bucket(near)]] = near;
  for (size_t i = 0; i < dealt.size(); ++i) {
    size_t place = i;
    for (; place > 0 && kNearer(dealt[i], found[place - 1]); --place)
      found[place] = found[place - 1];
    found[place] = dealt[i];
  }
  return true;
}

/// The rows of a matrix, as nanoflann reads them.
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

/// A result set for nanoflann: gathers the points within a bound, and tightens the bound whenever
/// it holds far more than are wanted.
class Gathered {
 public:
  using DistanceType = double;

  Gathered(Index count, double bound, std::vector<Neighbor>& found)
      : count_(count), bound_(bound), found_(found) {
    found_.clear();
  }

  bool addPoint(double squared_distance, size_t row) {
    found_.push_back({squared_distance, Node(row)});
    if (size() >= (bound_ == kUnbounded ? count_ : 2 * count_ + 8)) {
      keep_nearest(found_, Index(count_));
      // Just beyond, so that a tie is still offered and settled by node.
      bound_ = found_.back().squared_distance * (1 + 1e-14) + 1e-300;
    }
    return true;
  }

  double worstDist() const { return bound_; }
  bool full() const { return size() >= count_; }
  size_t size() const { return found_.size(); }
  bool empty() const { return found_.empty(); }
  void sort() {}

 private:
  size_t count_;
  double bound_;
  std::vector<Neighbor>& found_;
};

/// nanoflann asks for the bound once at each leaf, and once at each branch that it might skip.
struct CountingGathered : Gathered {
  using Gathered::Gathered;
  double worstDist() const {
    ++visits;
    return Gathered::worstDist();
  }
  mutable Index visits = 0;
};

template <int D>
class Tree final : public KdTree {
 public:
  explicit Tree(const Matrix& points)
      : rows_{points.data(), points.rows(), points.cols()},
        tree_(int(points.cols()), rows_, nanoflann::KDTreeSingleIndexAdaptorParams(kLeaf)) {}

  void nearest(const double* query, Index count, std::vector<Neighbor>& found) const override {
    // A bound from the last query spares most of the sorting. If it proves too tight, widen it.
    double bound = kUnbounded;
    if (found.size() > 1) {
      const Index last = std::min(count, Index(found.size()));
      bound = found[last - 1].squared_distance * double(count) / double(last) *
              (1 + 2.2 / std::sqrt(double(last)));
    }
    for (const double widening : {1.0, 2.5, kUnbounded}) {
      Gathered set(count, widening * (bound + 1e-300), found);
      tree_.findNeighbors(set, query, {});
      if (set.full() || widening * bound == kUnbounded) break;
    }
    keep_nearest(found, count);
  }

  Index effort(const double* query, Index count) const override {
    std::vector<Neighbor> found;
    CountingGathered set(count, kUnbounded, found);
    tree_.findNeighbors(set, query, {});
    return set.visits * kLeaf / 4;
  }

 private:
  static constexpr int kLeaf = 24;
  Rows<D> rows_;
  nanoflann::KDTreeSingleIndexAdaptor<SquaredDistance<D>, Rows<D>, D, std::uint32_t> tree_;
};

}  // namespace

std::unique_ptr<const KdTree> KdTree::over(const Matrix& points) {
  if (points.cols() == 3) return std::make_unique<Tree<3>>(points);
  if (points.cols() == 4) return std::make_unique<Tree<4>>(points);
  return std::make_unique<Tree<Eigen::Dynamic>>(points);
}

void keep_nearest(std::vector<Neighbor>& found, Index count) {
  const size_t size = found.size();
  const bool sorted = size <= 16    ? sort_by_rank<16>(found)
                      : size <= 40  ? sort_by_rank<40>(found)
                      : size <= 64  ? sort_by_rank<64>(found)
                      : size <= 104 ? sort_by_rank<104>(found)
                                    : sort_by_buckets(found);
  const auto end = found.begin() + std::min(count, Index(size));
  if (!sorted) {
    std::nth_element(found.begin(), end, found.end(), kNearer);
    std::sort(found.begin(), end, kNearer);
  }
  found.erase(end, found.end());
}

}  // namespace heatfold
