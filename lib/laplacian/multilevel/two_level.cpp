#include "laplacian/multilevel/two_level.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/sampling.hpp"
#include "heatfold/core/error.hpp"
#include "heatfold/core/parallel.hpp"
#include "heatfold/laplacian/sparse_cholesky.hpp"
#include "laplacian/eigensolvers/block_operator.hpp"
#include "laplacian/eigensolvers/chebyshev.hpp"
#include "laplacian/eigensolvers/dispersion.hpp"
#include "laplacian/eigensolvers/rayleigh_ritz.hpp"
#include "laplacian/eigensolvers/shift_invert.hpp"
#include "laplacian/eigensolvers/solvers.hpp"
#include "laplacian/multilevel/coarse_laplacian.hpp"
#include "laplacian/multilevel/lifted_vectors.hpp"

namespace heatfold {
namespace {

/// Landmarks for each mode, by dimension: about ten to the shortest wavelength, six in a solid.
constexpr double kLandmarksPerMode[] = {12, 40, 70};
/// Mean relative differences of eigenvalues: between the levels, and between two polishing rounds.
constexpr double kLevelsAgree = 4e-3;
constexpr double kPolished = 6e-3;
constexpr double kHopeless = 0.25;
constexpr int kMostPolishes = 6;
/// The most numbers in a block that is polished. Past it, more landmarks are the cheaper cure.
constexpr double kLargestBlock = 3e8;

Eigen::ArrayXd changes(const Vector& from, const Vector& to, Index first, Index count) {
  return (from.segment(first, count - first).array() / to.segment(first, count - first).array() - 1)
      .abs();
}

/// Inverse iteration on the full graph, until the eigenvalues stop falling.
std::optional<Modes> polish(const Laplacian& laplacian, const Modes& start, Index count) {
  const BlockOperator op(laplacian);
  FloatMatrix block = start.vectors->all_rows(laplacian.cloud().size());
  Vector eigenvalues = start.eigenvalues;
  for (int round = 0; round < kMostPolishes; ++round) {
    const double shift = eigenvalues[count - 1];
    op.relax(block, eigenvalues, shift, op.relaxation_steps(shift));
    const DenseVectors relaxed(std::move(block));
    const Eigenpairs pairs = rayleigh_ritz(laplacian, relaxed);
    const double change = changes(eigenvalues, pairs.values, laplacian.components(), count).mean();
    eigenvalues = pairs.values;
    if (change < kPolished)
      return Modes{eigenvalues, relaxed.times(pairs.vectors), "two-level, polished"};
    block = tall_product(relaxed.values(), pairs.vectors);
  }
  return {};
}

std::optional<Modes> modes_from_landmarks(const Laplacian& laplacian, Index count, Index wanted) {
  const Landmarks landmarks = spread_landmarks(laplacian, wanted);
  // A solid's further spare modes only help the iteration on the landmarks.
  const Index columns = block_size(count, 2);
  if (Index(landmarks.nodes.size()) < 4 * columns) return {};
  const std::optional<Laplacian> coarse = coarse_laplacian(laplacian, landmarks);
  if (!coarse) return {};
  std::optional<Modes> rough = chebyshev_modes(*coarse, count, 1e-2, 2000);
  if (!rough) rough = inverse_chebyshev_modes(*coarse, count);
  if (!rough) rough = shift_invert_modes(*coarse, columns);

  FloatMatrix values = rough->vectors->all_rows(coarse->cloud().size());
  values.conservativeResize(Eigen::NoChange, columns);
  const auto lifted = LiftedVectors::fit(laplacian, landmarks, *coarse, std::move(values));
  const Eigenpairs pairs = rayleigh_ritz(laplacian, *lifted);
  Modes modes{pairs.values, lifted->times(pairs.vectors), "two-level"};

  // The two levels are independent discretisations. Where they agree, both are right.
  const Eigen::ArrayXd differences = changes(
      undispersed(*coarse, *rough), undispersed(laplacian, modes), laplacian.components(), count);
  // On a curve one corner can spoil the lowest modes alone, and polishing costs more than a factor.
  if (laplacian.dimension() == 1) {
    return (differences < kLevelsAgree).all() ? std::optional(modes) : std::nullopt;
  }
  const double disagreement = differences.mean();
  if (disagreement < kLevelsAgree) return modes;
  if (!(disagreement < kHopeless) || double(laplacian.cloud().size() * columns) > kLargestBlock)
    return {};
  return polish(laplacian, modes, count);
}

/// The mean squared length of the edges, each weighed by the energy that it holds of a slope.
double squared_edge_length(const Laplacian& laplacian) {
  const Graph& graph = laplacian.graph();
  const Matrix& nodes = laplacian.cloud().nodes();
  double energy = 0;
  double moment = 0;
  for (const Node node : probe_nodes(graph.size(), 1024)) {
    for (Index e = graph.offsets[node]; e < graph.offsets[node + 1]; ++e) {
      const double squared = (nodes.row(graph.targets[e]) - nodes.row(node)).squaredNorm();
      energy += std::abs(laplacian.weights()[e]) * squared;
      moment += std::abs(laplacian.weights()[e]) * squared * squared;
    }
  }
  return moment / energy * std::pow(laplacian.cloud().frame().scale, 2);
}

/// A mesh may have slits and flaps too fine for landmarks, which both levels then miss alike. A
/// step of exact inverse iteration shows them: beside one it moves the modes by about their own
/// size, and many together lower the eigenvalues.
bool resolves_mesh(const Laplacian& laplacian, const Modes& modes, Index count) {
  constexpr Index kMixtures = 16;
  constexpr double kLargestMove = 0.4;
  constexpr double kLargestFall = 1e-3;
  const double shift = weyl_eigenvalue(laplacian, 1) / 10;
  // Each mixture of a few modes has mean square 1. Beside it stands (1 + L/σ) times itself.
  Matrix mixing = Matrix::Zero(modes.eigenvalues.size(), 2 * kMixtures);
  const double share = 1 / std::sqrt(double(chunk_count(count, kMixtures)));
  for (Index k = 0; k < count; ++k) {
    mixing(k, k % kMixtures) = share;
    mixing(k, kMixtures + k % kMixtures) = share * (1 + modes.eigenvalues[k] / shift);
  }
  const FloatMatrix rows = modes.vectors->times(mixing)->all_rows(laplacian.cloud().size());
  const Matrix sides = (laplacian.mass() / laplacian.volume()).asDiagonal() *
                       rows.rightCols(kMixtures).cast<double>();
  const Matrix mixtures = rows.leftCols(kMixtures).cast<double>();
  const Matrix moves = SparseCholesky(shifted_stiffness(laplacian, shift)).solve(sides) - mixtures;
  return moves.cwiseAbs().maxCoeff() < kLargestMove &&
         moves.cwiseProduct(sides).sum() < kLargestFall * mixtures.cwiseProduct(sides).sum();
}

}  // namespace

std::optional<Modes> two_level_modes(const Laplacian& laplacian, Index count) {
  if (!is_tessellation(laplacian.weighting())) return {};
  const auto size = double(laplacian.cloud().size());
  // A larger cloud deserves more accuracy, and can afford it.
  double wanted = kLandmarksPerMode[laplacian.dimension() - 1] * double(std::max<Index>(count, 60));
  wanted *= std::cbrt(std::max(1.0, size / (25 * wanted)));
  // Landmarks closer together than the edges are long, as between scan lines, coarsen nothing.
  const double most = laplacian.volume() /
                      std::pow(squared_edge_length(laplacian) / 2, laplacian.dimension() / 2.0);
  for (; wanted < std::min(size / 2.4, most); wanted *= 4) {
    try {
      const std::optional<Modes> modes = modes_from_landmarks(laplacian, count, Index(wanted));
      if (!modes) continue;
      const bool from_points = laplacian.weighting() == Weighting::kVoronoi;
      return from_points || resolves_mesh(laplacian, *modes, count) ? modes : std::nullopt;
    } catch (const NumericalError&) {
      // The lifted vectors were dependent: the landmarks do not resolve the shape.
    }
  }
  return {};
}

}  // namespace heatfold
