#pragma once

#include "heatfold/io/file.hpp"
#include "heatfold/io/table.hpp"

namespace heatfold {

/// Each throws InputError with the place and cause, and leaves the file's name to its caller.
Table parse_delimited(std::string_view text);
/// XYZ and PTS: delimited text whose first columns are the position.
Table parse_xyz(std::string_view text);
Table parse_npy(std::string_view bytes);
Table parse_ply(std::string_view bytes);
Table parse_obj(std::string_view text);
Table parse_off(std::string_view text);
Table parse_pcd(std::string_view bytes);
Table parse_las(std::string_view bytes);

/// Room for numbers, or an InputError if they would pass a limit.
Matrix allocate_numbers(Index rows, Index columns);

/// The name of a column that a file leaves unnamed.
std::string default_name(Index column);

/// Marks the columns called x, y and z, as far as there are any, as the position.
void mark_positions(Table& table);
/// Calls the first three columns of a table without names x, y and z, and marks them.
void name_positions(Table& table);

/// What write_table was given, as one table with distinct names.
class Output {
 public:
  Output(const Table& table, const MatrixView& points, const Computed& computed);

  const Table& table;
  const MatrixView& points;
  const Computed& computed;
  std::vector<std::string> names;  ///< The table's, then the computed ones.
  std::vector<Index> numeric;      ///< The columns that hold numbers.

  /// Calls visit(begin, rows) on consecutive blocks of rows, each with all the columns.
  void for_blocks(const std::function<void(Index, const Matrix&)>& visit) const;
};

void write_delimited(OutputFile& file, const Output& output, char separator);
void write_npy(OutputFile& file, const Output& output);
void write_ply(OutputFile& file, const Output& output);
void write_vtk(OutputFile& file, const Output& output);

}  // namespace heatfold
