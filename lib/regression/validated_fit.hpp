#pragma once

#include "regression/likelihood/likelihood.hpp"
#include "regression/mixture.hpp"
#include "regression/prior/cloud_priors.hpp"
#include "regression/selection/weighing.hpp"

namespace heatfold {

/// Offers priors for the observations, given their layout in the file's metric.
using PriorSource =
    std::function<Priors(const Observations& observations, std::shared_ptr<const Layout> layout)>;

/// Every prior, conditioned on observations with Gaussian noise, validated at every gap size, and
/// weighed. Its members refer to each other, so it stays where it is made.
struct ValidatedFit {
  ValidatedFit(Observations its_observations, const PriorSource& source);
  ValidatedFit(const ValidatedFit&) = delete;
  ValidatedFit& operator=(const ValidatedFit&) = delete;

  /// The posteriors that have weight.
  Mixture mixture() const;
  std::optional<KernelRecord> record() const;

  Observations observations;
  Priors offered;
  Holes holes;
  std::vector<Inference> inferences;
  Gaps gaps;
  Trials trials;
  /// With a column for each inference. `off_graph` uses the ambient ones alone, if there are any.
  GapTable on_graph;
  GapTable off_graph;
  /// Of the first output. Empty for many labels and no ambient prior, where it would be dear.
  std::optional<LabelFit> each_label;

 private:
  void leave_out_each_label(const Matrix& weights);
};

/// A mixture of one posterior, the same at every gap, with a continuation if it is on a graph.
Mixture mixture_of(SharedPosterior posterior, double noise, double scale);

}  // namespace heatfold
