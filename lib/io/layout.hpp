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
/// Whether a cell is a number with a unit or sign around it, as with 12 m, $3 or (4.5).
bool decorates_number(std::string_view cell);

/// Whether a record at a table's end is a total or a note, and no point.
bool is_footer(std::string_view record, const Layout& layout);

}  // namespace heatfold
