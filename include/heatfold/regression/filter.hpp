#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <variant>

#include "heatfold/core/types.hpp"

namespace heatfold {

// A filter φ(z) stands in for 1/z on a kernel's eigenvalues, at a regularization λ.
// Its remainder ψ(z) = 1 − zφ(z) is the share of a component that the fit leaves out.

/// ψ = λ / (z + λ)
struct Ridge {};

/// ψ = (λ / (z + λ))^p, for a real p ≥ 1.
struct IteratedRidge {
  double iterations = 2;
};

/// ψ = exp(−z/λ): gradient flow to time 1/λ.
struct GradientFlow {};

/// ψ = (1 − ηz)^(1/ηλ): 1/ηλ steps of size η.
struct GradientDescent {
  std::optional<double> step;  ///< By default 0.4/κ², where κ² bounds the kernel.
};

/// ψ = 1 if z < λ, else 0.
struct Cutoff {};

using Filter = std::variant<Ridge, IteratedRidge, GradientFlow, GradientDescent, Cutoff>;

/// In the order of the variant.
inline constexpr std::array<std::string_view, 5> kFilterNames = {
    "ridge", "iterated-ridge", "gradient-flow", "gradient-descent", "cutoff"};

inline std::string_view name(const Filter& filter) { return kFilterNames.at(filter.index()); }

/// Throws InputError, listing the names, for any other.
Filter filter_named(std::string_view name);

/// The filter with its default step filled in, for a kernel with K(x, x) ≤ `bound`.
Filter with_step(Filter filter, double bound);

/// φ and ψ, each to full relative accuracy. A negative z, from rounding, counts as zero. Gradient
/// descent needs its step. They throw InputError for a parameter out of range.
double filter_value(const Filter& filter, double regularization, double z);
double filter_remainder(const Filter& filter, double regularization, double z);
Vector filter_values(const Filter& filter, double regularization, const VectorView& z);
Vector filter_remainders(const Filter& filter, double regularization, const VectorView& z);

/// The largest a for which z^a ψ(z) ≲ λ^a; infinite for flow, descent and cut-off.
double qualification(const Filter& filter);

}  // namespace heatfold
