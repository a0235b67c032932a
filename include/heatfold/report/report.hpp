#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "heatfold/core/types.hpp"
#include "heatfold/report/chart.hpp"

namespace heatfold {

/// One way to colour a cloud.
struct Layer {
  std::string name;
  Vector values;       ///< At each point of the view.
  bool signs = false;  ///< Whether the colours diverge from zero.
  /// If not empty, the values are indices into these names.
  std::vector<std::string> classes;
  /// At the first points of the view, as many as it has rows.
  Matrix gradients;
};

/// Points of any dimension. Beyond three, the page shows their first principal axes.
struct CloudView {
  Matrix points;
  Index total = 0;  ///< How many the points stand for.
  bool geographic = false;
  Matrix labelled;  ///< Points to mark.
  std::vector<Layer> layers;
};

/// The points as they are drawn: centred, rescaled, and in three coordinates.
Matrix view_positions(const CloudView& view);

struct TextTable {
  std::string title;
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

/// A result as data, ready to be drawn. All its strings are plain text.
struct Report {
  std::string title;
  std::string summary;
  std::vector<std::pair<std::string, std::string>> facts;  ///< Names and values.
  std::vector<std::string> warnings;
  std::optional<CloudView> cloud;
  std::vector<Chart> charts;
  std::vector<TextTable> tables;
};

/// One page that holds all it needs, plotly.js included.
std::string to_html(const Report& report);

/// The file appears whole or not at all.
void write_html(const std::filesystem::path& path, const Report& report);

}  // namespace heatfold
