#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

namespace heatfold::testing {

using namespace ::testing;  // This namespace would otherwise hide GoogleTest's.

/// Tries a RapidCheck property on `cases` inputs, which are the same in every run.
template <class Property>
void check_property(int cases, const Property& property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = cases;
  parameters.disableShrinking = cases < 10;  // Few cases means slow ones.
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << message.str();
}

}  // namespace heatfold::testing
