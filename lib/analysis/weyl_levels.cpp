#include "analysis/weyl_levels.hpp"

#include <array>
#include <cmath>

#include "heatfold/core/error.hpp"

namespace heatfold {

WeylLevels::WeylLevels(const VectorView& known_eigenvalues, const VectorView& known_multiplicities,
                       int dimension)
    : dimension(dimension) {
  // Three-point Gauss rules in log j, on panels that widen until j has grown by e^200.
  constexpr Index kPanels = 80;
  constexpr double kWidening = 1.07;
  constexpr std::array kNodes = {0.1127016653792583, 0.5, 0.8872983346207417};
  constexpr std::array kShares = {5.0 / 18, 8.0 / 18, 5.0 / 18};

  Index level = known_eigenvalues.size();
  if (level < 2 || !(known_eigenvalues[level - 1] > 0)) {
    throw InputError("Weyl's law needs an eigenvalue above zero");
  }
  const double modes = known_multiplicities.sum();
  const double edge = 1.5 * known_eigenvalues[level - 1] - 0.5 * known_eigenvalues[level - 2];
  eigenvalues.resize(level + 3 * kPanels);
  multiplicities.resize(eigenvalues.size());
  eigenvalues.head(level) = known_eigenvalues;
  multiplicities.head(level) = known_multiplicities;
  double start = 0;
  double width = 0.0625;
  for (Index panel = 0; panel < kPanels; ++panel, start += width, width *= kWidening) {
    for (std::size_t node = 0; node < kNodes.size(); ++node, ++level) {
      const double growth = start + width * kNodes[node];
      eigenvalues[level] = edge * std::exp(2 * growth / dimension);
      multiplicities[level] = modes * std::exp(growth) * width * kShares[node];
    }
  }
}

Vector WeylLevels::weights(const SpectralKernel& kernel, double stretch) const {
  return eigenvalues.unaryExpr([&](double eigenvalue) {
    return std::exp(log_weight(kernel, stretch * stretch * eigenvalue, dimension));
  });
}

}  // namespace heatfold
