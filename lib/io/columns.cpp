// Which columns are the coordinates.
#include "heatfold/io/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "io/column_index.hpp"
#include "io/names.hpp"
#include "io/text.hpp"

namespace heatfold {
namespace {

/// Whether a column holds each of a run of whole numbers once, in any order.
bool counts_rows(const Table& table, Index column) {
  const auto values = table.numbers.col(column);
  if (table.rows() < 3 || !(values.array() == values.array().floor()).all()) return false;
  const double least = values.minCoeff();
  std::vector<bool> seen(table.rows());
  return std::all_of(values.begin(), values.end(), [&](double value) {
    if (!(value - least < double(table.rows())) || seen[size_t(value - least)]) return false;
    seen[size_t(value - least)] = true;
    return true;
  });
}

bool is_identifier(const Table& table, Index column) {
  const std::string& name = table.columns[column].name;
  return (column == 0 && name.empty()) || names_identifier(name) || counts_rows(table, column);
}

/// Whole numbers that rise from row to row, as identifiers do after rows were filtered out.
bool may_identify(const Table& table, Index column) {
  const auto values = table.numbers.col(column).array();
  const Index steps = table.rows() - 1;
  return steps >= 10 && (values == values.floor()).all() &&
         (values.tail(steps) > values.head(steps)).all();
}

Indices numeric_coordinates(const Table& table, const Indices& free, Names& warnings) {
  Indices coordinates;
  Indices identifiers;
  Indices text;
  for (const Index number : free) {
    const Column& column = table.columns[number];
    if (is_identifier(table, number)) {
      identifiers.push_back(number);
    } else if (column.nearly_numeric) {
      refuse(table, column.fault + " (--coords names the coordinates, if this is none)");
    } else if (!column.fault.empty()) {
      text.push_back(number);
    } else if (!table.numbers.col(number).array().isNaN().all()) {
      coordinates.push_back(number);
      if (!may_identify(table, number)) continue;
      warnings.push_back(fmt::format(
          "column {} rises in whole numbers like an identifier, but is used as a coordinate; "
          "--coords names the coordinates",
          cited(column.name)));
    }
  }
  if (coordinates.empty()) {
    refuse(table, fmt::format("no column is left as a coordinate (identifiers: {}; text: {}); name "
                              "them with --coords",
                              identifiers.empty() ? "none" : listed(names_of(table, identifiers)),
                              text.empty() ? "none" : listed(names_of(table, text))));
  }
  return coordinates;
}

/// The latitude and the longitude among some columns, or nothing.
Indices geographic_pair(const Table& table, const Indices& columns) {
  Indices pair;
  for (const auto& is_named : {names_latitude, names_longitude}) {
    const auto found = std::find_if(columns.begin(), columns.end(), [&](Index column) {
      return is_named(table.columns[column].name);
    });
    if (found == columns.end()) return {};
    pair.push_back(*found);
  }
  return pair;
}

Indices automatic_coordinates(const Table& table, const Indices& used, Names& warnings) {
  const std::set<Index> taken(used.begin(), used.end());
  const auto unused = [&](Indices columns) {
    std::erase_if(columns, [&](Index column) { return taken.contains(column); });
    return columns;
  };
  if (!unused(table.positions).empty()) return unused(table.positions);
  const Indices free = unused(all_columns(table));
  if (Indices pair = geographic_pair(table, free); !pair.empty()) return pair;
  const ColumnIndex index(table);
  Indices xyz = unused({index.find("x"), index.find("y"), index.find("z")});
  if (xyz.size() == 3 && std::count(xyz.begin(), xyz.end(), -1) == 0) return xyz;
  return numeric_coordinates(table, free, warnings);
}

/// Where another table keeps a schema's coordinates: under their names, or, where one side has no
/// names of its own, in the obvious places.
Indices locate_coordinates(const Table& table, const Schema& schema, Index count) {
  const Names& names = schema.coordinates;

  if (!table.named && Index(table.columns.size()) == count &&
      !std::is_permutation(names.begin(), names.end(),
                           names_of(table, all_columns(table)).begin())) {
    return all_columns(table);
  }
  const ColumnIndex index(table);
  Indices columns;
  for (const std::string& name : names) columns.push_back(index.find(name));
  const auto absent = std::find(columns.begin(), columns.end(), -1);
  if (!names.empty() && absent == columns.end()) return columns;

  Indices obvious;
  if (schema.geographic) {
    obvious = geographic_pair(table, all_columns(table));
  } else if (!table.positions.empty()) {
    obvious = table.positions;
  } else if (names.empty() || is_default_name(names[0])) {
    Indices targets;
    for (const std::string& name : schema.targets) targets.push_back(index.find(name));
    Names unheard;
    obvious = automatic_coordinates(table, targets, unheard);
  }
  if (Index(obvious.size()) == count && (table.named || names.empty())) return obvious;
  if (names.empty())
    refuse(table, fmt::format("{} coordinates are needed, not {}", count, obvious.size()));
  index.refuse_unknown(names[absent - columns.begin()]);
}

}  // namespace

Schema choose_columns(const Table& table, const ColumnChoice& choice, Names& warnings) {
  const ColumnIndex index(table);
  const Indices targets = index.require(choice.targets);
  Indices used = index.require(choice.others);
  used.insert(used.end(), targets.begin(), targets.end());
  Indices coordinates = choice.coordinates.empty() ? automatic_coordinates(table, used, warnings)
                                                   : index.require(choice.coordinates);
  used.insert(used.end(), coordinates.begin(), coordinates.end());
  std::sort(used.begin(), used.end());
  if (const auto twice = std::adjacent_find(used.begin(), used.end()); twice != used.end()) {
    refuse(table,
           fmt::format("column {} is named for two uses", cited(table.columns[*twice].name)));
  }

  Schema schema{.targets = names_of(table, targets)};
  const Indices pair = choice.planar ? Indices() : geographic_pair(table, coordinates);
  schema.geographic = !pair.empty() && coordinates.size() == 2;
  if (!pair.empty() && !schema.geographic) {
    warnings.push_back("beside other coordinates, latitude and longitude count as plain numbers");
  }
  schema.coordinates = names_of(table, schema.geographic ? pair : coordinates);
  if (choice.classify) {
    if (targets.size() != 1) refuse(table, "classification takes one target column");
    schema.classes = class_names(table, targets[0]);
  }
  return schema;
}

Schema match_columns(const Table& table, Schema schema, Index dimension, const Names& given) {
  const Index count = schema.coordinates.empty() ? dimension : Index(schema.coordinates.size());
  if (!given.empty() && Index(given.size()) != count) {
    refuse(table, fmt::format("{} coordinates are needed, not {}", count, given.size()));
  }
  schema.coordinates = names_of(table, given.empty() ? locate_coordinates(table, schema, count)
                                                     : ColumnIndex(table).require(given));
  return schema;
}

}  // namespace heatfold
