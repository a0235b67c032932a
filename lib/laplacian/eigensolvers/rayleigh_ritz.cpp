#include "laplacian/eigensolvers/rayleigh_ritz.hpp"

#include <algorithm>

#include "core/tile.hpp"
#include "geometry/halo.hpp"
#include "heatfold/core/parallel.hpp"
#include "laplacian/eigensolvers/block_operator.hpp"

namespace heatfold {
namespace {

constexpr Index kRitzRun = 2048;
/// So many rows of a panel stay in the nearest cache.
constexpr Index kRitzSlab = 192;

/// Slabs of B, SB or MB, in panels as wide as a tile. The spare row keeps the panels from competing
/// for the same lines of the cache.
using Panels = std::vector<std::array<TileRow, kRitzSlab + 1>>;

/// The lower triangle of a sum of products, stored in the order in which it is worked on.
class LowerSum {
 public:
  explicit LowerSum(Index size)
      : size_(size), rows_(Rows::Zero(size / kTileWidth * (size + kTileWidth) / 2, kTileWidth)) {}

  /// Adds leftᵀ × right over the slabs' first `count` rows. Both already lie as a product's inner
  /// loop wants them, so there is none of the packing that BLAS would do.
  void add_product(const Panels& left, const Panels& right, Index count) {
    Index next = 0;
    for (Index column = 0; column < size_; column += kTileWidth) {
      for (Index row = column; row < size_; row += kTileHeight) {
        Tile tile;
        for (TileRow& sums : tile) sums.setZero();
        add_products(tile, left[row / kTileWidth][0].data() + row % kTileWidth, 1, kTileWidth,
                     right[column / kTileWidth].data(), count);
        for (const TileRow& sums : tile) rows_.row(next++) += sums.cast<double>();
      }
    }
  }

  void add(const LowerSum& other) { rows_ += other.rows_; }

  Matrix matrix() const {
    Matrix lower = Matrix::Zero(size_, size_);
    for (Index column = 0, next = 0; column < size_; column += kTileWidth) {
      const Index height = size_ - column;
      lower.block(column, column, height, kTileWidth) = rows_.middleRows(next, height);
      next += height;
    }
    return lower;
  }

 private:
  using Rows = Eigen::Array<double, Eigen::Dynamic, kTileWidth, Eigen::RowMajor>;

  Index size_;
  Rows rows_;
};

/// Sums BᵀSB and BᵀMB over runs of nodes, from the rows of B on each run and around it.
class Projection {
 public:
  Projection(const Laplacian& laplacian, const NodeVectors& vectors, double unit, double volume)
      : stiffness(vectors.columns()),
        mass(vectors.columns()),
        laplacian_(laplacian),
        vectors_(vectors),
        weight_scale_(1 / (unit * volume)),
        mass_scale_(1 / volume) {}

  void add_run(Node begin, Node end) {
    if (const auto* dense = dynamic_cast<const DenseVectors*>(&vectors_)) {
      return add_rows(begin, end, dense->values(), std::identity());
    }
    const Graph& graph = laplacian_.graph();
    const Halo halo(
        begin, end,
        {graph.targets.data() + graph.offsets[begin], graph.targets.data() + graph.offsets[end]});
    vectors_.rows(halo.nodes(), rows_);
    add_rows(begin, end, rows_, [&](Node node) { return halo.place(node); });
  }

  LowerSum stiffness;
  LowerSum mass;

 private:
  /// A node's row of B is number place(node) of `rows`.
  template <class Place>
  void add_rows(Node begin, Node end, const FloatMatrix& rows, const Place& place) {
    using Lanes = BlockOperator::Lanes;
    constexpr int kPanelsAtOnce = BlockOperator::kLanes / kTileWidth;
    const Graph& graph = laplacian_.graph();
    const Vector& weights = laplacian_.weights();
    const Vector& masses = laplacian_.mass();
    const Index panels = rows.cols() / kTileWidth;
    const auto* x = reinterpret_cast<const TileRow*>(rows.data());
    for (Panels* slab : {&plain_rows_, &stiffness_rows_, &mass_rows_}) slab->resize(panels);
    for (Node first = begin; first < end; first += kRitzSlab) {
      const Index size = std::min<Index>(kRitzSlab, end - first);
      for (Node i = 0; i < size; ++i) {
        edges_.clear();
        for (Index e = graph.offsets[first + i]; e < graph.offsets[first + i + 1]; ++e) {
          edges_.emplace_back(x + place(graph.targets[e]) * panels,
                              float(weights[e] * weight_scale_));
        }
        const auto share = float(masses[first + i] * mass_scale_);
        const TileRow* own = x + place(first + i) * panels;
        for (Index p = 0; p < panels; p += kPanelsAtOnce) {
          const auto lanes = [&](const TileRow* row) { return Lanes::Map(row[p].data()); };
          Lanes sum = Lanes::Zero();
          for (const auto& edge : edges_) sum += edge.second * (lanes(own) - lanes(edge.first));
          for (int q = 0; q < kPanelsAtOnce; ++q) {
            stiffness_rows_[p + q][i] = sum.segment<kTileWidth>(Index{q} * kTileWidth);
            plain_rows_[p + q][i].matrix() = own[p + q];
            mass_rows_[p + q][i] = share * own[p + q];
          }
        }
      }
      stiffness.add_product(plain_rows_, stiffness_rows_, size);
      mass.add_product(plain_rows_, mass_rows_, size);
    }
  }

  const Laplacian& laplacian_;
  const NodeVectors& vectors_;
  double weight_scale_;
  double mass_scale_;

  std::vector<std::pair<const TileRow*, float>> edges_;
  FloatMatrix rows_;
  Panels plain_rows_, stiffness_rows_, mass_rows_;
};

}  // namespace

Eigenpairs rayleigh_ritz(const Laplacian& laplacian, const NodeVectors& vectors) {
  const Index size = laplacian.cloud().size();
  const double unit = weyl_eigenvalue(laplacian, 1);
  const double volume = laplacian.volume();
  const Index grain = chunk_count(size, threads() * (size > 50 * kRitzRun ? 4 : 1));
  std::vector<LowerSum> stiffness(chunk_count(size, grain), LowerSum(0));
  std::vector<LowerSum> mass = stiffness;
  parallel_for(size, grain, [&](Index begin, Index end) {
    Projection projection(laplacian, vectors, unit, volume);
    for (Index first = begin; first < end; first += kRitzRun) {
      projection.add_run(Node(first), Node(std::min(end, first + kRitzRun)));
    }
    stiffness[begin / grain] = std::move(projection.stiffness);
    mass[begin / grain] = std::move(projection.mass);
  });
  for (size_t i = 1; i < mass.size(); ++i) {
    stiffness[0].add(stiffness[i]);
    mass[0].add(mass[i]);
  }
  Eigenpairs pairs = symmetric_eigen(stiffness[0].matrix(), mass[0].matrix());
  pairs.values = pairs.values.cwiseMax(0) * unit;
  return pairs;
}

}  // namespace heatfold
