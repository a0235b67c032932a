#pragma once

#include <string>
#include <vector>

#include "heatfold/io/archive.hpp"

namespace heatfold {

/// The names that a model keeps, so that it finds its columns in another table.
struct Schema {
  std::vector<std::string> coordinates;  ///< Empty when the points came without names.
  bool geographic = false;  ///< Latitude and longitude in degrees, placed on the unit sphere.
  std::vector<std::string> targets;
  std::vector<std::string> classes;  ///< The names of a classifier's classes, by number.

  Archive save() const;
  static Schema load(const Archive& archive);
};

}  // namespace heatfold
