#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "heatfold/kernel/ambient.hpp"
#include "heatfold/laplacian/laplacian.hpp"
#include "heatfold/regression/model.hpp"

namespace heatfold {

/// A model is its prior mean plus terms. While they are summed, `std` and `gradient_std` hold
/// variances. A term adds what `sum` has room for.
using TermSum = Prediction;

/// Where a query lies relative to the cloud.
struct Footing {
  Vector presence;  ///< 1 on the cloud, falling smoothly to 0 far from it.
  std::vector<Support> support;
};

/// Every kernel that lives on the cloud, summed at its nodes, so that one stencil serves them all.
struct CloudTerm {
  /// With no values yet.
  CloudTerm(const Laplacian& geometry, std::optional<int> degree);

  Laplacian laplacian;
  Stencil stencil;
  double reach = 0;                     ///< Queries further than this from every node are far.
  std::vector<Node> unlabelled_pieces;  ///< Ascending.
  Matrix values;                        ///< Nodes × T, or empty.
  Matrix variances;  ///< Nodes × 2T: of the values, then of the gradients, summed over directions.

  /// Whether derivatives are restricted to fewer directions than there are coordinates.
  bool curved() const;
  bool is_unlabelled(Node piece) const;
  Footing footing(const MatrixView& points, const LocatedQueries& located) const;
  /// If `directed` and curved, returns the directions of derivatives as Stencil::tangents() does.
  Matrix add(const LocatedQueries& points, bool directed, TermSum& sum) const;
  void add_variances(const LocatedQueries& points, const Matrix& tangents, TermSum& sum) const;

  /// Without the Laplacian, which the model keeps.
  Archive save() const;
  static CloudTerm load(const Archive& archive, const Laplacian& laplacian, Index outputs);
};

/// Whether tangent spaces mean anything on the cloud.
inline bool is_manifold(const Laplacian& laplacian) { return laplacian.stencil().degree() > 0; }

/// How far from its nearest node a point of the manifold may lie.
double reach_of(const Laplacian& laplacian);

/// Σ_i coefficients(i, t) k(x − origin, centres_i), restricted to the manifold.
struct AmbientTerm {
  AmbientKernel kernel;
  RowVector origin;
  Matrix centres;
  Matrix coefficients;
  Matrix error_factor;  ///< R, in the variance k(x, x) − |Rᵀk(x)|².
  Vector amplitude;     ///< What that is multiplied by, for each target.

  Matrix values(const MatrixView& points) const;
  /// `tangents` are empty unless the cloud is curved.
  void add(const MatrixView& points, const CloudTerm& cloud, const Matrix& tangents,
           TermSum& sum) const;

  Archive save() const;
  static AmbientTerm load(const Archive& archive, Index coordinates, Index outputs);
};

/// Functions of an exact spectrum: combinations of its modes, or of its kernel at `centres`.
struct SpectrumTerm {
  SpectrumTerm(std::shared_ptr<const Spectrum> spectrum, Vector level_weights, Matrix centres,
               Matrix coefficients, Matrix error_factor, Vector amplitude);

  std::shared_ptr<const Spectrum> spectrum;
  Vector level_weights;
  Matrix centres;  ///< Empty in the primal form.
  Matrix coefficients;
  Matrix error_factor;  ///< As Solution::error_factor().
  Vector amplitude;
  std::shared_ptr<const Field> field;

  void add(const MatrixView& points, TermSum& sum) const;

  /// Without the spectrum, which the model keeps.
  Archive save() const;
  static SpectrumTerm load(const Archive& archive, std::shared_ptr<const Spectrum> spectrum,
                           Index outputs);
};

inline bool has_shape(const Matrix& matrix, Index rows, Index columns) {
  return matrix.rows() == rows && matrix.cols() == columns;
}

/// Which derivatives `sum` has room for.
Derivatives derivatives_of(const Evaluation& sum);
void add_evaluation(const Evaluation& term, Evaluation& sum);

/// exp of each row, scaled to sum to 1.
Matrix softmax(const MatrixView& scores);

/// The heat or Matérn kernel of most weight.
struct KernelRecord {
  std::optional<SpectralKernel> kernel;
  Vector level_weights;  ///< If they were given in place of a kernel.
  Vector regularization;
};

struct Model::Parts {
  Schema schema;
  FitSummary summary;
  Labels labels;
  Filter filter;
  Index coordinates = 0;

  RowVector mean;
  RowVector prior_variance;
  RowVector noise_variance;
  RowVector calibration;  ///< Multiplies the terms' variances.
  /// A classifier's probabilities are the softmax of its scores times this.
  std::optional<double> sharpness;

  std::shared_ptr<const Spectrum> spectrum;  ///< If one was given.
  std::optional<KernelRecord> record;

  std::optional<CloudTerm> cloud;
  std::vector<AmbientTerm> ambient;  ///< Only beside a cloud.
  std::vector<SpectrumTerm> spectral;
};

/// A function's variance counts up to this many times the labels' own.
inline constexpr double kLargestVariance = 4;

}  // namespace heatfold
