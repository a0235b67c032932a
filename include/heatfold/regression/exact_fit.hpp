#pragma once

#include <variant>

#include "heatfold/manifolds/dot_product.hpp"
#include "heatfold/manifolds/manifold.hpp"
#include "heatfold/regression/fit.hpp"

namespace heatfold {

/// A kernel that FitOptions cannot name: a power law, or on a sphere a dot-product kernel.
using OtherKernel = std::variant<std::monostate, PowerLaw, AngleProfile>;

/// Fits with the exact kernels of a sphere, torus or ball, in the smaller of the primal and dual
/// forms. Unless `options.modes` is given, a tail bound sets the number of levels, within a budget.
Model fit(const Manifold& manifold, const MatrixView& points, const MatrixView& targets,
          const FitOptions& options = {}, const OtherKernel& other = {});

}  // namespace heatfold
