#include "heatfold/io/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "heatfold/core/error.hpp"
#include "heatfold/core/parallel.hpp"
#include "io/formats.hpp"
#include "io/names.hpp"
#include "io/text.hpp"

namespace heatfold {
namespace {

using Indices = std::vector<Index>;
using Names = std::vector<std::string>;

Names names_of(const Table& table, const Indices& columns) {
  Names names;
  for (const Index column : columns) {
    const std::string& name = table.columns[column].name;
    names.push_back(name.empty() ? default_name(column) : name);
  }
  return names;
}

Indices all_columns(const Table& table) {
  Indices columns(table.columns.size());
  for (size_t i = 0; i < columns.size(); ++i) columns[i] = Index(i);
  return columns;
}

std::string listed(const Names& names) {
  constexpr size_t kShown = 12;
  std::string list;
  for (size_t i = 0; i < std::min(names.size(), kShown); ++i)
    list += (i > 0 ? ", " : "") + cited(names[i]);
  return names.size() > kShown ? fmt::format("{} and {} more", list, names.size() - kShown) : list;
}

[[noreturn]] void refuse(const Table& table, const std::string& cause) {
  throw InputError(table.source + ": " + cause);
}

/// Finds columns by name, in time that does not grow with their number.
class ColumnIndex {
 public:
  explicit ColumnIndex(const Table& table)
      : table_(table), names_(names_of(table, all_columns(table))) {
    for (size_t i = 0; i < names_.size(); ++i)
      by_plain_name_[plain_name(names_[i])].push_back(Index(i));
  }

  /// An exact match comes before one of another case or spacing.
  Index find(const std::string& name) const {
    const auto found = by_plain_name_.find(plain_name(name));
    if (found == by_plain_name_.end()) return -1;
    Indices exact = found->second;
    std::erase_if(exact, [&](Index column) { return names_[column] != name; });
    const Indices& matches = exact.empty() ? found->second : exact;
    if (matches.size() > 1) {
      refuse(table_, fmt::format("columns {} and {} are both called {}; rename one", matches[0] + 1,
                                 matches[1] + 1, cited(name)));
    }
    return matches[0];
  }

  /// As a user names them: by name, or else by place.
  Indices require(const Names& names) const {
    const auto count = double(names_.size());
    Indices columns;
    for (const std::string& name : names) {
      Index column = find(name);
      const double place = to_number(name).value_or(NAN);
      if (column < 0 && place >= -count && place < count && place == std::trunc(place)) {
        column = Index(place < 0 ? place + count : place);
      }
      if (column < 0) refuse_unknown(name);
      columns.push_back(column);
    }
    return columns;
  }

  [[noreturn]] void refuse_unknown(const std::string& name) const {
    refuse(table_,
           fmt::format("there is no column {}; {} {}", cited(name),
                       table_.named ? "the columns are" : "without a header, the columns are",
                       listed(names_)));
  }

 private:
  const Table& table_;
  Names names_;
  std::map<std::string, Indices> by_plain_name_;
};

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
  const Indices xyz = unused({index.find("x"), index.find("y"), index.find("z")});
  if (xyz.size() == 3 && std::count(xyz.begin(), xyz.end(), -1) == 0) return xyz;
  return numeric_coordinates(table, free, warnings);
}

/// Where another table keeps a schema's coordinates: under their names, or, where one side has no
/// names of its own, in the obvious places.
Indices locate_coordinates(const Table& table, const Schema& schema, Index count) {
  const Names& names = schema.coordinates;
  if (!names.empty()) count = Index(names.size());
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
  Indices columns = locate_coordinates(table, schema, count);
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

Index find_column(const Table& table, const std::string& name) {
  return ColumnIndex(table).find(name);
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
  if (schema.classes.empty()) return numeric_columns(table, schema.targets);
  const Index column = ColumnIndex(table).require(schema.targets).at(0);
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

}  // namespace heatfold
