#pragma once

#include <vector>

#include "heatfold/core/types.hpp"

namespace heatfold {

/// The row numbers along a Z-order curve through the three widest coordinates. Ties go by the
/// coordinates, so the sequence of points does not depend on the order of the rows.
std::vector<Node> spatial_order(const MatrixView& points);

/// Improves that order for points that span more than three axes, of which sheets overlap in any
/// three: it halves them again and again across their widest axis. Copies stay side by side.
void untangle(const MatrixView& points, std::vector<Node>& order);

/// The given rows, copied on all threads.
Matrix gather_rows(const Matrix& points, const std::vector<Node>& rows);

}  // namespace heatfold
