#include "regression/assembly.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "geometry/sampling.hpp"
#include "heatfold/laplacian/learnt_spectrum.hpp"
#include "regression/blind_spots.hpp"

namespace heatfold {
namespace {

/// Scales the variances so that the held-out residuals, over their predicted deviations, have a
/// mean square of 1. The residuals of few labels flatter a fit that was tuned on them. If more than
/// a twentieth of them then lie outside their 95 % intervals, the error bars widen further.
void calibrate(Model::Parts& parts, const std::vector<Candidate>& candidates, const Matrix& weights,
               const LabelFacts& facts) {
  constexpr double kTunedParameters = 6;
  const Matrix& residuals = parts.summary.residuals;
  Matrix latent = Matrix::Zero(residuals.rows(), residuals.cols());
  RowVector noise = RowVector::Zero(residuals.cols());
  for (Index k = 0; k < weights.rows(); ++k) {
    const Validation& validation = candidates[k].validation;
    latent += validation.latent * weights.row(k).cwiseProduct(validation.amplitude.transpose());
    noise += weights.row(k).cwiseProduct(validation.noise.transpose());
  }
  RowVector by_mean(noise.size());
  RowVector by_tail(noise.size());
  for (Index t = 0; t < noise.size(); ++t) {
    const Eigen::ArrayXd expected =
        latent.col(t).array().min(kLargestVariance * facts.variance[t]) +
        noise[t] / facts.validated_shares.array();
    const Vector squares = (1 + kTunedParameters / facts.count) *
                           (expected > 0).select(residuals.col(t).array().square() / expected, 0);
    by_mean[t] = squares.mean();
    by_tail[t] = quantile({squares.begin(), squares.end()}, 0.95) / (1.96 * 1.96);
  }
  noise /= facts.typical_share;
  parts.summary.noise = (by_mean.cwiseProduct(noise) + facts.scatter).cwiseSqrt();
  parts.calibration = by_mean.cwiseMax(by_tail);
  parts.noise_variance = parts.calibration.cwiseProduct(noise) + facts.scatter;
}

/// The softmax's scale that best predicts the held-out classes. Each counts as slightly
/// uncertain, as in Platt's method, or a flawless validation would make the scale infinite.
double likeliest_sharpness(const Matrix& scores, const Matrix& indicators, const Vector& shares) {
  const double doubt = 1 / double(scores.rows() + 2);
  const Matrix truth = (1 - doubt) * indicators.array() + doubt / double(scores.cols());
  const auto cost = [&](int step) {
    const Matrix logs = softmax(std::exp2(step / 8.0) * scores).array().max(1e-300).log();
    return -double(scores.rows()) * shares.dot(truth.cwiseProduct(logs).rowwise().sum()) /
           shares.sum();
  };
  return std::exp2(descend(cost, 16, -16, 56, 8).place / 8.0);
}

void make_classifier(Model::Parts& parts, const Problem& problem) {
  const Matrix indicators = problem.labels.targets(problem.validated, Eigen::all);
  const Matrix scores = indicators - parts.summary.residuals;
  const Vector shares = problem.shares(problem.validated);
  parts.sharpness = likeliest_sharpness(scores, indicators, shares);
  double right = 0;
  for (Index i = 0; i < scores.rows(); ++i) {
    Index likeliest = 0;
    scores.row(i).maxCoeff(&likeliest);
    right += shares[i] * indicators(i, likeliest);
  }
  parts.summary.validation_accuracy = right / shares.sum();
}

std::string verdict_on(const FitSummary& summary, const RowVector& variance) {
  const auto share_of = [](const Vector& error, const Vector& reference) {
    const Eigen::ArrayXd ratios = error.array() / reference.array();
    return std::exp((reference.array() > 0).select(ratios.log(), 0).mean());
  };
  if (variance.isZero(0)) return "Every label has the same value, so the model is that constant.";
  if (share_of(summary.validation_rmse, variance.cwiseSqrt()) > 0.98) {
    return "The labels show no pattern: in validation the model is no better than their mean.";
  }
  const auto ambient = std::find_if(summary.kernels.begin(), summary.kernels.end(),
                                    [](const auto& kernel) { return kernel.name == "ambient"; });
  if (ambient == summary.kernels.end()) {
    return "The model rests on the geometry alone: no ambient kernel was fitted beside it.";
  }
  if (summary.kernels.size() == 1)
    return "The geometry was not used: the model is an ambient kernel.";
  const double gain = 100 * (1 - share_of(summary.validation_rmse, ambient->validation_rmse));
  if (gain < 2) return "The geometry made little difference: an ambient kernel validates as well.";
  return fmt::format(
      "The geometry helped{}: the validation error is {:.0f} % below an ambient kernel's.",
      gain < 10 ? " a little" : "", gain);
}

}  // namespace

Model::Parts parts_on(const Laplacian& laplacian, const std::vector<Node>& labelled) {
  Model::Parts parts{.coordinates = laplacian.cloud().ambient_dimension()};
  parts.summary = {.dimension = laplacian.dimension(),
                   .components = laplacian.components(),
                   .warnings = laplacian.warnings()};
  CloudTerm& cloud = parts.cloud.emplace(laplacian, std::nullopt);
  cloud.reach = reach_of(laplacian);
  std::vector<bool> has_label(laplacian.components(), labelled.empty());
  for (const Node node : labelled) {
    if (const Node piece = laplacian.piece_of_node()[node]; piece != kStray)
      has_label[piece] = true;
  }
  for (Node piece = 0; piece < laplacian.components(); ++piece) {
    if (!has_label[piece]) cloud.unlabelled_pieces.push_back(piece);
  }
  if (!cloud.unlabelled_pieces.empty()) {
    parts.summary.warnings.push_back(fmt::format(
        "there is no label on {} of the cloud's {} pieces, where predictions are little more than "
        "the prior",
        cloud.unlabelled_pieces.size(), laplacian.components()));
  }
  return parts;
}

Model::Parts parts_on(std::shared_ptr<const Spectrum> spectrum, const MatrixView& labelled_points) {
  Model::Parts parts{.summary = {.dimension = spectrum->dimension(), .components = 1},
                     .coordinates = spectrum->ambient_dimension()};
  if (const auto* learnt = dynamic_cast<const LearntSpectrum*>(spectrum.get())) {
    const PointCloud& cloud = learnt->laplacian().cloud();
    std::vector<Node> labelled;
    if (labelled_points.rows() > 0) {
      const auto nearest = cloud.index().nearest(cloud.frame().to_own(labelled_points), 1).nodes;
      labelled.assign(nearest.data(), nearest.data() + nearest.size());
    }
    parts = parts_on(learnt->laplacian(), labelled);
  }
  parts.spectrum = std::move(spectrum);
  return parts;
}

void add_candidates(Model::Parts& parts, const std::vector<Candidate>& candidates,
                    const Matrix& weights, const LabelFacts& facts, const FitOptions& options) {
  FitSummary& summary = parts.summary;
  const auto rmse = [&](const Matrix& residuals) -> Vector {
    return (root_mean_squares(residuals, facts.validated_shares).cwiseAbs2() + facts.scatter)
        .cwiseSqrt();
  };
  summary.residuals.setZero(facts.validated_shares.size(), weights.cols());
  std::pair<double, double> recorded{-1, 0};
  for (Index k = 0; k < weights.rows(); ++k) {
    const Candidate& candidate = candidates[k];
    const Validation& validation = candidate.validation;
    const Vector weight = weights.row(k);
    summary.kernels.push_back({candidate.name, candidate.parameters, validation.regularization,
                               weight, rmse(validation.residuals)});
    const std::pair merit{weight.sum(), -summary.kernels.back().validation_rmse.prod()};
    if (candidate.record && merit > recorded) {
      recorded = merit;
      parts.record = candidate.record;
    }
    if (weight.isZero(0)) continue;
    candidate.add_to(parts, weight);
    summary.residuals += validation.residuals * weight.asDiagonal();
    summary.warnings.insert(summary.warnings.end(), candidate.warnings.begin(),
                            candidate.warnings.end());
  }
  Index heaviest = 0;
  weights.rowwise().sum().maxCoeff(&heaviest);
  summary.curve = candidates[heaviest].validation.curve;
  summary.curve.kernel = candidates[heaviest].name;
  summary.curve.rmse = (summary.curve.rmse.cwiseAbs2().rowwise() + facts.scatter).cwiseSqrt();
  summary.validation_rmse = rmse(summary.residuals);
  summary.filter = name(options.filter);

  parts.schema = options.schema;
  parts.filter = options.filter;
  parts.mean = facts.mean;
  parts.prior_variance = facts.variance;
  calibrate(parts, candidates, weights, facts);
  summary.verdict = verdict_on(summary, facts.variance + facts.scatter);
  if (facts.count < 10) {
    summary.warnings.push_back(fmt::format(
        "only {} distinct points have labels: too few to trust the validation or the error bars",
        facts.count));
  }
}

Model::Parts assemble(Model::Parts parts, const std::vector<Candidate>& candidates,
                      const Matrix& weights, const Problem& problem) {
  const LabelFacts facts{.count = double(problem.size()),
                         .mean = problem.mean,
                         .variance = problem.variance,
                         .scatter = problem.scatter,
                         .validated_shares = problem.shares(problem.validated),
                         .typical_share = middle_of(problem.shares)};
  add_candidates(parts, candidates, weights, facts, problem.options);
  for (Index k = 0; k < weights.rows(); ++k) {
    if (candidates[k].name != "ambient") continue;
    fill_blind_spots(*parts.cloud, candidates[k], weights.row(k), facts.typical_share);
  }
  if (problem.options.classify) make_classifier(parts, problem);
  parts.labels = problem.labels;
  parts.summary.points = problem.rows;
  parts.summary.labels = problem.labelled_rows;
  parts.summary.validated = problem.validated;
  return parts;
}

}  // namespace heatfold
