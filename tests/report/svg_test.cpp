#include <gmock/gmock.h>

#include <cmath>

#include "heatfold/core/error.hpp"
#include "heatfold/report/chart.hpp"

namespace heatfold {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Svg, PowerLawIsStraightOnLogarithmicAxes) {
  const std::string svg =
      to_svg({.log_x = true, .log_y = true, .series = {{.x = {1, 10, 100}, .y = {1, 1e-2, 1e-4}}}});
  EXPECT_THAT(svg, HasSubstr("points='93.0,55.1 306.0,194.0 519.0,332.9 '"));
  EXPECT_THAT(svg, HasSubstr(">0.001</text>"));
}

TEST(Svg, LeavesOutWhatAnAxisCannotShow) {
  const std::string svg =
      to_svg({.log_y = true,
              .series = {{.x = {1, 2, 3, 4}, .y = {0, NAN, INFINITY, 5}}, {.name = "none"}}});
  EXPECT_THAT(svg, Not(HasSubstr("nan")));
  EXPECT_THAT(svg, HasSubstr("points='519.0,194.0 '"));
}

TEST(Svg, NamesStayText) {
  EXPECT_THAT(to_svg({.title = "<b>&"}), HasSubstr(">&lt;b&gt;&amp;</text>"));
}

TEST(Svg, RefusesUnequalLengths) {
  EXPECT_THROW(to_svg({.series = {{.x = {1, 2}, .y = {1}}}}), InputError);
}

}  // namespace
}  // namespace heatfold
