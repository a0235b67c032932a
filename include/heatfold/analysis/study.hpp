#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "heatfold/analysis/norms.hpp"
#include "heatfold/regression/filter.hpp"

namespace heatfold {

/// Regression of a target of known smoothness from uniform random labels. A study covers every
/// combination of the lists, and one decomposition serves all filters, targets and norms.
struct StudyOptions {
  std::string manifold = "sphere";  ///< "circle", "sphere", "torus" or "ball".
  std::vector<int> dimensions;      ///< By default 2, or the circle's 1.
  std::vector<Index> ambient;       ///< Numbers of coordinates to lift the manifold into.

  /// "exact", or "graph": the basis is learnt from a cloud of which the labels are part.
  std::string basis = "exact";
  Index cloud_points = 50'000;
  std::optional<double> curved;  ///< Bends the cloud isometrically, as SampleOptions::curved.

  std::string kernel = "heat";  ///< "heat", "matern" or "power-law".
  std::optional<double> time;   ///< By default 0.05, 0.1, and from three dimensions 0.2.
  Matern matern = {1.5, 1};
  std::optional<double> exponent;  ///< Of the power law. By default the dimension, so that b = 2.
  /// The level at which the kernel stops. By default the last with μ ≥ e⁻²⁹, up to level 200 or 625
  /// modes (300 learnt ones). The target stops there too, or for the heat kernel at three times
  /// that.
  std::optional<Index> last_level;

  std::optional<std::string> target;  ///< See target_family_named(); by default the usual one.
  std::vector<double> smoothness;     ///< By default 0.5 for the heat kernel, else 1.
  std::optional<double> noise;        ///< σ. By default 0.5 for the heat kernel, else 1.

  std::vector<Filter> filters;  ///< By default ridge for rates, and all five for curves.
  std::vector<Norm> norms = {Norm{}};
  Index repeats = 10;  ///< Independent draws of the labelled points.
  std::uint64_t seed = 0;
};

/// Squared errors, infinite if the untruncated target or fit has no finite norm.
struct ErrorPoint {
  Index labels;
  double regularization;
  double error;   ///< The mean over the draws of bias + variance, each exact given the points.
  double margin;  ///< Half the width of its 95 % interval. NaN after a single draw.
  double bias;
  double variance;
  double curve;                ///< The deterministic curve of the exact kernel.
  double effective_dimension;  ///< N₁
  bool interpolating;          ///< See RateTheory::interpolates().
};

/// Exponents of decay: slopes of log error against log RateTheory::scale(). NaN if there is none.
struct Slopes {
  std::string against;  ///< "1/n" or "log(n)^(m/2)/n".
  double measured;
  double margin;  ///< Half the width of its 95 % interval.
  double curve;
  double theory;
  double minimax;  ///< In L².
  bool saturated;
};

struct ErrorSeries {
  int dimension;
  Index ambient;
  Index modes;  ///< Of the kernel, as far as an Index holds them.
  Filter filter;
  double smoothness;
  Norm norm;
  std::vector<ErrorPoint> points;
  std::optional<Slopes> slopes;  ///< Of rates only.
};

struct Study {
  std::vector<ErrorSeries> series;
  std::vector<std::string> notes;  ///< What a reader should know, in plain words.
};

struct RateOptions {
  std::vector<Index> labels = {1000, 2000, 4000, 8000, 16000};
  /// "theory", or "best": the regularization at which each series' own curve is lowest.
  std::string schedule = "theory";
  std::optional<double> decay;  ///< θ, for the schedule λ = n^(−θ) in place of those.
};

/// Error against the number of labels.
Study rate_study(const StudyOptions& study, const RateOptions& options = {});

struct CurveOptions {
  std::vector<Index> labels = {1000};   ///< Each has its own series.
  std::vector<double> regularizations;  ///< By default four to the decade, around the best.
};

/// Error against regularization.
Study curve_study(const StudyOptions& study, const CurveOptions& options = {});

}  // namespace heatfold
