#include "regression/prior/ambient.hpp"

#include "heatfold/core/parallel.hpp"
#include "regression/inference/dense_solution.hpp"
#include "regression/inference/kriging.hpp"
#include "regression/inference/patch.hpp"
#include "regression/inference/surroundings.hpp"
#include "regression/likelihood/discord.hpp"
#include "regression/policy.hpp"

namespace heatfold {
namespace {

Matrix gram_of(const Covariance& covariance, const Matrix& points) {
  const Matrix centred = points.rowwise() - points.colwise().mean();
  Matrix gram(points.rows(), points.rows());
  parallel_for(points.rows(), 64, [&](Index begin, Index end) {
    gram.middleRows(begin, end - begin) =
        covariance(centred.middleRows(begin, end - begin), centred);
  });
  gram.diagonal().setConstant(covariance(centred.row(0), centred.row(0))(0, 0));
  return gram;
}

/// Each trial gets a small patch of its own, from the labels outside its hole.
HeldOut hold_out_by_patches(const Kriging::Kernel& kernel, const Observations& observations,
                            const std::shared_ptr<const Layout>& layout, const Holes& holes) {
  const Index size = policy::trial_patch(observations.points.cols());
  const Surroundings surroundings(layout, observations, kernel.covariance, kernel.regularization);
  HeldOut result = HeldOut::sized(holes.trials(), observations.outputs());
  parallel_for(std::ssize(holes.holes), 16, [&](Index begin, Index end) {
    for (const Holes::Hole& hole : std::span(holes.holes).subspan(begin, end - begin)) {
      const Surroundings::Omitted omitted = surroundings.omit(hole.labels);
      for (Index i = 0; i < hole.scored; ++i) {
        const Index trial = hole.first_trial + i;
        const Node label = hole.labels[i];
        const Matrix point = observations.points.row(label);
        const Digest digest = surroundings.around(
            point, size, omitted, {&holes.wide_rim.nodes(trial, 0), std::size_t(size)});
        const Patch patch(kernel.covariance, digest.points, digest.noise);
        const Answer answer =
            patch.evaluate(patch.solve(digest.values), {point}, {.variance = true});
        result.residuals.row(trial) = observations.values.row(label) - answer.values;
        result.variances[trial] = answer.variances(0, 0);
      }
    }
  });
  return result;
}

/// Each label given the others of a patch around its cell.
HeldOut leave_out_each(const Kriging::Kernel& kernel, const Observations& observations,
                       const Layout& layout) {
  constexpr Index kCore = 40;
  const std::vector<Node> cores =
      layout.cut([&](Node cell) { return layout.cells()[cell].size() <= kCore; });
  const auto labels_of = [&](Node core) {
    const Layout::Cell& cell = layout.cells()[core];
    return std::span(layout.order()).subspan(cell.begin, cell.size());
  };
  Matrix centres(cores.size(), layout.places().cols());
  for (Index i = 0; i < centres.rows(); ++i) {
    centres.row(i) = layout.places()(labels_of(cores[i]), Eigen::all).colwise().mean();
  }
  const auto near = layout.nearest(centres, 2 * kCore).nodes;
  const Vector noise = observations.noise(kernel.regularization);
  HeldOut result = HeldOut::sized(observations.size(), observations.outputs());
  parallel_for(centres.rows(), 16, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const auto own = labels_of(cores[i]);
      std::vector<Node> labels(own.begin(), own.end());
      for (const Node label : near.row(i)) {
        const bool fresh = std::count(own.begin(), own.end(), label) == 0;
        if (fresh && std::ssize(labels) < 2 * kCore) labels.push_back(label);
      }
      const Patch patch(kernel.covariance, Matrix(observations.points(labels, Eigen::all)),
                        Vector(noise(labels)));
      const Matrix precision = patch.solve(Matrix::Identity(std::ssize(labels), std::ssize(own)));
      const Vector variances = precision.diagonal().cwiseInverse();
      result.residuals(own, Eigen::all) =
          variances.asDiagonal() *
          Matrix(precision.transpose() * observations.values(labels, Eigen::all));
      result.variances(own) = (variances - noise(own)).cwiseMax(0);
    }
  });
  return result;
}

std::map<std::string, double> parameters_of(const Covariance& covariance, Index coordinates) {
  std::map<std::string, double> parameters;
  for (std::string prefix; const MaternTerm& term : covariance.terms) {
    parameters[prefix + "smoothness"] = term.smoothness;
    parameters[prefix + "length"] = term.length(coordinates);
    if (!prefix.empty()) parameters[prefix + "share"] = term.share;
    prefix = prefix.empty() ? "second_" : "third_";
  }
  return parameters;
}

/// A kernel that is too rough loses little, and one that is too smooth loses much (Stein 1999).
double odds_of(const Covariance& covariance) {
  constexpr double kUsual = 1.5;
  constexpr double kAsGaussian = 3.5;
  return std::pow(kUsual / std::min(covariance.terms[0].smoothness, kAsGaussian), 1.5);
}

Inference condition_ambient(Kriging::Kernel kernel, const std::shared_ptr<const Layout>& layout,
                            const NeighborTable& closest, const Observations& given,
                            const Holes& holes) {
  const auto kept = std::make_shared<Observations>(given);
  if (given.screened && closest.nodes.size() != 0)
    kept->shares = shares_without_discord(given, *layout, closest, kernel);
  const Observations& observations = *kept;
  Inference inference{"ambient", parameters_of(kernel.covariance, observations.points.cols())};
  if (observations.size() <= policy::kDenseLabels) {
    const DenseSolution solution = solve_dual(gram_of(kernel.covariance, observations.points),
                                              observations, kernel.regularization, Ridge{});
    kernel.amplitude = solution.amplitude;
    inference.held_out = hold_out_dual(solution, observations, holes);
  } else {
    inference.held_out = hold_out_by_patches(kernel, observations, layout, holes);
    inference.every_label = [=] { return leave_out_each(kernel, *kept, *layout); };
  }
  inference.amplitude = kernel.amplitude;
  inference.regularization = kernel.regularization;
  inference.filter_regularization = kernel.filter_regularization;
  inference.posterior = [=] { return std::make_shared<Kriging>(*kept, kernel); };
  return inference;
}

}  // namespace

std::vector<Prior> ambient_priors(const AmbientSearch& search, const Observations& audition,
                                  Index labels, const Filter& filter) {
  // The search saw more labels than the audition has, so it ranks the ambient kernels. The
  // audition only places the best of them among the other priors.
  Vector costs(search.kernels.size());
  std::vector<Prior> priors(search.kernels.size());
  // In many coordinates no two labels are close, and the search would be dear.
  const Layout& layout = *search.layout;
  const auto closest = std::make_shared<NeighborTable>();
  if (layout.places().cols() <= policy::kFewCoordinates)
    *closest = layout.nearest(layout.places(), 2);
  parallel_for(costs.size(), 1, [&](Index k, Index /*end*/) {
    const TunedCovariance& tuned = search.kernels[k];
    const Matrix gram = gram_of(tuned.covariance, audition.points);
    costs[k] = dual_evidence(gram, audition).cost;
    const double lambda = tuned.nugget / double(labels);
    Kriging::Kernel kernel{tuned.covariance, lambda, tuned.amplitude, filter, lambda};
    kernel.nearness = search.layout->metric();
    if (!audition.regularization && !std::holds_alternative<Ridge>(filter)) {
      const double own = tuned.nugget / double(audition.size());
      const Path path = Path::from_gram(gram, audition.values, audition.shares);
      kernel.filter_regularization *= matching_regularization(path, filter, own) / own;
    }
    priors[k].odds = odds_of(tuned.covariance);
    priors[k].condition = [kernel, closest, layout = search.layout](
                              const Observations& observations, const Holes& holes) {
      return condition_ambient(kernel, layout, *closest, observations, holes);
    };
  });
  for (Index k = 0; k < costs.size(); ++k) {
    priors[k].cost = costs.minCoeff() + (search.kernels[k].cost - search.kernels[0].cost);
  }
  return priors;
}

}  // namespace heatfold
