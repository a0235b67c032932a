#pragma once

#include "regression/candidate.hpp"

namespace heatfold {

/// The kernels to try on a cloud: the one that the options name, or all that could help.
std::vector<Candidate> cloud_candidates(const Laplacian& laplacian, const Problem& problem);

}  // namespace heatfold
