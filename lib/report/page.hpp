#pragma once

#include <string_view>

/// The files that embed.cmake compiles into the library.
namespace heatfold::page {

extern const std::string_view kMarkup;
extern const std::string_view kStyle;
extern const std::string_view kCloudScript;
extern const std::string_view kPageScript;
extern const std::string_view kPlotly;  ///< Empty if the build could not get it.

}  // namespace heatfold::page
