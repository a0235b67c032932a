#pragma once

#include "laplacian/eigensolvers/node_vectors.hpp"

namespace heatfold {

/// The lowest `count` eigenpairs of Su = ℓMu, by whichever solver suits the cloud.
/// There must be more modes than pieces, and no more than nodes with mass.
Modes lowest_modes(const Laplacian& laplacian, Index count);

/// The modes of eigenvalue zero, one for each of the first `count` pieces, as mean-square-1
/// columns.
Matrix piece_indicators(const Laplacian& laplacian, Index count);

/// (S + σM) / (σ × volume), which has no units, with ones for the strays.
SparseMatrix shifted_stiffness(const Laplacian& laplacian, double shift);

/// How many vectors an iteration for `count` modes works with. By Weyl's law they reach eigenvalues
/// a fifth above the last, up to dimension 5; past it, more would cost more than they save.
Index block_size(Index count, int dimension);

}  // namespace heatfold
