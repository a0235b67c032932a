#include "heatfold/regression/filter.hpp"

#include <gtest/gtest.h>

#include "heatfold/core/error.hpp"
#include "reference.hpp"

namespace heatfold {
namespace {

Filter filter_of(const ReferenceRow& row) {
  const std::string& name = row.text.at("filter");
  if (name == "iterated") return IteratedRidge{row.number("p")};
  if (name == "flow") return GradientFlow{};
  if (name == "descent") return GradientDescent{row.number("eta")};
  return filter_named(name);
}

TEST(Filter, MatchesMultiplePrecision) {
  for (const auto& [quantity, function] :
       {std::pair{"filter_phi", &filter_value}, std::pair{"filter_psi", &filter_remainder}}) {
    const auto rows = reference_rows(quantity);
    ASSERT_EQ(rows.size(), 112);
    for (const ReferenceRow& row : rows) {
      EXPECT_NEAR(function(filter_of(row), row.number("lambda"), row.number("z")), row.value,
                  1e-12 * row.value)
          << row.description;
    }
  }
}

TEST(Filter, NamesRoundTrip) {
  for (const auto known : kFilterNames) EXPECT_EQ(name(filter_named(known)), known);
  EXPECT_THROW(filter_named("lasso"), InputError);
}

TEST(Filter, RefusesParametersOutOfRange) {
  EXPECT_THROW(filter_value(Ridge{}, 0, 1), InputError);
  EXPECT_THROW(filter_value(IteratedRidge{0.5}, 1, 1), InputError);
  EXPECT_THROW(filter_value(GradientDescent{2}, 1, 1), InputError);
}

}  // namespace
}  // namespace heatfold
