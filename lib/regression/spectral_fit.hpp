#pragma once

#include "regression/candidate.hpp"

namespace heatfold {

/// A kernel on the first levels of a spectrum.
struct SpectralChoice {
  std::optional<SpectralKernel> kernel;
  Vector level_weights;  ///< Without the last levels, where they have vanished.
};

/// How many levels a fit may use: all, unless the options limit the modes.
Index usable_levels(const Spectrum& spectrum, const FitOptions& options);

/// The likeliest kernel of a kind, solved in the primal form.
struct PrimalFit {
  PrimalFit(const Eigenbasis& basis, const Moments& moments, KernelChoice kind,
            const FitOptions& options);

  SpectralChoice choice;
  Solution solution;
};

/// A candidate, but for its validation. `centres` are empty in the primal form.
Candidate spectral_candidate(const std::shared_ptr<const Spectrum>& spectrum,
                             const SpectralChoice& choice, const Solution& solution,
                             const Matrix& centres = Matrix());

}  // namespace heatfold
