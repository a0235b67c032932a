#pragma once

#include "heatfold/report/report.hpp"

namespace heatfold {

class LearntSpectrum;
class Model;
struct Comparison;
struct Forecast;
struct Study;

/// The most points that a report shows. A larger cloud is thinned at random, with a fixed seed.
inline constexpr Index kReportPoints = 40'000;

/// The prediction, its gradient and its uncertainty at `points`, which are usually the cloud of the
/// fit; the spectrum; the validation curve; the residuals.
Report fit_report(const Model& model, const MatrixView& points);

/// The eigenfunctions on the cloud, and the eigenvalues beside Weyl's law.
Report spectrum_report(const LearntSpectrum& spectrum, bool geographic = false);

/// The errors of learnt spectra against the number of points.
Report comparison_report(const Comparison& comparison);

/// Measured errors beside the deterministic curve: against the number of labels with the theory's
/// slope, or against regularization.
Report study_report(const Study& study);

/// The error to expect from more labels.
Report forecast_report(const Forecast& forecast);

}  // namespace heatfold
