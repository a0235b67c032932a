#pragma once

#include <type_traits>

#include "heatfold/core/types.hpp"

namespace heatfold {

template <Index Size>
using FixedSize = std::integral_constant<Index, Size>;

/// Calls `body` with `size` as a constant if it is among those listed, and else with `otherwise`.
template <Index First, Index... Rest, class Other, class Body>
auto with_size_among(Index size, Other otherwise, const Body& body) {
  if (size == First) return body(FixedSize<First>());
  if constexpr (sizeof...(Rest) == 0) {
    return body(otherwise);
  } else {
    return with_size_among<Rest...>(size, otherwise, body);
  }
}

/// Calls `body` with `size`: as a constant if it is 2, 3 or 4, so that loops over it are unrolled.
template <class Body>
auto with_size(Index size, const Body& body) {
  return with_size_among<2, 3, 4>(size, size, body);
}

}  // namespace heatfold
