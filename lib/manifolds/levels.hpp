#pragma once

#include "heatfold/manifolds/manifold.hpp"

namespace heatfold {

struct LevelTable {
  Vector eigenvalues;  ///< At radius 1.
  Vector multiplicities;
};

/// The first `count` levels, or as many as the limits and the range of a double allow.
LevelTable list_levels(const Manifold& manifold, Index count);

}  // namespace heatfold
