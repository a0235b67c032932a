#pragma once

#include "heatfold/regression/fit.hpp"

namespace heatfold {

/// fit() on a given spectrum, with warnings about it for the model to carry.
Model fit_with_warnings(std::shared_ptr<const Spectrum> spectrum, const MatrixView& points,
                        const MatrixView& targets, const FitOptions& options,
                        const std::vector<std::string>& warnings);

}  // namespace heatfold
