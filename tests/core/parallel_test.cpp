#include "heatfold/core/parallel.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <string>
#include <vector>

#include "core/parallel_sort.hpp"
#include "heatfold/core/error.hpp"
#include "heatfold/core/progress.hpp"

namespace heatfold {
namespace {

TEST(ParallelSort, SortsAsTheStandardOneDoes) {
  std::vector<Index> items(200'001);
  for (Index i = 0; i < std::ssize(items); ++i) items[i] = i * i % 70'001;
  std::vector<Index> expected = items;
  std::ranges::sort(expected, std::greater());
  parallel_sort(std::span(items), std::greater());
  EXPECT_EQ(items, expected);
}

TEST(ParallelFor, VisitsEachItemOnce) {
  std::vector<int> visits(1003);
  parallel_for(1003, 10, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) ++visits[i];
  });
  EXPECT_THAT(visits, testing::Each(1));
}

TEST(ParallelFor, RethrowsTheEarliestFailure) {
  const auto fail_from_40 = [](Index begin, Index /*end*/) {
    if (begin >= 40) throw InputError(std::to_string(begin));
  };
  EXPECT_THAT([&] { parallel_for(1000, 10, fail_from_40); },
              testing::ThrowsMessage<InputError>(testing::StrEq("40")));
}

TEST(ParallelFor, AnInnerLoopVisitsEachItemOnceAndRethrows) {
  // The other thread has nothing to do in the outer loop, and so joins the inner one.
  const auto inside = [](Index count, const std::function<void(Index, Index)>& body) {
    parallel_for(2, 1, [&](Index outer, Index /*end*/) {
      if (outer == 0) parallel_for(count, 1, body);
    });
  };
  std::vector<int> visits(200'000);
  inside(Index(visits.size()), [&](Index i, Index /*end*/) { ++visits[i]; });
  EXPECT_THAT(visits, testing::Each(1));
  const auto fail_late = [](Index i, Index /*end*/) {
    if (i >= 100'000) throw InputError(std::to_string(i));
  };
  EXPECT_THAT([&] { inside(200'000, fail_late); },
              testing::ThrowsMessage<InputError>(testing::StrEq("100000")));
}

TEST(Progress, AListenerThatThrowsCancelsTheWork) {
  const int before = threads();
  set_threads(1);
  const ProgressListener listener([](std::string_view stage, double fraction) {
    if (stage == "counting" && fraction >= 0.5) throw NumericalError("stop");
  });
  const Stage stage("counting");
  std::atomic<Index> done = 0;
  EXPECT_THROW(parallel_for(100, 1, [&](Index, Index) { ++done; }), NumericalError);
  EXPECT_EQ(done, 50);
  set_threads(before);
}

}  // namespace
}  // namespace heatfold
