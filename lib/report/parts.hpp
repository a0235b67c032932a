#pragma once

#include <string>
#include <vector>

#include "heatfold/kernel/spectrum.hpp"
#include "heatfold/report/results.hpp"

namespace heatfold {

/// Gradients are computed at so many points of a view; the page picks its arrows among them.
inline constexpr Index kArrowPoints = 3'000;

/// To three significant digits; a dash for NaN.
std::string figure_text(double value);
/// With commas between thousands.
std::string count_text(Index count);

std::vector<double> listed(const VectorView& values);

/// Up to `most` of the rows 0 to count − 1, in a seeded random order.
std::vector<Node> random_rows(Index count, Index most = kReportPoints);

/// Eigenvalue against mode number, beside Weyl's law.
Chart eigenvalue_chart(const Spectrum& spectrum);

}  // namespace heatfold
