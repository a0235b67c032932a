#pragma once

#include <algorithm>

#include "command.hpp"
#include "heatfold/core/error.hpp"
#include "heatfold/regression/exact_fit.hpp"

namespace heatfold::cli {

/// The arguments of a fit with exact kernels.
struct ManifoldInput {
  /// The kernels that only an exact manifold has.
  static constexpr std::array<std::string_view, 3> kKernels = {"power-law", "relu-tangent",
                                                               "laplace"};

  std::string name;
  std::optional<double> radius;
  std::optional<double> exponent;

  static bool owns(const std::string& kernel) {
    return std::find(kKernels.begin(), kKernels.end(), kernel) != kKernels.end();
  }

  void declare(Options& options) {
    options.add("--manifold NAME", name, "Use the exact kernels of this manifold")
        .one_of({"circle", "sphere", "torus", "ball"});
    options.add("--radius R", radius, "Its radius, in place of the one measured");
    options.add("--exponent GAMMA", exponent, "The power-law kernel's exponent");
  }

  void check(const std::string& kernel) const {
    if (name.empty() && owns(kernel)) throw InputError("--kernel " + kernel + " needs --manifold");
    if (name.empty() && radius) throw InputError("--radius needs --manifold");
    if (exponent.has_value() != (kernel == "power-law")) {
      throw InputError("--kernel power-law and --exponent go together");
    }
  }

  Model fit(const MatrixView& points, const MatrixView& targets, FitOptions options,
            const std::string& kernel) const {
    const Manifold manifold = Manifold::through(name, points, options.dimension, radius);
    OtherKernel other;
    if (exponent) other = PowerLaw{*exponent};
    if (kernel == "relu-tangent") other = relu_tangent_profile();
    if (kernel == "laplace") {
      other = laplace_profile(options.length.value_or(manifold.radius) / manifold.radius);
      options.length.reset();
    }
    return heatfold::fit(manifold, points, targets, options, other);
  }
};

}  // namespace heatfold::cli
