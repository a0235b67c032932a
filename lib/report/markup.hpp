#pragma once

#include <string>
#include <string_view>

#include "heatfold/report/chart.hpp"

namespace heatfold {

/// Text as the content of an HTML or SVG element.
std::string escape_markup(std::string_view text);

/// Throws InputError if the vectors of a series differ in length.
void require_equal_lengths(const Chart& chart);

}  // namespace heatfold
