#pragma once

#include <string>
#include <string_view>

namespace heatfold {

/// A column's name in lower case, without spaces and underscores.
std::string plain_name(std::string_view name);

/// What a column's name says of its content.
bool names_latitude(std::string_view name);
bool names_longitude(std::string_view name);
bool names_identifier(std::string_view name);
bool is_default_name(std::string_view name);

}  // namespace heatfold
