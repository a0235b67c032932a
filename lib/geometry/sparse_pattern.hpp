#pragma once

#include "heatfold/geometry/stencil.hpp"

namespace heatfold {

/// The graph whose edges are a compressed matrix's entries, in the order of its coeffs().
inline Graph pattern_of(const SparseMatrix& edges) {
  return {{edges.outerIndexPtr(), edges.outerIndexPtr() + edges.rows() + 1},
          {edges.innerIndexPtr(), edges.innerIndexPtr() + edges.nonZeros()}};
}

}  // namespace heatfold
