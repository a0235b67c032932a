#pragma once

#include <memory>

#include "regression/selection/trial.hpp"

namespace heatfold {

struct AmbientSearch {
  std::shared_ptr<const Layout> layout;  ///< In the metric that was chosen.
  std::vector<TunedCovariance> kernels;  ///< The likeliest first.
};

/// The likeliest ambient kernels that the options allow: one for each plausible smoothness, sums of
/// two and three scales if those have a case, and always the exponential, which is safest
/// across gaps. `layout` is in the file's metric.
AmbientSearch search_ambient(const Observations& observations, const FitOptions& options,
                             const std::shared_ptr<const Layout>& layout);

/// The likeliest exponential kernel in the file's metric, for data of this radius.
TunedCovariance search_exponential(const Vecchia& likelihood, double radius);

}  // namespace heatfold
