#pragma once

#include "regression/candidate.hpp"

namespace heatfold {

/// The parts of a model that has a geometry but no functions yet.
Model::Parts parts_on(const Laplacian& laplacian, const std::vector<Node>& labelled);
Model::Parts parts_on(std::shared_ptr<const Spectrum> spectrum, const MatrixView& labelled_points);

/// What a model keeps of its labels, and what its validation is measured against.
struct LabelFacts {
  double count;
  RowVector mean;
  RowVector variance;
  RowVector scatter;  ///< Of the rows about their merged labels.
  Vector validated_shares;
  double typical_share;
};

/// Adds the candidates with their weights, calibrates the error bars on their held-out residuals,
/// and fills in the summary's figures.
void add_candidates(Model::Parts& parts, const std::vector<Candidate>& candidates,
                    const Matrix& weights, const LabelFacts& facts, const FitOptions& options);

/// The same, and all else that a model knows of its problem.
Model::Parts assemble(Model::Parts parts, const std::vector<Candidate>& candidates,
                      const Matrix& weights, const Problem& problem);

/// One model from several on the same geometry, of one target each. It keeps no labels.
Model::Parts joined_targets(const std::vector<Model::Parts>& models);

}  // namespace heatfold
