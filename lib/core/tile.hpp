#pragma once

#include <array>

#include "heatfold/core/types.hpp"

namespace heatfold {

/// Sums of a single-precision matrix product that stay in the vector registers: two registers wide,
/// and as high as takes half of them all.
inline constexpr int kTileWidth = 2 * Eigen::internal::packet_traits<float>::size;
inline constexpr int kTileHeight = kTileWidth == 32 ? 8 : 4;
using TileRow = Eigen::Array<float, 1, kTileWidth>;
using Tile = std::array<TileRow, kTileHeight>;

}  // namespace heatfold
