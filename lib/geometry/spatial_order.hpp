#pragma once

#include <vector>

#include "heatfold/core/types.hpp"

namespace heatfold {

/// The row numbers along a Z-order curve through the three widest coordinates. Ties go by the
/// coordinates, so the sequence of points does not depend on the order of the rows.
std::vector<Node> spatial_order(const MatrixView& points);

}  // namespace heatfold
