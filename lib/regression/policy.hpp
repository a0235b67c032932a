#pragma once

#include <algorithm>
#include <cmath>

#include "heatfold/core/types.hpp"

/// Every threshold of a fit, with its reason.
namespace heatfold::policy {

// Linear algebra. These change the cost, and the answer only by an approximation's error.

/// Up to this many labels, their Gram matrix is factored whole.
inline constexpr Index kDenseLabels = 2000;
/// Beyond that, kriging works on patches. Their size is √(this / labels), so that all of them
/// together cost about the same whatever the number of labels,
inline constexpr double kPatchWork = 2e9;
/// but no less than this, below which the labels that are left out begin to matter.
inline constexpr Index kSmallestPatch = 128;
/// In more coordinates than this, the nearest labels no longer screen a point from the others.
inline constexpr Index kFewCoordinates = 4;
/// From so many queries for each label, the variances of few labels come from local summaries.
inline constexpr Index kQueriesALabel = 8;
/// A trial's patch is about its one point, and so may be smaller, unless the coordinates are many.
inline Index trial_patch(Index coordinates) {
  return kSmallestPatch * (coordinates <= kFewCoordinates ? 1 : 3) / 2;
}
/// From this many spacings off the labels, a patch must hold a gap's whole rim, and is this large.
inline constexpr double kGapSpacings = 2;
inline constexpr Index kGapPatch = 800;
/// Labels are averaged where that adds less than this share to the average's noise variance.
inline constexpr double kBinningLoss = 0.01;
/// Any graph this small has a cheap sparse factor, however tangled it is.
inline constexpr Index kAlwaysFactored = 3000;
/// Unlabelled nodes times labels, for a graph kernel's Gram matrix, which takes a solve a label.
inline constexpr Index kGramWork = 10'000'000;
inline constexpr Index kMostGramNodes = 50'000;
/// A series gets so many times those nodes, since the heat kernel takes a graph's grain for noise.
inline constexpr Index kFinerGram = 4;
/// Up to this whole order a Matérn kernel is so many solves. Beyond the second, rounding ruins its
/// sparse inverse.
inline constexpr int kHighestOrder = 12;
inline constexpr int kHighestSparseOrder = 3;
/// Any other kernel is a series, right to this share of its weight plus the noise, which moves a
/// fit by no more. Until the noise is known, the floor stands for it: few graphs are more exact.
inline constexpr double kKernelTolerance = 0.01;
inline constexpr double kKernelFloor = 1e-8;
/// A sparse solve costs about so many sparse products: on a curve or surface, and otherwise.
inline constexpr Index kPlanarSolve = 3;
inline constexpr Index kSolidSolve = 40;
/// With many labels, its fit and its draws are solved to these shares of their misfit.
inline constexpr double kFitTolerance = 0.01;
inline constexpr double kDrawTolerance = 0.05;
/// There, a filter takes at most so many ridge fits. Only the cut-off needs them all, and its edge
/// is then sharp to about a tenth of λ.
inline constexpr Index kFilterSteps = 40;
/// A graph posterior keeps draws of its error: this many numbers, within the bounds that follow.
inline constexpr Index kStoredErrors = 4'000'000;
inline constexpr Index kFewestDraws = 24;
inline constexpr Index kMostDraws = 128;

// The search.

/// Priors are compared on this many well-spread labels, on a graph of this many more nodes.
inline constexpr Index kAuditionLabels = 256;
inline constexpr Index kAuditionNodes = 1000;
/// A kernel that stands alone takes its shape from so many.
inline constexpr Index kShapeLabels = 500;
inline constexpr Index kShapeNodes = 2000;
/// A prior that loses there by this many chance_difference() is dropped, and so is one that
/// loses to another on the graph by the second. Where noise leaves little to explain, there is
/// little to catch up on: beyond chance, it may lose only the third, as a share of that.
inline constexpr double kAuditionMargin = 5;
inline constexpr double kGraphMargin = 2;
inline constexpr double kLostEvidence = 0.1;
/// An ambient kernel's likelihood is exact for this many labels, and takes this many more terms.
inline constexpr Index kExactTerms = 256;
inline constexpr Index kVecchiaTerms = 2400;
/// The kernels that are kept take their last steps on so many, since a sample has its quirks.
inline constexpr Index kFinalTerms = 8000;
/// The terms come in runs, each given three times as many labels. Runs are twice as long where the
/// coordinates are many, or the labels no more than this: there the error would decide close cases.
inline constexpr Index kRun = 12;
inline constexpr Index kLongRunLabels = 1000;
/// A kernel for wide gaps is tuned on the coarsest of every so many labels.
inline constexpr Index kCoarseShare = 8;
/// Whether a metric is worth learning shows on so many labels, which spares a tree of all.
inline constexpr Index kScoutedLabels = 200'000;
/// No kernel is the truth, so the log evidence of n labels differs between kernels by chance, by
/// about this much. A richer kernel must gain more, and weights are tempered by it.
inline double chance_difference(Index labels) { return std::sqrt(double(labels)) / 3; }
/// A search stops at a gain in log-likelihood that no prediction would show.
inline double negligible_gain(Index terms) { return 0.03 + double(terms) / 30'000; }
/// A metric may turn the axes of so many coordinates, and scale those of so many.
inline constexpr Index kTurnedAxes = 4;
inline constexpr Index kScaledAxes = 64;
/// Points of the unit sphere whose centroid is this far out (a cap of 37°) have one tangent plane.
inline constexpr double kFlatCentroid = 0.9;
/// The least noise variance beside a kernel's own. Below it, rounding would show in the fit.
inline constexpr double kLeastNugget = 1e-11;
/// A smaller cloud shows no geometry.
inline constexpr Index kFewestNodes = 50;
/// Eigenpairs start from the first number, and double up to the second while the last one's weight
/// is over this share of λ. A kernel that stands alone and needs more is applied as a series,
/// unless the labels are many and the third number will do: so smooth a kernel is slow to iterate
/// on.
inline constexpr Index kFirstModes = 64;
inline constexpr Index kFewModes = 256;
inline constexpr Index kMostModes = 1024;
inline constexpr double kLastMode = 0.1;
/// A series is tuned on this many labels. Most lie in so many clusters, which show the fine scales.
/// A curve or surface gets so many more nodes.
inline constexpr Index kTuningLabels = 1000;
inline constexpr Index kTuningClusters = 16;
inline constexpr Index kTuningNodes = 20'000;

// A given domain.

/// Its mesh has about so many nodes beside the labels and the boundary's corners.
inline constexpr Index kDomainNodes = 6000;
/// A label may lie outside by this share of its diameter. More is a mistake, not a coarse outline.
inline constexpr double kJustOutside = 0.05;
/// All labels may lower the λ of that tuning only to this share. A lower one would strain the
/// kernel to fit detail that is too fine for it, which takes hundreds of iterations.
inline constexpr double kLeastOfTuned = 0.4;

// The likelihood.

/// A fit is repeated with new weights, or without outliers, at most so many times.
inline constexpr int kMostRounds = 6;
/// An outlier's held-out residual is so many times its neighbours'. It is gross if it is also so
/// many deviations of the labels, or if such labels hold this share of all squared residuals.
inline constexpr double kOutlierDeviations = 5;
inline constexpr double kGrossShare = 0.3;

// Gradients and vector fields.

/// Vectors lie along a cloud's manifold if that holds this share of their squares.
inline constexpr double kTangentShare = 0.9;
/// A patch of slopes has so many near rows, and a quarter as many from all over.
inline constexpr Index kSlopePatch = 320;
/// Patches agree on the function's level only if one row in so many is a value. With fewer, all
/// rows are solved at once, up to this limit.
inline constexpr Index kRowsAValue = 30;
inline constexpr Index kMostJointSlopes = 10'000;

// Classes.

/// With fewer labels a class than the first, nothing can be validated. Up to the second, heat flow
/// still gains on a clustered cloud that has this many nodes for each label.
inline constexpr Index kValidatedLabelsAClass = 3;
inline constexpr Index kFewLabelsAClass = 15;
inline constexpr Index kNodesALabel = 5;

// Validation, weighing and calibration.

/// Holes grow fourfold up to this many labels, and an eighth of all.
inline constexpr Index kLargestHole = 4096;
/// For each size above 1, at most so many holes, and about so many scored labels.
inline constexpr Index kHolesOfASize = 128;
inline constexpr Index kTrialsOfASize = 512;
/// Error bars follow the held-out errors of so many of the nearest labels.
inline constexpr Index kRimLabels = 32;
inline constexpr double kRoughnessExponents[] = {0, 0.25, 0.5, 0.75, 1};
/// How far held-out errors are expected to move a weight from what the evidence suggests. From
/// one gap size to the next it is half of that, and noise lessens both.
inline constexpr double kWeightSpread = 0.25;
/// Beyond so many doublings of the usual gap, few holes bear on the weights.
inline constexpr Index kTrustedDoublings = 2;
/// A prior with less weight than this costs more time than it gains in accuracy.
inline constexpr double kLeastWeight = 0.1;
/// Bars that are too narrow mislead more than wide ones. So a variance is raised by its standard
/// error or, if that is more, for the six or so parameters that were tuned on the same labels.
inline double allowance(double trials, Index labels) {
  return 1 + std::max(std::sqrt(2 / trials), 6 / double(labels));
}
/// With fewer labels, the fit warns that it cannot be validated.
inline constexpr Index kFewestLabels = 10;
/// A function's variance counts up to this many times the labels' own.
inline constexpr double kLargestVariance = 4;

}  // namespace heatfold::policy
