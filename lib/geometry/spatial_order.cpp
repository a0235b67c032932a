#include "geometry/spatial_order.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "heatfold/core/parallel.hpp"

namespace heatfold {
namespace {

constexpr int kBitsPerAxis = 21;
constexpr int kBucketBits = 12;
constexpr Index kOrderGrain = 1 << 14;

/// Puts two zero bits after each of the low 21 bits.
std::uint64_t spread_bits(std::uint64_t x) {
  x = (x | x << 32) & 0x1f00000000ffff;
  x = (x | x << 16) & 0x1f0000ff0000ff;
  x = (x | x << 8) & 0x100f00f00f00f00f;
  x = (x | x << 4) & 0x10c30c30c30c30c3;
  return (x | x << 2) & 0x1249249249249249;
}

std::pair<RowVector, RowVector> bounding_box(const MatrixView& points) {
  Matrix low(chunk_count(points.rows(), kOrderGrain), points.cols());
  Matrix high(low.rows(), low.cols());
  parallel_for(points.rows(), kOrderGrain, [&](Index begin, Index end) {
    RowVector least = points.row(begin);
    RowVector most = least;
    for (Index i = begin; i < end; ++i) {
      least = least.cwiseMin(points.row(i));
      most = most.cwiseMax(points.row(i));
    }
    low.row(begin / kOrderGrain) = least;
    high.row(begin / kOrderGrain) = most;
  });
  return {low.colwise().minCoeff(), high.colwise().maxCoeff()};
}

std::vector<std::uint64_t> curve_keys(const MatrixView& points) {
  const auto box = bounding_box(points);
  const RowVector span = box.second - box.first;
  std::vector<Index> axes(points.cols());
  std::iota(axes.begin(), axes.end(), 0);
  if (axes.size() > 3) {
    std::stable_sort(axes.begin(), axes.end(), [&](Index a, Index b) { return span[a] > span[b]; });
    axes.resize(3);
  }
  // The odd margin and shift keep the cells' walls off a grid's planes of symmetry, where rounding
  // would decide the side.
  const double width = std::max(span.maxCoeff(), 1e-300) * 1.0137519;
  constexpr double kShift = 0.00619387;
  std::vector<std::uint64_t> keys(points.rows());
  parallel_for(points.rows(), kOrderGrain, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      for (const Index axis : axes) {
        const double place = std::min(0.999, (points(i, axis) - box.first[axis]) / width + kShift);
        keys[i] = keys[i] << 1 | spread_bits(std::uint64_t(place * (1 << kBitsPerAxis)));
      }
    }
  });
  return keys;
}

/// Moves the rows on the low side of a plane to the front, and returns their number: 0 if the
/// rows are few, or all alike.
size_t halve(const MatrixView& points, std::span<Node> rows) {
  constexpr size_t kFewest = 16;
  constexpr size_t kSampled = 12;
  if (rows.size() < kFewest) return 0;
  RowVector low = points.row(rows.back());
  RowVector high = low;
  const auto sampled = [&](size_t i) { return points.row(rows[i * rows.size() / kSampled]); };
  for (size_t i = 0; i < kSampled; ++i) {
    low = low.cwiseMin(sampled(i));
    high = high.cwiseMax(sampled(i));
  }
  const double widest = (high - low).maxCoeff();
  Index axis = 0;
  while (high[axis] - low[axis] < 0.999 * widest) ++axis;
  double plane = 0.00619387 * widest;  // Off a grid's planes of symmetry.
  for (size_t i = 0; i < kSampled; ++i) plane += sampled(i)[axis] / kSampled;
  const auto middle = std::stable_partition(rows.begin(), rows.end(),
                                            [&](Node row) { return points(row, axis) < plane; });
  return size_t(middle - rows.begin()) % rows.size();
}

void halve_throughout(const MatrixView& points, std::span<Node> rows, int depth) {
  const size_t half = depth > 0 ? halve(points, rows) : 0;
  if (half == 0) return;
  halve_throughout(points, rows.first(half), depth - 1);
  halve_throughout(points, rows.subspan(half), depth - 1);
}

}  // namespace

std::vector<Node> spatial_order(const MatrixView& points) {
  std::vector<Node> order(points.rows());
  if (order.size() < 2) return order;
  const std::vector<std::uint64_t> keys = curve_keys(points);

  // Deal the rows into buckets by their leading bits, then sort the buckets side by side.
  constexpr int kShift = 3 * kBitsPerAxis - kBucketBits;
  std::vector<Node> starts((1 << kBucketBits) + 1);
  for (const std::uint64_t key : keys) ++starts[key >> kShift];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (Index i = points.rows(); i-- > 0;) order[--starts[keys[i] >> kShift]] = Node(i);

  using Keyed = std::pair<std::uint64_t, Node>;
  const auto before = [&](const Keyed& a, const Keyed& b) {
    if (a.first != b.first) return a.first < b.first;
    const double* x = points.row(a.second).data();
    const double* y = points.row(b.second).data();
    return std::lexicographical_compare(x, x + points.cols(), y, y + points.cols());
  };
  parallel_for(1 << kBucketBits, order.size() < kOrderGrain ? 1 << kBucketBits : 16,
               [&](Index begin, Index end) {
                 std::vector<Keyed> bucket;
                 for (Index b = begin; b < end; ++b) {
                   bucket.clear();
                   for (Node i = starts[b]; i < starts[b + 1]; ++i) {
                     bucket.emplace_back(keys[order[i]], order[i]);
                   }
                   std::sort(bucket.begin(), bucket.end(), before);
                   for (size_t i = 0; i < bucket.size(); ++i)
                     order[starts[b] + i] = bucket[i].second;
                 }
               });
  return order;
}

Matrix gather_rows(const Matrix& points, const std::vector<Node>& rows) {
  Matrix gathered(rows.size(), points.cols());
  parallel_for(gathered.rows(), 1 + (1 << 16) / points.cols(), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) gathered.row(i) = points.row(rows[i]);
  });
  return gathered;
}

void untangle(const MatrixView& points, std::vector<Node>& order) {
  constexpr int kSharedDepth = 4;
  constexpr int kDeepest = 60;
  std::vector<std::span<Node>> parts(size_t{1} << kSharedDepth);
  parts[0] = order;
  for (Index count = 1; count < Index(parts.size()); count *= 2) {
    parallel_for(count, order.size() < kOrderGrain ? count : 1, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const size_t half = halve(points, parts[i]);
        parts[count + i] = parts[i].subspan(half);
        parts[i] = parts[i].first(half);
      }
    });
  }
  parallel_for(Index(parts.size()), 1,
               [&](Index i, Index /*end*/) { halve_throughout(points, parts[i], kDeepest); });
}

}  // namespace heatfold
