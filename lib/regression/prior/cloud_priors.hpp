#pragma once

#include "heatfold/laplacian/laplacian.hpp"
#include "regression/prior/prior.hpp"

namespace heatfold {

/// The priors that a fit weighs.
struct Priors {
  std::vector<Prior> priors;             ///< Those on a graph first.
  std::shared_ptr<const Layout> layout;  ///< The labels, in the metric that measures gaps.
  /// The likeliest heat or Matérn kernel, even if it lost its audition.
  std::optional<KernelRecord> record;
  std::vector<std::string> warnings;
};

/// Those that the options allow on a cloud. The graph's are dear, so under kAuto they must first
/// come near the ambient ones on a few well-spread labels. `layout` is in the file's metric. With
/// `barriers` the priors that go by straight lines are left out.
Priors cloud_priors(const Laplacian& laplacian, const Observations& observations,
                    std::shared_ptr<const Layout> layout, const FitOptions& options,
                    bool barriers = false);

}  // namespace heatfold
