#include "geometry/product_search.hpp"

#include <algorithm>
#include <limits>

#include "geometry/nearest_first.hpp"
#include "geometry/sampling.hpp"
#include "heatfold/core/parallel.hpp"

namespace heatfold {
namespace {

constexpr Index kCellSize = 512;
constexpr Index kMostCells = 2048;
/// Candidates beyond those wanted, against the rounding of single precision.
constexpr Index kSpare = 4;
constexpr double kCellRecall = 0.98;
constexpr double kRecall = 0.97;
/// A job of fewer multiplications, about a second's worth, is always done exactly.
constexpr double kExactWork = 1e11;

FloatMatrix narrowed(const MatrixView& points) {
  return points.cwiseMax(-1e15).cwiseMin(1e15).cast<float>();
}

/// The nearest of the points offered so far.
struct Candidates {
  std::vector<Neighbor> found;
  float bound = std::numeric_limits<float>::infinity();

  void offer(const float* squared_distances, const std::vector<Node>& nodes, Index count) {
    for (size_t j = 0; j < nodes.size(); ++j) {
      // Nearly all are too far, and a vector minimum passes over sixteen at once.
      while (j + 16 < nodes.size() &&
             Eigen::Map<const Eigen::Array<float, 16, 1>>(squared_distances + j).minCoeff() > bound)
        j += 16;
      if (squared_distances[j] > bound) continue;
      found.push_back({squared_distances[j], nodes[j]});
      if (Index(found.size()) < 2 * count) continue;
      keep_nearest(found, count);
      bound = float(found.back().squared_distance);
    }
  }
};

}  // namespace

ProductSearch::ProductSearch(const Matrix& points) : points_(points) {
  const Index count = std::min(chunk_count(points.rows(), kCellSize), kMostCells);
  centres_ = narrowed(points(probe_nodes(points.rows(), count), Eigen::all));
  const FloatMatrix sample = narrowed(points(probe_nodes(points.rows(), 64 * count), Eigen::all));
  for (int iteration = 0; iteration < 5; ++iteration) {
    const Cells cell = nearest_cells(sample, 1);
    Eigen::VectorXf sizes = Eigen::VectorXf::Ones(count);
    for (Index i = 0; i < sample.rows(); ++i) {
      centres_.row(cell(i, 0)) += sample.row(i);
      ++sizes[cell(i, 0)];
    }
    centres_.array().colwise() /= sizes.array();
  }
  cell_of_node_.resize(points.rows());
  parallel_for(points.rows(), 1024, [&](Index begin, Index end) {
    const Cells cell = nearest_cells(narrowed(points.middleRows(begin, end - begin)), 1);
    std::copy_n(cell.data(), cell.size(), &cell_of_node_[begin]);
  });
  members_.resize(count);
  for (Node node = 0; node < points.rows(); ++node) members_[cell_of_node_[node]].push_back(node);
  offsets_.resize(count);

  parallel_for(count, 1, [&](Index cell, Index /*end*/) {
    offsets_[cell] =
        narrowed(points(members_[cell], Eigen::all).rowwise() - centres_.row(cell).cast<double>());
  });
  exact_ = plan(count, points.cols());
}

ProductSearch::Plan ProductSearch::plan(Index visited, Index axes) const {
  Plan result{visited, axes, std::vector<Eigen::RowVectorXf>(cells())};
  const Index rest = points_.cols() - axes;
  parallel_for(cells(), 1, [&](Index cell, Index /*end*/) {
    const FloatMatrix& offsets = offsets_[cell];
    result.squared_norms[cell] =
        offsets.leftCols(axes).rowwise().squaredNorm() +
        (offsets.rightCols(rest).rowwise() + centres_.row(cell).tail(rest)).rowwise().squaredNorm();
  });
  return result;
}

ProductSearch::Cells ProductSearch::nearest_cells(const FloatMatrix& queries, Index count) const {
  const Eigen::RowVectorXf halves = centres_.rowwise().squaredNorm() / 2;
  Cells result(queries.rows(), count);
  parallel_for(queries.rows(), 1024, [&](Index begin, Index end) {
    const FloatMatrix products = queries.middleRows(begin, end - begin) * centres_.transpose();
    std::vector<std::pair<float, Node>> ranked(cells());
    for (Index i = 0; i < products.rows(); ++i) {
      for (Node cell = 0; cell < cells(); ++cell)
        ranked[cell] = {halves[cell] - products(i, cell), cell};
      std::partial_sort(ranked.begin(), ranked.begin() + count, ranked.end());
      for (Index j = 0; j < count; ++j) result(begin + i, j) = ranked[j].second;
    }
  });
  return result;
}

ProductSearch::Plan ProductSearch::rough_plan(const MatrixView& queries, Index count) const {
  const Matrix probes = queries(probe_nodes(queries.rows(), 256), Eigen::all);
  NeighborTable truth = NeighborTable::sized(probes.rows(), count);
  nearest(probes, false, truth);
  const Cells ranked = nearest_cells(narrowed(probes), cells());
  std::vector<double> ranks;
  for (Index i = 0; i < probes.rows(); ++i) {
    const Node* order = ranked.row(i).data();
    for (const Node node : truth.nodes.row(i)) {
      ranks.push_back(double(std::find(order, order + cells(), cell_of_node_[node]) - order));
    }
  }
  const Index visited = std::min(cells(), Index(quantile(ranks, kCellRecall)) + 2);
  NeighborTable trial = truth;
  for (Index axes = 64; 2 * axes <= points_.cols(); axes += axes / 2) {
    Plan candidate = plan(visited, axes);
    parallel_for(probes.rows(), 128, [&](Index begin, Index end) {
      search(probes.middleRows(begin, end - begin), candidate, begin, trial);
    });
    // A neighbour is a true one if it is no farther than the last of those.
    const Index found =
        ((trial.squared_distances.colwise() - truth.squared_distances.col(count - 1)).array() <= 0)
            .count();
    if (double(found) >= kRecall * double(truth.nodes.size())) return candidate;
  }
  return plan(visited, points_.cols());
}

void ProductSearch::search(const MatrixView& queries, const Plan& plan, Index first_row,
                           NeighborTable& table) const {
  const Index count = table.nodes.cols();
  const Index kept = plan.axes < points_.cols() ? 2 * count : count + kSpare;
  const Cells ranked = nearest_cells(narrowed(queries), plan.visited);
  // A query meets its own cell first, which gives it a tight bound for the others.
  std::vector<std::vector<Node>> visitors(2 * cells());
  for (Node i = 0; i < queries.rows(); ++i) {
    Index met = 0;
    for (Index j = 0; j < plan.visited; ++j) {
      visitors[(j == 0 ? 0 : cells()) + ranked(i, j)].push_back(i);
      met += Index(members_[ranked(i, j)].size());
    }
    for (Node cell = 0; cell < cells() && met < count; ++cell) {
      if ((ranked.row(i).array() != cell).all()) visitors[cells() + cell].push_back(i);
    }
  }
  std::vector<Candidates> candidates(queries.rows());
  FloatMatrix moved;
  FloatMatrix products;
  for (Index turn = 0; turn < 2 * cells(); ++turn) {
    const Index cell = turn % cells();
    const RowVector centre = centres_.row(cell).head(plan.axes).cast<double>();
    for (size_t first = 0; first < visitors[turn].size() && !members_[cell].empty(); first += 256) {
      moved.resize(Index(std::min<size_t>(256, visitors[turn].size() - first)), plan.axes);
      const Node* some = &visitors[turn][first];
      for (Index i = 0; i < moved.rows(); ++i) {
        moved.row(i) = (queries.row(some[i]).head(plan.axes) - centre)
                           .cwiseMax(-1e15)
                           .cwiseMin(1e15)
                           .cast<float>();
      }
      products.noalias() = moved * offsets_[cell].leftCols(plan.axes).transpose();
      for (Index i = 0; i < moved.rows(); ++i) {
        products.row(i) =
            (plan.squared_norms[cell] - 2 * products.row(i)).array() + moved.row(i).squaredNorm();
        candidates[some[i]].offer(products.row(i).data(), members_[cell], kept);
      }
    }
  }
  for (Index i = 0; i < queries.rows(); ++i) {
    std::vector<Neighbor>& found = candidates[i].found;
    keep_nearest(found, kept);
    for (Neighbor& near : found)
      near.squared_distance = (points_.row(near.node) - queries.row(i)).squaredNorm();
    keep_nearest(found, count);
    table.set_row(first_row + i, found);
  }
}

void ProductSearch::nearest(const MatrixView& queries, bool roughly, NeighborTable& table) const {
  const bool large = double(queries.size()) * double(points_.rows()) > kExactWork;
  const Plan rough = roughly && large ? rough_plan(queries, table.nodes.cols()) : Plan{};
  // Large runs give each cell enough visitors for an efficient product.
  const Index grain = std::clamp<Index>(chunk_count(queries.rows(), 2), 32, large ? 4096 : 512);
  parallel_for(queries.rows(), grain, [&](Index begin, Index end) {
    search(queries.middleRows(begin, end - begin), roughly && large ? rough : exact_, begin, table);
  });
}

}  // namespace heatfold
