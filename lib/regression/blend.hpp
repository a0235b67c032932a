#pragma once

#include "regression/candidate.hpp"

namespace heatfold {

/// A row for each candidate and a column for each target: not negative, and summing to 1.
Matrix blend_weights(const std::vector<Candidate>& candidates, const Problem& problem);

/// All the weight to the candidate of the highest marginal likelihood.
Matrix likeliest_alone(const std::vector<Candidate>& candidates);

}  // namespace heatfold
