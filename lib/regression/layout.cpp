#include "regression/layout.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/fixed_size.hpp"
#include "core/parallel_sort.hpp"
#include "geometry/sampling.hpp"
#include "geometry/spatial_order.hpp"
#include "heatfold/core/parallel.hpp"

namespace heatfold {
namespace {

/// What the cut of one cell found.
struct Bisection {
  Node middle;
  Node central;  ///< The label nearest to the centroid.
  double squared_radius;
};

/// Cuts through the centroid, across the direction of the furthest label. `rows` move with `order`.
template <class Size>
Bisection bisect(Matrix& rows, Size axes, std::vector<Node>& order, const Layout::Cell& cell) {
  thread_local std::vector<double> centre;
  thread_local std::vector<double> direction;
  centre.assign(axes, 0);
  direction.resize(axes);
  for (Node i = cell.begin; i < cell.end; ++i) {
    for (Index a = 0; a < axes; ++a) centre[a] += rows(i, a);
  }
  for (double& coordinate : centre) coordinate /= cell.size();

  // Of labels that tie but for rounding, the first stands.
  constexpr double kTie = 1 + 1e-6;
  Node nearest = cell.begin;
  Node furthest = cell.begin;
  double least = HUGE_VAL;
  double most = 0;
  for (Node i = cell.begin; i < cell.end; ++i) {
    double squared = 0;
    for (Index a = 0; a < axes; ++a) squared += std::pow(rows(i, a) - centre[a], 2);
    if (squared * kTie < least) std::tie(least, nearest) = std::pair(squared, i);
    if (squared > most * kTie) std::tie(most, furthest) = std::pair(squared, i);
  }
  Bisection result{cell.begin, order[nearest], most};
  for (Index a = 0; a < axes; ++a) direction[a] = rows(furthest, a) - centre[a];
  for (Node i = cell.begin; i < cell.end; ++i) {
    double along = 0;
    for (Index a = 0; a < axes; ++a) along += (rows(i, a) - centre[a]) * direction[a];
    if (along <= (kTie - 1) * most) continue;
    std::swap_ranges(&rows(i, 0), &rows(i, 0) + axes, &rows(result.middle, 0));
    std::swap(order[i], order[result.middle++]);
  }
  if (result.middle == cell.begin || result.middle == cell.end) {
    result.middle = cell.begin + cell.size() / 2;  // The metric cannot tell these labels apart.
  }
  return result;
}

}  // namespace

PointSet::PointSet(const MatrixView& points, Metric metric)
    : metric_(std::move(metric)),
      origin_(points.colwise().mean()),
      places_(place(points)),
      index_(places_) {}

Matrix PointSet::place(const MatrixView& points) const {
  // Beyond this distance squares overflow, and every kernel has long vanished.
  constexpr double kFurthest = 1e100;
  const Matrix offsets = (points.rowwise() - origin_).cwiseMax(-kFurthest).cwiseMin(kFurthest);
  return metric_.apply(offsets);
}

NeighborTable PointSet::nearest(const MatrixView& places, Index count) const {
  if (places.rows() == 1) return index_.nearest(places, count);
  const std::vector<Node> rows = spatial_order(places);
  const NeighborTable sorted = index_.nearest(Matrix(places(rows, Eigen::all)), count);
  NeighborTable table = NeighborTable::sized(places.rows(), sorted.nodes.cols());
  table.nodes(rows, Eigen::all) = sorted.nodes;
  table.squared_distances(rows, Eigen::all) = sorted.squared_distances;
  return table;
}

double PointSet::spacing(double share) const {
  const Matrix probes = places_(probe_nodes(places_.rows(), 400), Eigen::all);
  const Vector squares = index_.nearest(probes, 2).squared_distances.rightCols<1>();
  return std::sqrt(quantile({squares.begin(), squares.end()}, share));
}

PointSet::Net PointSet::net(Index count) const {
  Net net{{}, std::vector<Node>(places_.rows())};
  std::vector<Index> best_rank(places_.rows(), count);
  std::vector<Neighbor> found;
  // Each pass looks at twice as many points, which spreads the chosen ones.
  for (Index stride = Index(std::bit_floor(std::size_t(count))); stride > 0; stride /= 2) {
    for (Index point = stride / 2; point < places_.rows(); point += stride) {
      if (best_rank[point] < count) continue;
      index_.nearest(&places_(point, 0), count, found);
      for (Index rank = 0; rank < std::ssize(found); ++rank) {
        const Node near = found[rank].node;
        if (rank >= best_rank[near]) continue;
        best_rank[near] = rank;
        net.owner[near] = Node(net.centres.size());
      }
      net.centres.push_back(Node(point));
    }
  }
  return net;
}

Layout::Layout(const MatrixView& points, Metric metric)
    : PointSet(points, std::move(metric)), order_(points.rows()), position_(points.rows()) {
  std::iota(order_.begin(), order_.end(), 0);
  Matrix rows = places();
  cells_.reserve(2 * order_.size());
  cells_.push_back({0, Node(order_.size())});
  // A label's scale is the radius of the largest cell that has a part in which it is central.
  std::vector<double> scale(order_.size(), 0);
  std::vector<double> parent_radius{HUGE_VAL};
  std::vector<Bisection> cuts;
  for (Index first = 0; first < std::ssize(cells_);) {
    const Index count = std::ssize(cells_) - first;
    cuts.resize(count);
    parallel_for(count, chunk_count(count, rows.size() < 20'000 ? 1 : 32), [&](Index b, Index e) {
      for (Index i = b; i < e; ++i)
        cuts[i] = with_size(
            rows.cols(), [&](auto axes) { return bisect(rows, axes, order_, cells_[first + i]); });
    });
    for (const Bisection& cut : cuts) {
      const Cell cell = cells_[first];
      scale[cut.central] = std::max(scale[cut.central], parent_radius[first]);
      cells_[first].central = cut.central;
      if (cell.size() > 1) {
        cells_[first].squared_radius = cut.squared_radius;
        cells_[first].child = Node(cells_.size());
        cells_.insert(cells_.end(), {{cell.begin, cut.middle}, {cut.middle, cell.end}});
        parent_radius.insert(parent_radius.end(), 2, cut.squared_radius);
      }
      ++first;
    }
  }
  for (Node i = 0; i < std::ssize(order_); ++i) position_[order_[i]] = i;
  std::vector<std::pair<double, Node>> ranked(order_.size());
  for (Node i = 0; i < std::ssize(order_); ++i) ranked[i] = {-scale[order_[i]], i};
  parallel_sort(std::span(ranked));
  coarse_to_fine_.reserve(order_.size());
  for (const auto& [key, place] : ranked) coarse_to_fine_.push_back(order_[place]);
}

std::vector<Node> Layout::coarsest(Index count) const {
  std::vector<Node> labels(coarse_to_fine_.begin(),
                           coarse_to_fine_.begin() + std::min(count, places().rows()));
  std::ranges::sort(labels);
  return labels;
}

}  // namespace heatfold
