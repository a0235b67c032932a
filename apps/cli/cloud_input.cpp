#include "cloud_input.hpp"

#include <fmt/core.h>

#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"

namespace heatfold::cli {

Summary CloudFile::summary() const {
  return Summary()
      .add("points", table.rows())
      .add("coordinates", schema.coordinates)
      .warn(warnings);
}

void CloudInput::declare(Options& options, const std::string& name) {
  options.input(name, path, "A table, point cloud or mesh; - for standard input").is_required =
      !name.starts_with('-');
  options.add("--coords COL,COL", columns.coordinates,
              "The coordinate columns (default: automatic)");
  options.flag("--planar", columns.planar, "Take latitude and longitude as plain coordinates");
}

CloudFile CloudInput::read() const {
  CloudFile file{read_table(path)};
  file.warnings = file.table.warnings;
  file.schema = choose_columns(file.table, columns, file.warnings);
  return file;
}

Matrix points_at(const CloudFile& file, const std::vector<Index>& rows) {
  for (const Index row : rows) {
    if (row >= 0 && row < file.table.rows()) continue;
    throw InputError(fmt::format("{}: there is no row {}; they run from 0 to {}", file.table.source,
                                 row, file.table.rows() - 1));
  }
  return points_of(file.table, file.schema)(rows, Eigen::all);
}

void require_modes(Index modes) { require_range("--modes", double(modes), 1, kMaxModes); }

std::vector<std::string> numbered(const std::string& prefix, Index count, Index first) {
  std::vector<std::string> names(count);
  for (Index i = 0; i < count; ++i) names[i] = prefix + std::to_string(first + i);
  return names;
}

}  // namespace heatfold::cli
