#pragma once

#include <memory>
#include <string_view>

#include "heatfold/manifolds/exact_spectrum.hpp"
#include "heatfold/manifolds/sample.hpp"

namespace heatfold {

inline constexpr Index kMaxTargetLevel = 10'000;

/// The energy E_k of Σ coefficients_j e_j on each level: the sum of its squared coefficients there.
Vector level_energies(const Spectrum& spectrum, const VectorView& coefficients);

/// A function on a manifold whose energy E_k on each level is known. Copies share the data.
class Target {
 public:
  /// The function Σ √(E_k / Z_k(p, p)) Z_k(p, ·), which is symmetric about the pole p.
  static Target zonal(std::shared_ptr<const Eigenbasis> basis, Vector energies,
                      const RowVector& pole);
  /// Σ coefficients_j e_j, over as many modes as there are coefficients.
  static Target from_coefficients(std::shared_ptr<const Eigenbasis> basis,
                                  const VectorView& coefficients);

  /// For each level of the basis.
  const Vector& energies() const { return energies_; }
  /// On the first `count` modes.
  Vector coefficients(Index count) const;

  std::shared_ptr<const Field> field() const;
  /// The function with each of its first levels multiplied by a factor, and the rest dropped.
  std::shared_ptr<const Field> field(const VectorView& level_factors) const;
  Vector values(const MatrixView& points) const;

 private:
  Target() = default;

  std::shared_ptr<const Eigenbasis> basis_;
  Vector energies_;
  Matrix pole_;        ///< One row, or none if the target is not zonal.
  Vector amplitudes_;  ///< The weight of each Z_k(p, ·), or else of each e_j.
};

/// Ways to be of smoothness s for a kernel with weights μ_k: every α-norm with α < s is finite.
/// With s < 1 the target is outside the kernel's own space, and the kernel is misspecified.
enum class TargetFamily {
  kPowerLaw,     ///< Zonal, E_k = μ_k^s / (k + 1). The s-norm diverges like a logarithm.
  kExponential,  ///< Zonal, E_k = μ_k^s / (k + 1)². The s-norm is finite, and no higher one.
  kGapped,       ///< gapped_coefficients() with a gap of 2. Not for the heat kernel.
};

/// "power-law", "exponential" or "gapped". Throws InputError, listing them, for any other.
TargetFamily target_family_named(std::string_view name);

/// Exponential for the heat kernel, else power-law.
TargetFamily usual_target_family(const SpectralKernel& kernel);

/// c_j = i^(−(a + 1)/2) on mode number j = ⌈i^q⌉, for i = 1, 2, ..., and 0 elsewhere. For a kernel
/// with decay exponent b the smoothness is a / qb. A `gap` q of 1 leaves no mode out.
Vector gapped_coefficients(Index modes, double decay, double gap);

/// A target of smoothness s on all the levels of `spectrum`. The pole is on the first axis.
Target smooth_target(const ExactSpectrum& spectrum, const SpectralKernel& kernel, double smoothness,
                     TargetFamily family);

struct LabelOptions {
  TargetFamily family = TargetFamily::kExponential;
  double smoothness = 1;
  /// The kernel that the smoothness refers to: `heat` for an exponential target, else `matern`.
  Heat heat = {0.1};
  Matern matern = {1.5, 1};
  /// By default level 200, or the one that holds mode 5,000 if that comes first.
  std::optional<Index> last_level;
  double noise = 0;             ///< The standard deviation of Gaussian noise on each value.
  std::optional<Index> labels;  ///< The values after so many are NaN.
  bool gradient = false;
};

struct LabelledSample : Sample {
  Vector values;
  Matrix gradients;  ///< Of the noise-free target, if they were asked for.
};

/// A sample of a circle, sphere, torus or ball, with a smooth_target() that is the same for every
/// seed.
LabelledSample labelled_sample(std::string_view shape, const SampleOptions& cloud,
                               const LabelOptions& options = {});

}  // namespace heatfold
