#include "regression/spectral_fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/laplacian/learnt_spectrum.hpp"
#include "regression/node_errors.hpp"
#include "regression/work_graph.hpp"

namespace heatfold {
namespace {

using WeightCost = std::function<double(const Vector& level_weights)>;

SpectralChoice choice_of(const SpectralKernel& kernel, const Spectrum& spectrum, Index levels) {
  const Vector weights = level_weights(kernel, spectrum).head(levels);
  const Index alive =
      (weights.cwiseProduct(spectrum.multiplicities().head(levels)).array() > 1e-16).count();
  return {kernel, weights.head(std::max<Index>(alive, 1))};
}

SpectralChoice given_choice(const Vector& weights, Index levels) {
  if (weights.size() == 0 || !weights.allFinite() || weights.minCoeff() < 0) {
    throw InputError("level weights must be finite, and none of them negative");
  }
  return {std::nullopt, weights.head(std::min(levels, weights.size()))};
}

/// Searches times, or squared lengths, in steps of √2 from those that only the last level feels
/// to those that leave only the constants. The steps, and the strides of four that begin the
/// search, are counted from the volume, so that learnt and exact spectra try the same values.
SpectralChoice likeliest_choice(const Spectrum& spectrum, KernelChoice kind,
                                const FitOptions& options, const WeightCost& cost) {
  const Index levels = usable_levels(spectrum, options);
  if (options.level_weights) return given_choice(*options.level_weights, levels);
  // In hundreds of dimensions a sphere's volume leaves the range of a double.
  const double lowest = std::isnormal(spectrum.volume())
                            ? std::pow(spectrum.volume(), -2.0 / spectrum.dimension())
                            : spectrum.eigenvalues()[std::min<Index>(1, spectrum.levels() - 1)];
  const double highest = std::max(spectrum.eigenvalues()[levels - 1], lowest);
  const int last = int(2 * std::log2(highest / lowest)) + 12;

  std::vector<double> smoothnesses = {0.5, 1.5, 2.5};
  if (kind == KernelChoice::kHeat || options.smoothness) {
    smoothnesses = {options.smoothness.value_or(0)};
  }
  SpectralChoice best;
  double least = std::numeric_limits<double>::infinity();
  for (const double smoothness : smoothnesses) {
    const auto choice_at = [&](int step) {
      const double time = std::exp2((step - last + 12) / 2.0) / lowest;
      if (kind == KernelChoice::kHeat) {
        return choice_of(Heat{options.time.value_or(time)}, spectrum, levels);
      }
      return choice_of(Matern{smoothness, options.length.value_or(std::sqrt(time))}, spectrum,
                       levels);
    };
    const Minimum found =
        descend([&](int step) { return cost(choice_at(step).level_weights); },
                last - 2 * last / 3 / 4 * 4, 0, options.time || options.length ? 0 : last, 4);
    if (!best.kernel || improves(found.cost, least)) {
      least = found.cost;
      best = choice_at(found.place);
    }
  }
  return best;
}

NodeFit at_nodes(const LearntSpectrum& spectrum, const Solution& solution) {
  const Laplacian& laplacian = spectrum.laplacian();
  const double normalization = std::sqrt(spectrum.volume());
  const SparseMatrix stiffness = laplacian.stiffness();
  const Matrix factor = normalization * solution.error_factor();
  NodeErrors errors(stiffness, laplacian.cloud(), laplacian.dimension());
  errors.add([&](const std::vector<Node>& nodes) -> Matrix {
    return spectrum.vectors(nodes).leftCols(factor.rows()) * factor;
  });
  return {spectrum.node_values(normalization * solution.coefficients()), errors.variances(),
          solution.evidence().amplitude};
}

/// Gives a basis's usable modes at the labels with the given numbers.
using LabelFunctions = std::function<Matrix(std::vector<Node> labels)>;

PrimalFit fit_functions(const Eigenbasis& basis, const LabelFunctions& functions, KernelChoice kind,
                        const Problem& problem) {
  const Moments moments = moments_of(
      [&](Index begin, Index end) {
        std::vector<Node> labels(end - begin);
        std::iota(labels.begin(), labels.end(), begin);
        return functions(labels);
      },
      problem);
  return {basis, moments, kind, problem.options};
}

Candidate primal_candidate(const std::shared_ptr<const Eigenbasis>& basis, const PrimalFit& fitted,
                           const LabelFunctions& functions, const Problem& problem) {
  Candidate candidate = spectral_candidate(basis, fitted.choice, fitted.solution);
  candidate.validation = fitted.solution.leave_one_out(
      problem, functions(problem.validated).leftCols(fitted.solution.path().scaling().size()));
  return candidate;
}

Candidate dual_candidate(const std::shared_ptr<const Spectrum>& spectrum, KernelChoice kind,
                         const Problem& problem) {
  const Matrix& points = problem.labels.points;
  require_memory(8.0 * sizeof(double) * std::pow(double(problem.size()), 2),
                 "a kernel of so many modes on so many labels");
  const Matrix sample = points(problem.tuned, Eigen::all);
  const Matrix targets = problem.centred(problem.tuned, Eigen::all);
  const Vector shares = problem.shares(problem.tuned);
  const SpectralChoice choice =
      likeliest_choice(*spectrum, kind, problem.options, [&](const Vector& weights) {
        return dual_evidence(spectrum->kernel(weights, sample, sample), targets, shares,
                             problem.options)
            .cost;
      });
  const Solution solution =
      solve_dual(spectrum->kernel(choice.level_weights, points, points), problem);
  Candidate candidate = spectral_candidate(spectrum, choice, solution, points);
  candidate.validation = solution.leave_one_out(problem);
  return candidate;
}

Candidate learnt_candidate(const Thinned& thinned, Index modes, KernelChoice kind,
                           const Problem& problem) {
  // Where it is cheap, double precision keeps a change of units or origin out of the fit.
  const Laplacian& laplacian = thinned.laplacian;
  const bool direct = laplacian.dimension() <= 2 && laplacian.cloud().size() * modes <= 1'000'000;
  const auto spectrum =
      std::make_shared<LearntSpectrum>(learn_spectrum(laplacian, {modes, direct}));
  const auto functions = [&](std::vector<Node> labels) -> Matrix {
    for (Node& label : labels) label = thinned.labelled[label];
    return std::sqrt(spectrum->volume()) * spectrum->vectors(labels);
  };
  const PrimalFit fitted = fit_functions(*spectrum, functions, kind, problem);
  Candidate candidate = primal_candidate(spectrum, fitted, functions, problem);
  candidate.add_to = [=](Model::Parts& parts, const Vector& weights) {
    const NodeFit coarse = at_nodes(*spectrum, fitted.solution);
    add_node_fit(parts,
                 {thinned.lift(coarse.values), coarse.variances(thinned.owner, Eigen::all),
                  coarse.amplitude},
                 weights);
  };
  return candidate;
}

}  // namespace

void require_points_of(const Spectrum& spectrum, const MatrixView& points) {
  if (points.cols() != spectrum.ambient_dimension()) {
    throw InputError(fmt::format("the points have {} coordinates, but the spectrum has {}",
                                 points.cols(), spectrum.ambient_dimension()));
  }
  require_finite(points, "points");
}

std::vector<KernelChoice> kernels_of_spectrum(const FitOptions& options) {
  if (options.kernel == KernelChoice::kAmbient) {
    throw InputError("the ambient kernel does not use a spectrum");
  }
  if (options.kernel != KernelChoice::kAuto || options.level_weights) return {options.kernel};
  return {KernelChoice::kHeat, KernelChoice::kMatern};
}

Index usable_levels(const Spectrum& spectrum, const FitOptions& options) {
  if (!options.modes) return spectrum.levels();
  Index levels = 1;
  double modes = spectrum.multiplicities()[0];
  while (levels < spectrum.levels() && modes < double(*options.modes)) {
    modes += spectrum.multiplicities()[levels++];
  }
  return levels;
}

PrimalFit::PrimalFit(const Eigenbasis& basis, const Moments& moments, KernelChoice kind,
                     const FitOptions& options)
    : choice(
          likeliest_choice(basis, kind, options,
                           [&](const Vector& weights) {
                             return primal_evidence(moments, basis.per_mode(weights), options).cost;
                           })),
      solution(solve_primal(moments, basis.per_mode(choice.level_weights), options)) {}

Candidate spectral_candidate(const std::shared_ptr<const Spectrum>& spectrum,
                             const SpectralChoice& choice, const Solution& solution,
                             const Matrix& centres) {
  const Vector& level_weights = choice.level_weights;
  Candidate candidate{
      .name = "custom",
      .record = KernelRecord{choice.kernel, level_weights, solution.regularization()},
      .freedom = solution.freedom()};
  if (const auto* heat = choice.kernel ? std::get_if<Heat>(&*choice.kernel) : nullptr) {
    candidate.name = "heat";
    candidate.parameters = {{"time", heat->time}};
  } else if (choice.kernel) {
    const auto& matern = std::get<Matern>(*choice.kernel);
    candidate.name = "matern";
    candidate.parameters = {{"smoothness", matern.smoothness}, {"length", matern.length}};
  }
  candidate.parameters["modes"] = spectrum->multiplicities().head(level_weights.size()).sum();
  candidate.add_to = [=](Model::Parts& parts, const Vector& weights) {
    if (const auto* learnt = dynamic_cast<const LearntSpectrum*>(spectrum.get())) {
      add_node_fit(parts, at_nodes(*learnt, solution), weights);
      return;
    }
    parts.spectral.emplace_back(
        spectrum, level_weights, centres, solution.coefficients() * weights.asDiagonal(),
        solution.error_factor(), solution.evidence().amplitude.cwiseProduct(weights));
  };
  return candidate;
}

Candidate spectrum_candidate(const std::shared_ptr<const Spectrum>& spectrum, KernelChoice kernel,
                             const Problem& problem) {
  const auto basis = std::dynamic_pointer_cast<const Eigenbasis>(spectrum);
  const bool learnt = dynamic_cast<const LearntSpectrum*>(spectrum.get()) != nullptr;
  const double modes =
      spectrum->multiplicities().head(usable_levels(*spectrum, problem.options)).sum();
  if (!learnt && (!basis || modes > double(problem.size()))) {
    return dual_candidate(spectrum, kernel, problem);
  }
  require_memory(8.0 * sizeof(double) * modes * modes, "a kernel of so many modes");
  const auto functions = [&](const std::vector<Node>& labels) {
    return basis->functions(Matrix(problem.labels.points(labels, Eigen::all)), Index(modes));
  };
  return primal_candidate(basis, fit_functions(*basis, functions, kernel, problem), functions,
                          problem);
}

Candidate truncated_candidate(const Thinned& thinned, KernelChoice kernel, const Problem& problem,
                              Index fewest, Index most) {
  const FitOptions& options = problem.options;
  if (options.modes) return learnt_candidate(thinned, *options.modes, kernel, problem);
  Index modes = fewest;
  Candidate best = learnt_candidate(thinned, modes, kernel, problem);
  // The last mode still counts while its weight is not far below the regularization.
  const auto cut_short = [&] {
    const Vector& weights = best.record->level_weights;
    return weights.size() == modes && modes < thinned.laplacian.cloud().size() &&
           weights[modes - 1] > 0.1 * best.record->regularization.minCoeff();
  };
  while (cut_short() && modes < most) {
    modes = std::min(2 * modes, most);
    Candidate wider = learnt_candidate(thinned, modes, kernel, problem);
    const bool helps = wider.validation.cost < best.validation.cost - 1;
    if (!helps && !options.time && !options.length) return best;
    best = std::move(wider);
  }
  if (cut_short() && options.kernel != KernelChoice::kAuto) {
    best.warnings.push_back(fmt::format(
        "the labels hold more detail than {} modes; ask for more, or for the default kernel",
        modes));
  }
  return best;
}

}  // namespace heatfold
