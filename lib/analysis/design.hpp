#pragma once

#include "heatfold/analysis/study.hpp"
#include "heatfold/analysis/theory.hpp"
#include "heatfold/manifolds/targets.hpp"

namespace heatfold {

/// One manifold of a study, with every default filled in.
struct Design {
  Design(const StudyOptions& options, int dimension, std::optional<Index> ambient);

  const StudyOptions& options;
  std::optional<Index> ambient;
  SpectralKernel kernel;
  /// Has the targets' levels. It is lifted if the study uses it as its basis.
  std::shared_ptr<const ExactSpectrum> spectrum;
  Vector weights;  ///< Of the kernel's levels, which are the first of the targets'.
  TargetFamily family;
  std::vector<double> smoothness;
  std::vector<Target> targets;  ///< One for each smoothness.
  double noise;

  int dimension() const { return spectrum->dimension(); }
  double modes() const { return spectrum->multiplicities().head(weights.size()).sum(); }

  /// The norm's factors on all the targets' levels, from the kernel before it was cut short.
  Vector factors(Norm norm) const;
  LevelProblem problem(std::size_t target, Norm norm) const;
  /// What a gradient adds to the norm's order: the power of 1/μ that ℓ grows like.
  double gradient_order(Norm norm) const;
  /// Whether the norm of the error stays finite as the levels grow in number.
  bool finite(std::size_t target, Norm norm) const;

  /// The targets at points of `spectrum`, a column each.
  Matrix values(const MatrixView& points) const;
  /// Each target's squared norm on the levels beyond the kernel's.
  Vector beyond_kernel(Norm norm) const;
};

}  // namespace heatfold
