#include "laplacian/eigensolvers/solvers.hpp"

#include <algorithm>
#include <cmath>

#include "laplacian/eigensolvers/block_operator.hpp"
#include "laplacian/eigensolvers/chebyshev.hpp"
#include "laplacian/eigensolvers/shift_invert.hpp"
#include "laplacian/multilevel/two_level.hpp"

namespace heatfold {

/// Lanczos orthogonalises one vector at a time, which past this costs more than the solves.
constexpr Index kMostForLanczos = 40;

Index block_size(Index count, int dimension) {
  const double ratio = std::pow(1.2, std::clamp(dimension, 2, 5) / 2.0);
  return BlockOperator::padded(Index(ratio * double(count)) + 6);
}

Matrix piece_indicators(const Laplacian& laplacian, Index count) {
  const std::vector<Node>& piece = laplacian.piece_of_node();
  Matrix indicators = Matrix::Zero(Index(piece.size()), count);
  for (Index i = 0; i < indicators.rows(); ++i) {
    if (piece[i] != kStray && piece[i] < count) indicators(i, piece[i]) = 1;
  }
  const RowVector shares = laplacian.mass().transpose() * indicators / laplacian.volume();
  indicators.array().rowwise() /= shares.array().sqrt();
  return indicators;
}

SparseMatrix shifted_stiffness(const Laplacian& laplacian, double shift) {
  const double volume = laplacian.volume();
  SparseMatrix matrix = laplacian.stiffness() / (shift * volume);
  for (Index i = 0; i < matrix.rows(); ++i) {
    matrix.coeffRef(i, i) += laplacian.mass()[i] > 0 ? laplacian.mass()[i] / volume : 1;
  }
  return matrix;
}

Modes lowest_modes(const Laplacian& laplacian, Index count) {
  if (auto modes = two_level_modes(laplacian, count)) return *modes;
  // A factor stays sparse on curves and surfaces. Beyond them it fills in, and far more products
  // with S are worth making to avoid it.
  const bool fills_in = laplacian.dimension() > 2;
  const int most_sweeps =
      500 + (fills_in ? int(std::min<Index>(laplacian.cloud().size() / 4, 100'000)) : 0);
  if (auto modes = chebyshev_modes(laplacian, count, 3e-4, most_sweeps)) return *modes;
  if (count > kMostForLanczos) {
    if (auto modes = inverse_chebyshev_modes(laplacian, count)) return *modes;
  }
  return shift_invert_modes(laplacian, count);
}

}  // namespace heatfold
