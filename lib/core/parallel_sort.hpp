#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "heatfold/core/parallel.hpp"

namespace heatfold {

/// Splits at the median, and sorts the halves side by side.
template <class T, class Less = std::less<>>
void parallel_sort(std::span<T> items, const Less& less = {}) {
  constexpr std::size_t kOneThread = 1 << 15;
  if (items.size() <= kOneThread) return std::sort(items.begin(), items.end(), less);
  const std::size_t half = items.size() / 2;
  std::nth_element(items.begin(), items.begin() + Index(half), items.end(), less);
  parallel_for(2, 1, [&](Index part, Index /*end*/) {
    parallel_sort(part == 0 ? items.first(half) : items.subspan(half), less);
  });
}

}  // namespace heatfold
