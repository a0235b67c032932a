#pragma once

#include "regression/domain_mesh.hpp"
#include "regression/prior/cloud_priors.hpp"

namespace heatfold {

/// The priors in a meshed domain: those of its Laplacian.
///
/// A narrow domain has two scales, its length and its width. A kernel that is tuned to the first
/// takes all variation across the second for noise, and then claims to know the function far better
/// than it does. So the share of the noise that may be such detail is moved to the function's
/// error.
Priors barrier_priors(const MeshedDomain& domain, const Observations& observations,
                      const std::shared_ptr<const Layout>& layout, const FitOptions& options);

}  // namespace heatfold
