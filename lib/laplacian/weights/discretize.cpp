#include "laplacian/weights/discretize.hpp"

#include <fmt/format.h>

#include "geometry/cleaning/denoise.hpp"
#include "geometry/dimension/layers.hpp"
#include "geometry/disjoint_sets.hpp"
#include "geometry/sampling.hpp"
#include "heatfold/core/error.hpp"
#include "heatfold/core/progress.hpp"
#include "laplacian/weights/curve_gaps.hpp"
#include "laplacian/weights/delaunay_weights.hpp"
#include "laplacian/weights/gaussian.hpp"
#include "laplacian/weights/voronoi.hpp"

namespace heatfold {
namespace {

/// Neighbouring cells of a manifold agree on their common face. Below this, there is none.
constexpr double kLeastAgreement = 0.6;
/// A reading that wider neighbourhoods contradict must agree better: to be named, and to be taken.
constexpr double kPlausibleAgreement = 0.75;
constexpr double kGoodAgreement = 0.85;
constexpr double kFullAgreement = 0.97;
/// Creases and corners leave a smaller share of the cells inconsistent.
constexpr double kWidespread = 0.01;
/// Four parallel pieces are layers of one manifold. Nested ones are each closed, and so complete by
/// themselves: it takes ten. Between the two, either reading may be the right one. The counts are
/// lower by a margin for pieces of unequal size.
constexpr double kFewLayers = 3.2;
constexpr double kManyLayers = 9.5;

WeightedGraph cell_weights(const PointCloud& cloud, const LocalShape& shape) {
  const Stage stage("building cells");
  const Matrix& nodes = cloud.nodes();
  if (shape.anisotropic) {
    // Its one scale for holes cuts off the sparse parts of a cloud whose density varies much.
    const auto most_lost = Index(kWidespread * double(cloud.size()));
    if (auto exact = delaunay_weights(nodes, shape.dimension, most_lost)) return std::move(*exact);
  }
  // A tentative reading holds only among a few neighbours. Among uneven lines the widest gap is
  // several times the usual one.
  const Index usual = shape.tentative ? 64 : shape.anisotropic && shape.dimension == 2 ? 1024 : 256;
  const Index widest = std::max(usual, 4 * shape.neighbors);
  return voronoi_weights(nodes, shape.dimension, widest, [&] { return neighbors_in_space(cloud); });
}

/// Where many cells disagree, and wider neighbourhoods are flat there, that part of the cloud has
/// more noise than the rest. It is smoothed, and the cells are built again.
Discretization with_cells(const PointCloud& cloud, const LocalShape& shape) {
  Discretization result{shape, Weighting::kVoronoi, {}, denoised(cloud, shape)};
  const PointCloud places = result.denoised.value_or(cloud);
  result.weighted = cell_weights(places, shape);
  const std::vector<Node>& suspects = result.weighted.inconsistent;
  if (shape.tentative || cloud.nodes().cols() == shape.dimension ||
      double(suspects.size()) <= kWidespread * double(cloud.size()))
    return result;
  const std::optional<LocalShape> noise = local_noise(cloud, shape.dimension, suspects);
  if (!noise || noise->neighbors <= shape.neighbors) return result;
  PointCloud smooth = denoised_around(places, *noise, suspects);
  WeightedGraph again = cell_weights(smooth, shape);
  // A thin rim looks like noise too, but smoothing does not cure it.
  if (10 * again.inconsistent.size() > suspects.size()) return result;
  return {shape, Weighting::kVoronoi, std::move(again), std::move(smooth)};
}

Discretization with_neighbors(const PointCloud& cloud, const LocalShape& shape,
                              std::optional<Index> neighbors) {
  const Stage stage("finding neighbours");
  const Index enough = shape.neighbors == 0 ? 15 : 10 * shape.dimension + 10;
  const Index count = neighbors.value_or(std::min(enough, std::max<Index>(4, cloud.size() / 4)));
  return {shape, Weighting::kGaussian, gaussian_weights(cloud, shape, count)};
}

/// The readings to try, of which a given dimension leaves one.
std::vector<LocalShape> readings_of(const PointCloud& cloud, std::optional<int> dimension) {
  std::vector<LocalShape> readings = local_shapes(cloud);
  if (!dimension) return readings;
  const auto found = std::ranges::find(readings, *dimension, &LocalShape::dimension);
  LocalShape shape = found != readings.end() ? *found : readings.back();
  if (shape.dimension != *dimension) {
    // Points that seem to have fewer dimensions lie on curves or sheets of the manifold.
    shape = {*dimension, shape.neighbors, false, *dimension > shape.dimension};
  }
  return {shape};
}

/// The pieces of a graph, and their effective number: that of equal pieces, with crumbs left out.
struct Pieces {
  std::vector<Node> of_node;
  double count;
};

/// With `core`, only edges between nodes that have no doubtful neighbour count. A few wrong cells
/// then join nothing.
Pieces pieces_of(const WeightedGraph& weighted, bool core) {
  const Graph& graph = weighted.graph;
  std::vector<bool> left_out(graph.size());
  for (const Node node : core ? weighted.doubtful : std::vector<Node>()) {
    left_out[node] = true;
    for (const Node other : graph.neighbors(node)) left_out[other] = true;
  }
  DisjointSets sets(graph.size());
  sets.join_all([&](Node node, const auto& join) {
    for (const Node other : graph.neighbors(node)) {
      if (!left_out[node] && !left_out[other]) join(other);
    }
  });
  const std::vector<Node> sizes = sets.sizes();
  const Node crumb = std::ranges::max(sizes) / 30;
  double sum = 0;
  double squares = 0;
  for (const Node size : sizes) {
    if (size <= crumb) continue;
    sum += size;
    squares += double(size) * size;
  }
  return {sets.labels(), sum * sum / squares};
}

/// Close lines of a bundle, such as boreholes, pair up into ribbons. Those face every way and hang
/// together at random, so the lines are asked, each node by itself.
std::optional<Layers> bundle_of_ribbons(const PointCloud& places, const Discretization& cells) {
  // A ribbon is a few lines wide, so many of its cells are open. Those of a ribbed tube are not.
  if (cells.shape.dimension != 2 || 10 * Index(cells.weighted.doubtful.size()) < places.size())
    return {};
  const LocalShape lines{.dimension = 1, .neighbors = 3, .noisy = false, .anisotropic = true};
  const std::optional<Layers> layers =
      find_layers(places, lines, probe_nodes(places.size(), places.size()));
  return layers && layers->dimension == 3 ? layers : std::nullopt;
}

/// Follows a reading up to the manifold that its pieces are layers of, if they are.
Discretization across_layers(const PointCloud& cloud, Discretization cells) {
  const LocalShape& shape = cells.shape;
  if (!cells.weighted.in_pieces || shape.dimension == std::min<Index>(3, cloud.nodes().cols()))
    return cells;
  const PointCloud places = cells.denoised.value_or(cloud);
  const Pieces pieces = pieces_of(cells.weighted, false);
  std::optional<Layers> layers;
  if (pieces.count >= kFewLayers) layers = find_layers(places, shape, pieces.of_node);
  if (!layers) layers = bundle_of_ribbons(places, cells);
  if (!layers) return cells;
  const bool doubtful = pieces.count < kManyLayers;
  if (doubtful && layers->nested) {
    cells.rival_dimension = layers->dimension;
    return cells;
  }
  // Between remote layers no neighbourhood is round, so only a triangulation could join them.
  if (layers->remote && !has_triangulation(cloud.nodes(), layers->dimension)) return cells;
  // Noise can only be averaged over several layers.
  const Index neighbors = (shape.noisy ? 6 : 2) * std::max<Index>(layers->neighbors, 8);
  Discretization whole = with_cells(cloud, {layers->dimension, neighbors, shape.noisy, true});
  if (whole.weighted.agreement < kLeastAgreement) return cells;
  if (doubtful) whole.rival_dimension = shape.dimension;
  return across_layers(cloud, std::move(whole));
}

/// Whether cells bear out a reading that only the nearest few neighbours support. A folded surface
/// holds together in a piece or two, while the rows or planes of a stretched grid fall apart. The
/// better wider neighbourhoods fill space, the better the cells must agree.
bool holds_together(const Discretization& cells) {
  constexpr double kOneOrTwo = 2.5;
  const WeightedGraph& weighted = cells.weighted;
  const double core = pieces_of(weighted, true).count;
  if (cells.shape.dimension == 1) {
    // Any one doubtful cell cuts the core of a curve, so a few of them are allowed for.
    return weighted.agreement > kFullAgreement && core < kManyLayers &&
           pieces_of(weighted, false).count < kOneOrTwo;
  }
  return weighted.agreement > (cells.shape.thickness < 0.6 ? kGoodAgreement : kFullAgreement) &&
         core < kOneOrTwo;
}

/// The cells of the first reading that they bear out.
std::optional<Discretization> checked_cells(const PointCloud& cloud,
                                            const std::vector<LocalShape>& readings,
                                            const LaplacianOptions& options) {
  const LocalShape& settled = readings.back();
  std::optional<int> rival;
  if (readings.size() > 1) {
    const int dimension = readings.front().dimension;
    Discretization cells = with_cells(cloud, readings.front());
    if (holds_together(cells)) {
      cells.rival_dimension = settled.dimension;
      return cells;
    }
    if (cells.weighted.agreement > kPlausibleAgreement) {
      rival = dimension;
      cells = across_layers(cloud, std::move(cells));
      if (cells.rival_dimension == settled.dimension || cells.shape.dimension >= settled.dimension)
        return cells;
    }
  }
  if (settled.dimension > 3 || (settled.neighbors == 0 && !options.weighting)) return {};
  Discretization cells = with_cells(cloud, settled);
  cells.rival_dimension = rival;
  if (!options.dimension) cells = across_layers(cloud, std::move(cells));
  if (cells.weighted.graph.targets.empty() ||
      (!options.weighting && cells.weighted.agreement < kLeastAgreement))
    return {};
  return cells;
}

}  // namespace

Discretization discretize(const PointCloud& cloud, const LaplacianOptions& options) {
  const std::vector<LocalShape> readings = readings_of(cloud, options.dimension);
  const LocalShape& settled = readings.back();
  const bool forced = options.weighting == Weighting::kVoronoi;
  if (forced && settled.dimension > 3) {
    throw InputError(
        fmt::format("Voronoi weights need dimension 1 to 3, not {}", settled.dimension));
  }
  if (forced || (!options.weighting && !options.neighbors && cloud.size() >= kFewestForCells)) {
    if (std::optional<Discretization> cells = checked_cells(cloud, readings, options)) {
      if (cells->shape.dimension == 1)
        join_touching_pieces(cloud, cells->denoised.value_or(cloud).nodes(), cells->weighted);
      return std::move(*cells);
    }
  }
  return with_neighbors(cloud, settled, options.neighbors);
}

}  // namespace heatfold
