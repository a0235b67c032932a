#pragma once

#include "regression/candidate.hpp"

namespace heatfold {

/// Where the graph joins a region to the labels barely or not at all, its kernels know little but
/// the mean, and straight-line distance is the better guide. `weights` are the ambient kernel's.
void fill_blind_spots(CloudTerm& cloud, const Candidate& ambient, const RowVector& weights,
                      double typical_share);

}  // namespace heatfold
