#pragma once

#include "command.hpp"
#include "heatfold/io/columns.hpp"
#include "heatfold/laplacian/laplacian.hpp"

namespace heatfold::cli {

/// A cloud's file, read, with its columns chosen.
struct CloudFile {
  Table table;
  Schema schema;
  std::vector<std::string> warnings;

  /// Starts a summary with the number of points, the coordinates used and the warnings so far.
  Summary summary() const;
};

/// The arguments of every command that reads a cloud.
struct CloudInput {
  std::string path;
  ColumnChoice columns;

  /// Adds --coords, --planar and the file, as the required positional CLOUD or as an option.
  void declare(Options& options, const std::string& name = "CLOUD");
  CloudFile read() const;
};

/// The arguments of every command that builds a Laplacian.
struct LaplacianInput {
  LaplacianOptions given;
  std::string weighting;

  void declare(Options& options);
  LaplacianOptions options() const;
  /// From the table's faces if it has any and no other weighting was asked for.
  Laplacian build(const PointCloud& cloud, const Table& table) const;
};

/// Adds the dimension, components, volume and weighting, and the Laplacian's warnings.
void describe(const Laplacian& laplacian, Summary& summary);

/// "prefix0", "prefix1", ..., counted from `first`.
std::vector<std::string> numbered(const std::string& prefix, Index count, Index first = 0);

}  // namespace heatfold::cli
