#pragma once

#include <functional>
#include <string>
#include <vector>

#include "regression/solution.hpp"
#include "regression/terms.hpp"

namespace heatfold {

/// One kernel, tuned and validated, that may join the blend.
struct Candidate {
  std::string name;
  std::map<std::string, double> parameters;
  std::optional<KernelRecord> record;
  Validation validation;
  /// The effective number of functions that it fits.
  double freedom = 0;
  std::vector<std::string> warnings;
  /// Adds its functions to a model, with a weight for each target. It refers to the Problem.
  std::function<void(Model::Parts&, const Vector& weights)> add_to;
};

/// Whether a fit follows its labels so closely that they can hold little noise.
inline bool nearly_interpolates(const Candidate& candidate, const Problem& problem) {
  return candidate.freedom > double(problem.size()) / 4;
}

/// A Matérn or Gaussian kernel of straight-line distance. With many labels it rests on a sample of
/// them, which is larger if it is to be `thorough`.
Candidate ambient_candidate(const Problem& problem, bool thorough);

/// Throws InputError unless the points are finite and have the spectrum's coordinates.
void require_points_of(const Spectrum& spectrum, const MatrixView& points);
/// The kernels that the options leave open on a given spectrum.
std::vector<KernelChoice> kernels_of_spectrum(const FitOptions& options);
/// The heat or Matérn kernel, or the options' level weights, on a given spectrum.
Candidate spectrum_candidate(const std::shared_ptr<const Spectrum>& spectrum, KernelChoice kernel,
                             const Problem& problem);

struct Thinned;
class NeighborSample;

/// The heat or Matérn kernel on a graph's eigenpairs. Unless the options give their number, it
/// doubles while that helps.
Candidate truncated_candidate(const Thinned& thinned, KernelChoice kernel, const Problem& problem,
                              Index fewest, Index most);

/// Unlabelled nodes of the graph on which an untruncated kernel is solved. A Gram matrix takes a
/// solve for each label, and the factor fills in unless the graph is `planar`.
Index solving_nodes(const Problem& problem, bool planar);
/// Whether the untruncated Matérn kernel can honour the options.
bool can_be_untruncated(const Problem& problem, int dimension);
/// The untruncated Matérn kernel of the whole Laplacian, in the shape that suits the `coarse` one.
Candidate matern_candidate(const Thinned& coarse, const Problem& problem);
/// The Matérn kernel on a plain neighbour graph. Lengths count steps, and shrink where points
/// crowd.
Candidate neighbor_candidate(const NeighborSample& sample, const Problem& problem, Index neighbors);

/// The held-out mean square over the labels' own, averaged over the targets that vary.
double relative_error(const Validation& validation, const Problem& problem);

}  // namespace heatfold
