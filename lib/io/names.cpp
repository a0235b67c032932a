#include "io/names.hpp"

#include <algorithm>
#include <vector>

#include "io/text.hpp"

namespace heatfold {
namespace {

/// The runs of letters and digits, in lower case: "pointID (new)" has point, id and new.
std::vector<std::string> words_of(std::string_view name) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  std::vector<std::string> words;
  char previous = ' ';
  for (const char c : name) {
    const bool inside = is_lower(c) || is_upper(c) || is_digit(c);
    if (inside && (previous == ' ' || (is_lower(previous) && is_upper(c)))) words.emplace_back();
    if (inside) words.back() += lower_case({&c, 1});
    previous = inside ? c : ' ';
  }
  return words;
}

/// `list` has a space on both sides of each word.
bool among(const std::string& word, std::string_view list) {
  return list.find(" " + word + " ") != list.npos;
}

bool names_angle(std::string_view name, std::string_view spellings) {
  std::vector<std::string> words = words_of(name);
  std::erase_if(words, [](const std::string& word) {
    return among(word, " deg degree degrees dd decimal north east n e wgs84 gps geo ");
  });
  return words.size() == 1 && among(words[0], spellings);
}

}  // namespace

std::string plain_name(std::string_view name) {
  std::string plain = lower_case(trimmed(name));
  std::erase_if(plain, [](char c) { return is_space(c) || c == '_'; });
  return plain;
}

bool names_latitude(std::string_view name) {
  return names_angle(name, " lat lats latitude latitudes decimallatitude ");
}

bool names_longitude(std::string_view name) {
  return names_angle(name, " lon lons long lng longitude longitudes decimallongitude ");
}

bool names_identifier(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  if (words.empty()) return name == "#";
  // A refractive or a vegetation index is a measurement; the index of a row or a point is not.
  const bool numbers_items = words.size() == 2 &&
                             among(words[0], " row point pt vertex node sample record obs line ") &&
                             among(words[1], " index no nr num number ");
  return numbers_items || among(words.back(), " id idx uid uuid ") ||
         among(words[0], " id unnamed ") ||
         among(plain_name(name),
               " index level0 identifier rowid rownames rownum pointid objectid fid oid gid no no. "
               "nr ");
}

bool is_default_name(std::string_view name) {
  return name.size() > 3 && name.starts_with("col") &&
         std::all_of(name.begin() + 3, name.end(), is_digit);
}

}  // namespace heatfold
