#include "regression/prior/spectral.hpp"

#include <cmath>
#include <numeric>

#include "heatfold/core/limits.hpp"
#include "heatfold/laplacian/learnt_spectrum.hpp"
#include "regression/inference/dense_solution.hpp"
#include "regression/inference/node_posterior.hpp"
#include "regression/inference/spectral_posterior.hpp"
#include "regression/policy.hpp"
#include "regression/prior/matern_operator.hpp"
#include "regression/selection/spectral_search.hpp"

namespace heatfold {
namespace {

/// The likeliest kernel on an eigenbasis, in the primal form.
struct PrimalFit {
  PrimalFit(std::shared_ptr<const Eigenbasis> its_basis, Moments its_moments, KernelChoice kind,
            const FitOptions& options)
      : basis(std::move(its_basis)),
        moments(std::move(its_moments)),
        choice(search_spectral(*basis, kind, options,
                               [&](const Vector& weights) {
                                 return primal_evidence(moments, basis->per_mode(weights)).cost;
                               })),
        solution(solve_primal(moments, basis->per_mode(choice.level_weights), options.filter)) {}

  const LearntSpectrum& learnt() const { return dynamic_cast<const LearntSpectrum&>(*basis); }

  std::shared_ptr<const Eigenbasis> basis;
  Moments moments;
  SpectralChoice choice;
  DenseSolution solution;
};

/// All but the validation and the posterior.
Inference spectral_inference(const Spectrum& spectrum, const SpectralChoice& choice,
                             const DenseSolution& solution) {
  Inference inference{
      .name = "custom",
      .record = KernelRecord{choice.kernel, choice.level_weights, solution.filter_regularization},
      .amplitude = solution.amplitude,
      .regularization = solution.regularization,
      .filter_regularization = solution.filter_regularization};
  if (choice.kernel) describe(*choice.kernel, inference);
  inference.parameters["modes"] = spectrum.multiplicities().head(choice.level_weights.size()).sum();
  return inference;
}

/// The error factor in no more columns than can be kept: its principal ones as they are, and random
/// mixtures of the others.
Matrix compressed(const Matrix& factor, Index columns) {
  if (factor.cols() <= columns) return factor;
  const auto [values, vectors] = symmetric_eigen(factor * factor.transpose());
  const Matrix principal = vectors * values.cwiseMax(0).cwiseSqrt().asDiagonal();
  const Index mixed = columns / 2;
  const Index rest = factor.cols() - (columns - mixed);
  Random random(1);
  return side_by_side(
      {principal.rightCols(columns - mixed),
       Matrix(principal.leftCols(rest) * white_noise(rest, mixed, random) / std::sqrt(mixed))});
}

/// `graph` is that of a learnt basis, and `labelled` are nodes of it.
Inference primal_inference(const PrimalFit& fitted, const std::optional<WorkGraph>& graph,
                           const std::vector<Node>& labelled) {
  Inference inference = spectral_inference(*fitted.basis, fitted.choice, fitted.solution);
  inference.posterior = [=]() -> SharedPosterior {
    const DenseSolution& solution = fitted.solution;
    if (!graph) {
      return std::make_shared<SpectralPosterior>(fitted.basis, fitted.choice.level_weights,
                                                 Matrix(), solution.coefficients,
                                                 solution.error_factor, solution.amplitude);
    }
    const LearntSpectrum& learnt = fitted.learnt();
    const Matrix errors = compressed(solution.error_factor, affordable_draws(graph->size()));
    return std::make_shared<NodePosterior>(
        *graph,
        NodeField{learnt.node_values(std::sqrt(learnt.volume()) * solution.coefficients),
                  learnt.node_values(std::sqrt(learnt.volume() * solution.amplitude) * errors)
                      .cast<float>(),
                  trust_in_pieces(graph->laplacian, labelled)});
  };
  return inference;
}

std::optional<WorkGraph> graph_of(const Spectrum& spectrum) {
  const auto* learnt = dynamic_cast<const LearntSpectrum*>(&spectrum);
  if (learnt == nullptr) return {};
  return thinned_graph(learnt->laplacian(), {}, kMaxPoints);
}

Inference condition_dual(const std::shared_ptr<const Spectrum>& spectrum,
                         const SpectralChoice& choice, const Filter& filter,
                         const Observations& observations, const Holes& holes) {
  const Matrix gram =
      spectrum->kernel(choice.level_weights, observations.points, observations.points);
  const DenseSolution solution =
      solve_dual(gram, observations, dual_evidence(gram, observations).regularization, filter);
  Inference inference = spectral_inference(*spectrum, choice, solution);
  inference.held_out = hold_out_dual(solution, observations, holes);
  inference.posterior = [=, &observations] {
    return std::make_shared<SpectralPosterior>(spectrum, choice.level_weights, observations.points,
                                               solution.coefficients, solution.error_factor,
                                               solution.amplitude);
  };
  return inference;
}

LabelFunctions at_nodes(const LearntSpectrum& spectrum, const std::vector<Node>& nodes) {
  return [&](std::vector<Node> labels) -> Matrix {
    for (Node& label : labels) label = nodes[label];
    return std::sqrt(spectrum.volume()) * spectrum.vectors(labels);
  };
}

/// Whether the last mode still counts, as it does while its weight is not far below λ.
bool is_cut_short(const PrimalFit& fitted, Index nodes) {
  const Vector& weights = fitted.choice.level_weights;
  return weights.size() == fitted.basis->levels() && weights.size() < nodes &&
         weights[weights.size() - 1] > policy::kLastMode * fitted.solution.regularization;
}

PrimalFit fit_modes(const WorkGraph& graph, KernelChoice kernel, const FitOptions& options,
                    Index modes, const Observations& observations) {
  // Where it is cheap, double precision keeps a change of units or origin out of the fit.
  const bool direct = graph.laplacian.dimension() <= 2 && graph.size() * modes <= 1'000'000;
  const auto spectrum =
      std::make_shared<LearntSpectrum>(learn_spectrum(graph.laplacian, {modes, direct}));
  const std::vector<Node> nodes = graph.places_of(observations.nodes);
  return {spectrum, moments_of(at_nodes(*spectrum, nodes), observations), kernel, options};
}

PrimalFit fit_truncated(const WorkGraph& graph, KernelChoice kernel, const FitOptions& options,
                        Index fewest, Index most, const Observations& observations) {
  PrimalFit best = fit_modes(graph, kernel, options, options.modes.value_or(fewest), observations);
  for (Index modes = 2 * fewest;
       !options.modes && modes <= most && is_cut_short(best, graph.size()); modes *= 2) {
    PrimalFit wider = fit_modes(graph, kernel, options, modes, observations);
    if (!(wider.choice.cost < best.choice.cost - 1)) break;
    best = std::move(wider);
  }
  return best;
}

Inference validated_inference(const PrimalFit& fitted, const WorkGraph& graph,
                              const Observations& observations, const Holes& holes) {
  const std::vector<Node> nodes = graph.places_of(observations.nodes);
  Inference inference = primal_inference(fitted, graph, nodes);
  inference.held_out = hold_out_primal(fitted.solution, fitted.moments,
                                       at_nodes(fitted.learnt(), nodes), observations, holes);
  return inference;
}

/// Whether the residuals of neighbouring labels agree by more than three times what chance gives.
bool leaves_detail(const PrimalFit& fitted, const WorkGraph& graph,
                   const Observations& observations, const Holes& holes) {
  const std::vector<Node> nodes = graph.places_of(observations.nodes);
  const Matrix& coefficients = fitted.solution.coefficients;
  const auto residuals = [&](const auto& all) -> Eigen::ArrayXXd {
    const std::vector<Node> labels(all.begin(), all.begin() + holes.single_trials);
    return observations.values(labels, Eigen::all) -
           Matrix(at_nodes(fitted.learnt(), nodes)(labels).leftCols(coefficients.rows()) *
                  coefficients);
  };
  const Eigen::ArrayXd products =
      (residuals(holes.labels) * residuals(holes.rim.nodes.col(0))).rowwise().sum();
  return products.sum() > 3 * std::sqrt(products.square().sum());
}

}  // namespace

void describe(const SpectralKernel& kernel, Inference& inference) {
  if (const auto* heat = std::get_if<Heat>(&kernel)) {
    inference.name = "heat";
    inference.parameters = {{"time", heat->time}};
  } else {
    const auto& matern = std::get<Matern>(kernel);
    inference.name = "matern";
    inference.parameters = {{"smoothness", matern.smoothness}, {"length", matern.length}};
  }
}

Prior spectrum_prior(const std::shared_ptr<const Spectrum>& spectrum,
                     const Observations& observations, const Observations& audition,
                     const FitOptions& options) {
  const auto basis = std::dynamic_pointer_cast<const Eigenbasis>(spectrum);
  const std::optional<WorkGraph> graph = graph_of(*spectrum);
  const double modes = spectrum->multiplicities().head(usable_levels(*spectrum, options)).sum();
  const auto labels = double(observations.size());
  const bool dual = !graph && (!basis || modes > labels);
  require_memory(8.0 * sizeof(double) * std::pow(dual ? labels : modes, 2),
                 "a kernel of so many modes on so many labels");
  if (dual) {
    const SpectralChoice choice =
        search_spectral(*spectrum, options.kernel, options, [&](const Vector& weights) {
          return dual_evidence(spectrum->kernel(weights, audition.points, audition.points),
                               audition)
              .cost;
        });
    return {.condition = [=](const Observations& all, const Holes& holes) {
      return condition_dual(spectrum, choice, options.filter, all, holes);
    }};
  }
  const auto condition = [=](const Observations& all, const Holes& holes) {
    const auto functions = [&](const std::vector<Node>& some) {
      return basis->functions(Matrix(all.points(some, Eigen::all)), Index(modes));
    };
    const PrimalFit fitted(basis, moments_of(functions, all), options.kernel, options);
    Inference inference = primal_inference(fitted, graph, all.nodes);
    inference.held_out = hold_out_primal(fitted.solution, fitted.moments, functions, all, holes);
    return inference;
  };
  return {.on_graph = graph.has_value(), .condition = condition};
}

Inference infer_from_moments(const std::shared_ptr<const Eigenbasis>& basis, const Moments& moments,
                             const FitOptions& options) {
  const PrimalFit fitted(basis, moments, options.kernel, options);
  Inference inference = primal_inference(fitted, graph_of(*basis), {});
  inference.held_out = cross_validate(fitted.solution, moments);
  return inference;
}

Inference condition_truncated(const WorkGraph& graph, KernelChoice kernel,
                              const FitOptions& options, Index fewest,
                              const Observations& observations, const Holes& holes) {
  return validated_inference(
      fit_truncated(graph, kernel, options, fewest, policy::kFewModes, observations), graph,
      observations, holes);
}

std::optional<ModalFit> condition_on_enough_modes(const WorkGraph& graph, const FitOptions& options,
                                                  Index fewest, Index most,
                                                  const Observations& observations,
                                                  const Holes& holes) {
  for (Index modes = fewest; modes <= most; modes *= 2) {
    const PrimalFit fitted = fit_modes(graph, options.kernel, options, modes, observations);
    if (is_cut_short(fitted, graph.size())) continue;
    return ModalFit{validated_inference(fitted, graph, observations, holes),
                    observations.size() > 1 && leaves_detail(fitted, graph, observations, holes)};
  }
  return std::nullopt;
}

Prior truncated_prior(const WorkGraph& coarse, KernelChoice kernel, const Observations& audition,
                      Index labels, const FitOptions& options) {
  const PrimalFit fitted =
      fit_truncated(coarse, kernel, options, policy::kFirstModes, policy::kFirstModes, audition);
  const Index modes = fitted.basis->levels();
  const auto condition = [=, whole = coarse.whole](const Observations& all, const Holes& holes) {
    const Index spread = whole.dimension() <= 2 ? kMaxPoints : policy::kShapeNodes;
    return condition_truncated(thinned_graph(whole, all.nodes, spread), kernel, options, modes, all,
                               holes);
  };
  const double lambda = fitted.solution.regularization * double(audition.size()) / double(labels);
  return {fitted.choice.cost, true, KernelRecord{fitted.choice.kernel, {}, lambda}, condition};
}

}  // namespace heatfold
