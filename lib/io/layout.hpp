#pragma once

#include "io/records.hpp"

namespace heatfold {

/// What the start of a delimited text says of the whole.
struct Layout {
  Dialect dialect;
  Index width = 0;
  std::vector<std::string> names;  ///< Empty without a header.
  Index first_line = 1;            ///< Where the rows start, below titles, header and units.
  std::vector<std::string> warnings;
};

Layout find_layout(std::string_view text);

/// Whether a person would take a cell for a number, as with 1,234.5 or 12%.
bool looks_numeric(std::string_view cell);

}  // namespace heatfold
