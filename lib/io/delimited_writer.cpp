#include <algorithm>
#include <cmath>

#include "heatfold/core/parallel.hpp"
#include "io/formats.hpp"
#include "io/text.hpp"

namespace heatfold {
namespace {

/// Quotes what a reader would split, and disarms what a spreadsheet would run as a formula.
void append_text_cell(std::string& line, std::string_view cell) {
  const bool formula = cell.size() > 1 && cell.find_first_of("=+-@\t\r") == 0 && !to_number(cell);
  const bool quoted = cell.find_first_of(",;\t\"\r\n#") != cell.npos || cell.starts_with("//");
  if (quoted) line += '"';
  if (formula) line += '\'';
  for (const char c : cell) line.append(c == '"' ? 2 : 1, c);
  if (quoted) line += '"';
}

void append_row(std::string& text, const Output& output, Index row, const double* numbers,
                char separator) {
  const size_t own = output.table.columns.size();
  const size_t start = text.size();
  bool blank = true;
  for (size_t column = 0; column < output.names.size(); ++column) {
    if (column > 0) text += separator;
    if (column < own && !output.table.columns[column].text.empty()) {
      append_text_cell(text, output.table.columns[column].text[row]);
    } else if (column == own && !output.computed.classes.empty()) {
      append_text_cell(text, output.computed.classes.at(size_t(numbers[column])));
    } else if (!std::isnan(numbers[column])) {
      append_number(text, numbers[column]);
    }
    blank = blank && text.size() == start + column;
  }
  text += blank ? "NaN\n" : "\n";  // Readers skip a blank row.
}

}  // namespace

std::string delimited_header(const Output& output, char separator) {
  std::string header;
  for (const std::string& name : output.names) {
    if (&name != &output.names.front()) header += separator;
    append_text_cell(header, name);
  }
  return header + "\n";
}

void write_delimited_rows(OutputFile& file, const Output& output, char separator) {
  const Index grain = std::max<Index>(1, (1 << 14) / Index(output.names.size()));
  std::vector<std::string> chunks;
  output.for_blocks([&](Index first, const Matrix& block) {
    chunks.resize(chunk_count(block.rows(), grain));
    parallel_for(block.rows(), grain, [&](Index begin, Index end) {
      std::string text = std::move(chunks[begin / grain]);
      text.clear();
      for (Index row = begin; row < end; ++row) {
        append_row(text, output, first + row, block.row(row).data(), separator);
      }
      chunks[begin / grain] = std::move(text);
    });
    for (const std::string& text : chunks) file.write(text);
  });
}

}  // namespace heatfold
