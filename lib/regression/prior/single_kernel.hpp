#pragma once

#include "heatfold/laplacian/laplacian.hpp"
#include "regression/prior/prior.hpp"

namespace heatfold {

/// The heat or Matérn kernel that the options ask for, with nothing beside it. Only `modes`
/// truncates it: otherwise eigenpairs serve where a few of them give all that the labels can show.
Prior single_kernel_prior(const Laplacian& laplacian, const Observations& observations,
                          const std::shared_ptr<const Layout>& layout, const FitOptions& options);

}  // namespace heatfold
