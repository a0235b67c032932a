#pragma once

#include "regression/domain.hpp"
#include "regression/fields/bundle.hpp"
#include "regression/target_fit.hpp"

namespace heatfold {

struct Model::Parts {
  Schema schema;
  FitSummary summary;
  Labels labels;
  Filter filter;
  Index coordinates = 0;

  /// Their outputs, one after another, are the model's.
  std::vector<Response> responses;
  RowVector mean;
  /// A classifier's probabilities are the softmax of its scores times this.
  std::optional<double> sharpness;

  std::shared_ptr<const Spectrum> spectrum;  ///< If one was given.
  std::optional<Domain> domain;              ///< Unless that is exact.
  /// Of the manifold along which derivatives are taken. Zero for all coordinates.
  double thickness = 0;
  /// If the model is a vector field. Its one response then has an output for each component.
  std::shared_ptr<const Bundle> field;
  /// One for each response, or none.
  std::vector<KernelRecord> records;
};

/// Throws InputError unless the points are finite and have the model's coordinates and
/// covariates.
void require_queries(const Model::Parts& parts, const MatrixView& points);

/// The coordinates of some rows, as the posteriors take them.
Queries queries_at(const Model::Parts& parts, const MatrixView& points);

/// The rows of the points, in blocks of at most `size` that lie near each other.
std::vector<std::vector<Node>> neighborly_blocks(const MatrixView& points, Index size);

/// What a model is fitted on: a cloud, a spectrum, or a learnt spectrum and its cloud.
struct Geometry {
  std::optional<Laplacian> laplacian;
  std::shared_ptr<const Spectrum> spectrum;
  std::shared_ptr<const DomainMesh> mesh;  ///< If the cloud is that of a given domain.
  std::shared_ptr<const Bundle> bundle;    ///< If gradients or vectors were observed.

  static Geometry of(std::shared_ptr<const Spectrum> spectrum);
};

/// Joins the fits of the targets. `labelled` holds the labelled nodes of each.
Model assemble(const Geometry& geometry, std::vector<TargetFit> fits,
               const std::vector<std::vector<Node>>& labelled, Index rows,
               const FitOptions& options);

}  // namespace heatfold
