// The checked values of chosen columns.
#include <fmt/core.h>

#include <cmath>
#include <set>

#include "heatfold/core/parallel.hpp"
#include "heatfold/io/columns.hpp"
#include "io/column_index.hpp"
#include "io/names.hpp"
#include "io/text.hpp"

namespace heatfold {
namespace {

/// Throws InputError, with `rule`, for the first cell of the columns that is not `allowed`.
template <class Allowed>
void check_cells(const Table& table, const Indices& columns, const Allowed& allowed,
                 const char* rule) {
  for (const Index column : columns) {
    if (!table.columns[column].fault.empty()) refuse(table, table.columns[column].fault);
  }
  parallel_for(table.rows(), 1 << 14, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      for (const Index column : columns) {
        const double value = table.numbers(row, column);
        if (allowed(value)) continue;
        refuse(table,
               fmt::format("{}, column {}: the value is {}, but {}", table.place(row),
                           cited(table.columns[column].name),
                           std::isnan(value) ? "missing or NaN" : fmt::format("{}", value), rule));
      }
    }
  });
}

Indices checked_coordinates(const Table& table, const Schema& schema, Index count) {
  Indices columns = ColumnIndex(table).require(match_columns(table, schema, count).coordinates);
  check_cells(
      table, columns, [](double value) { return std::isfinite(value); },
      "a coordinate must be a finite number");
  if (schema.geographic) {
    check_cells(
        table, {columns[0]}, [](double value) { return std::abs(value) <= 90; },
        "a latitude must be from -90 to 90 degrees (--planar takes plain coordinates)");
  }
  return columns;
}

/// A cell as the name of a class; empty if it is missing. Words such as "None" can be classes.
std::string class_name(const Table& table, Index column, Index row) {
  std::string name;
  if (!table.columns[column].fault.empty()) {
    name = table.columns[column].text[row];
    if (is_missing(name) && plain_name(name) != "none" && name != "-") name.clear();
  } else if (!std::isnan(table.numbers(row, column))) {
    append_number(name, table.numbers(row, column));
  }
  return name;
}

}  // namespace

Names class_names(const Table& table, Index column) {
  std::set<std::pair<double, std::string>> classes;  // Numbers sort by value.
  const bool numeric = table.columns[column].fault.empty();
  for (Index row = 0; row < table.rows(); ++row) {
    const std::string name = class_name(table, column, row);
    if (!name.empty()) classes.emplace(numeric ? table.numbers(row, column) : 0, name);
  }
  Names names;
  for (const auto& entry : classes) names.push_back(entry.second);
  return names;
}

Matrix numeric_columns(const Table& table, const Names& names) {
  const Indices columns = ColumnIndex(table).require(names);
  check_cells(
      table, columns, [](double value) { return !std::isinf(value); },
      "it must be finite, or be left empty");
  return table.numbers(Eigen::all, columns);
}

Matrix points_of(const Table& table, const Schema& schema, Index count) {
  Matrix points = table.numbers(Eigen::all, checked_coordinates(table, schema, count));
  if (schema.geographic) return to_unit_sphere(points);
  return points;
}

Matrix take_points(Table& table, const Schema& schema) {
  const bool whole =
      !schema.geographic && checked_coordinates(table, schema, 0) == all_columns(table);
  Matrix points = whole ? std::move(table.numbers) : points_of(table, schema);
  table.numbers.resize(points.rows(), 0);
  table.columns.clear();
  table.positions.clear();
  return points;
}

Matrix targets_of(const Table& table, const Schema& schema) {
  const Indices columns = ColumnIndex(table).require(schema.targets);
  if (schema.classes.empty()) {
    for (const Index number : columns) {
      const Column& target = table.columns[number];
      if (target.fault.empty() || target.nearly_numeric) continue;
      refuse(table, target.fault + " (--classify takes a column of classes)");
    }
    return numeric_columns(table, schema.targets);
  }
  const Index column = columns.at(0);
  std::map<std::string, double> numbers = {{"", NAN}};
  for (size_t i = 0; i < schema.classes.size(); ++i) numbers[schema.classes[i]] = double(i);
  Matrix targets(table.rows(), 1);
  for (Index row = 0; row < table.rows(); ++row) {
    const std::string name = class_name(table, column, row);
    const auto found = numbers.find(name);
    if (found == numbers.end()) {
      refuse(table, fmt::format("{}: {} is none of the classes {}", table.place(row), cited(name),
                                listed(schema.classes)));
    }
    targets(row, 0) = found->second;
  }
  return targets;
}

Matrix complete_columns(const Table& table, const Names& names) {
  const Indices columns = ColumnIndex(table).require(names);
  check_cells(
      table, columns, [](double value) { return std::isfinite(value); },
      "every row needs a finite number");
  return table.numbers(Eigen::all, columns);
}

Vector label_weights(const Table& table, const std::string& name, const MatrixView& targets) {
  Vector weights = numeric_columns(table, {name});
  for (Index row = 0; row < table.rows(); ++row) {
    if (std::isnan(weights[row]) && targets.row(row).array().isNaN().all()) weights[row] = 1;
    if (weights[row] >= 0) continue;
    refuse(table, fmt::format("{}, column {}: a label needs a weight of 0 or more",
                              table.place(row), cited(name)));
  }
  return weights;
}

}  // namespace heatfold
