#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heatfold/laplacian/learnt_spectrum.hpp"

namespace heatfold {

struct Refinement {
  /// If refined, its Laplacian has the given stiffness, and masses that integrate to high order.
  LearntSpectrum spectrum;
  bool refined = false;
  /// If refined, a cautious estimate of the eigenvalues' mean relative error.
  std::optional<double> error_estimate;
  /// If not, why.
  std::vector<std::string> warnings;
};

/// Eigenpairs to high order, for a cloud on a smooth closed manifold of one or more pieces. Where
/// that cannot help (a boundary, noise, creases, too few points), those of learn_spectrum().
Refinement refine_spectrum(const Laplacian& laplacian, const SpectrumOptions& options = {});

}  // namespace heatfold
