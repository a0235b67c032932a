#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "heatfold/io/archive.hpp"

namespace heatfold {

/// One kernel that the fit tried. Vectors have an entry for each target, or each class.
struct KernelSummary {
  std::string name;  ///< "heat", "matern", "neighbor-matern", "ambient" or "custom".
  /// Those of "time", "smoothness", "length" and "modes" that apply.
  std::map<std::string, double> parameters;
  Vector regularization;
  Vector weight;  ///< Its share in the blend.
  Vector validation_rmse;
};

/// Validation error against regularization, for the kernel of most weight.
struct ValidationCurve {
  std::string kernel;
  Vector regularization;
  Matrix rmse;  ///< A row for each regularization, a column for each target.
};

/// What a fit found. Validation leaves one labelled point out at a time; when labels are many, it
/// uses a sample of them. A classifier's errors are those of its class scores.
struct FitSummary {
  Index points = 0;  ///< Input rows.
  Index labels = 0;  ///< Labelled rows.
  int dimension = 0;
  Index components = 0;
  std::string filter;

  Vector validation_rmse;                     ///< For each target.
  std::optional<double> validation_accuracy;  ///< For a classifier.
  Vector noise;  ///< The estimated standard deviation of a label of weight 1, for each target.
  std::vector<KernelSummary> kernels;
  ValidationCurve curve;

  std::vector<Node> validated;  ///< Rows of Model::labels().
  Matrix residuals;             ///< At those rows: the label minus its held-out prediction.

  std::string verdict;  ///< How much the geometry helped, in plain words.
  std::vector<std::string> warnings;

  Archive save() const;
  static FitSummary load(const Archive& archive);
};

}  // namespace heatfold
