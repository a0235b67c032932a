#pragma once

#include <functional>
#include <map>
#include <string>

#include "regression/observations.hpp"
#include "regression/posterior.hpp"
#include "regression/selection/holes.hpp"

namespace heatfold {

/// A heat or Matérn kernel on a manifold, as the error analysis needs it.
struct KernelRecord {
  std::optional<SpectralKernel> kernel;
  Vector level_weights;  ///< If they were given in place of a kernel.
  double regularization = 0;
};

/// A prior, conditioned on the observations and validated.
struct Inference {
  std::string name;
  std::map<std::string, double> parameters;
  std::optional<KernelRecord> record;
  std::vector<std::string> warnings;

  double amplitude = 0;
  double regularization = 0;         ///< Of ridge, and so of the noise.
  double filter_regularization = 0;  ///< Of the filter that gives the mean.
  HeldOut held_out;
  /// Leaves out each label in turn, in their order. Only where the holes do not, and it is cheap.
  std::function<HeldOut()> every_label;
  /// Dear, so it is called only for a prior that gets weight. It refers to the observations.
  std::function<SharedPosterior()> posterior;
};

/// A kernel whose shape has been chosen.
struct Prior {
  /// −log evidence of the labels on which the priors of one fit are compared.
  double cost = 0;
  bool on_graph = false;  ///< Whether it speaks only near the nodes of a cloud.
  std::optional<KernelRecord> record;
  /// The number of labels chooses how.
  std::function<Inference(const Observations&, const Holes&)> condition;
  bool sparse = false;  ///< Whether many labels take sparse solves.
  bool walled = false;  ///< Whether barriers part the pieces of its graph.
  double odds = 1;      ///< Beside the other priors, before any label is seen.
};

}  // namespace heatfold
