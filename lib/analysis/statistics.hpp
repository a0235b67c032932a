#pragma once

#include "heatfold/core/types.hpp"

namespace heatfold {

/// Half the width of the 95 % interval of a mean, by Student's t. NaN for a single value.
double margin_of_mean(const VectorView& values);

/// The weights whose product with any y is its least-squares slope against x. NaN if x is constant.
Vector slope_weights(const VectorView& x);

}  // namespace heatfold
