#pragma once

#include <cstdlib>
#include <fstream>
#include <map>
#include <numbers>
#include <sstream>
#include <string>
#include <vector>

namespace heatfold {

/// A line of data/reference.tsv, computed in multiple precision by data/reference.py.
struct ReferenceRow {
  std::string description;
  std::map<std::string, std::string> text;
  double value;

  double number(const std::string& key) const {
    return text.at(key) == "pi" ? std::numbers::pi : std::strtod(text.at(key).c_str(), nullptr);
  }
};

inline std::vector<ReferenceRow> reference_rows(const std::string& quantity) {
  std::ifstream file(HEATFOLD_SOURCE_DIR "/tests/data/reference.tsv");
  std::vector<ReferenceRow> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string word;
    if (words >> word; word != quantity) continue;
    ReferenceRow row{.description = line};
    while (words >> word) {
      const auto equals = word.find('=');
      if (equals != std::string::npos) row.text[word.substr(0, equals)] = word.substr(equals + 1);
    }
    row.value = std::strtod(word.c_str(), nullptr);
    rows.push_back(row);
  }
  return rows;
}

}  // namespace heatfold
