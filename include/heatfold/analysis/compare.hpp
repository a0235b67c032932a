#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heatfold/laplacian/laplacian.hpp"
#include "heatfold/manifolds/manifold.hpp"
#include "heatfold/manifolds/sample.hpp"

namespace heatfold {

struct CompareOptions {
  /// The sizes of the clouds. For a given cloud, of random subsets; by default all of it.
  std::vector<Index> points;
  std::vector<double> times;
  /// By default whole levels: about 100 modes, or up to 500 if the shortest time needs them, but no
  /// more than a tenth of the smallest cloud.
  std::optional<Index> modes;
  bool refine = false;
  LaplacianOptions laplacian;
};

/// Relative errors of a learnt spectrum.
struct SpectrumErrors {
  /// The mean over the modes, the constant apart.
  double eigenvalues;
  /// The root mean square sine of the angles to an exact level, averaged over the whole levels.
  double eigenspaces;
  /// In the Frobenius norm of H_t on 600 of the points, against the untruncated kernel.
  double heat;
};

struct ComparisonRow {
  Index points;
  double time;
  bool refined;
  SpectrumErrors errors;
  double volume_error;
  /// The heat error that exact eigenpairs would leave, cut off after the same whole levels.
  double truncation_error;
};

/// The p of error ∝ n^(−p), by least squares. Times the dimension, it is the order in the spacing.
struct ConvergenceOrders {
  double time;
  SpectrumErrors orders;
};

struct Comparison {
  Index modes;
  std::vector<ComparisonRow> rows;        ///< By size, then by time.
  std::vector<ConvergenceOrders> orders;  ///< For each time, if there are several sizes.
  std::vector<std::string> warnings;
};

/// Learns the spectra of clouds drawn on a circle, sphere or torus, and measures their errors.
Comparison compare(std::string_view shape, const SampleOptions& sampling,
                   const CompareOptions& options);

/// The same for a given cloud. Manifold::through() finds its manifold.
Comparison compare(const Manifold& manifold, const MatrixView& cloud,
                   const CompareOptions& options);

}  // namespace heatfold
