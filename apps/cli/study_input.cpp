#include "study_input.hpp"

namespace heatfold::cli {
namespace {

/// What tells a series from the others.
Summary series_keys(const ErrorSeries& series) {
  return Summary()
      .add("dim", series.dimension)
      .add("ambient", series.ambient)
      .add("filter", std::string(name(series.filter)))
      .add("smoothness", series.smoothness)
      .add("of", series.norm.gradient ? "gradient" : "value")
      .add("alpha", series.norm.order);
}

}  // namespace

void StudyInput::declare(Options& options) {
  options.add("--dim M,M", given.dimensions, "Intrinsic dimensions (default: 2)");
  options.add("--ambient D,D", given.ambient, "Numbers of coordinates to lift the manifold into");
  options.add("--basis NAME", given.basis, "Exact eigenfunctions (the default), or learnt ones")
      .one_of({"exact", "graph"});
  options.add("--cloud-points N", given.cloud_points,
              "The cloud that the graph basis is learnt from (default: 50000)");
  options.flag("--curved", curved, "Bend that cloud isometrically before the lift");
  options.add("--curve-radius RHO", given.curved, "Of that bend (default: 1)");
  options.add("--kernel NAME", given.kernel, "The kernel (default: heat)")
      .one_of({"heat", "matern", "power-law"});
  options.add("--time T", given.time, "Of the heat kernel (default: 0.05, 0.1, 0.2 by dimension)");
  options.add("--nu NU", given.matern.smoothness, "The Matérn kernel's smoothness (default: 1.5)");
  options.add("--length RHO", given.matern.length, "The Matérn kernel's length (default: 1)");
  options.add("--exponent GAMMA", given.exponent, "Of the power law (default: the dimension)");
  options.add("--levels L", given.last_level,
              "The kernel keeps levels 0 to L (default: automatic)");
  options.add("--family NAME", given.target, "The kind of target (default: the kernel's own)")
      .one_of({"power-law", "exponential", "gapped"});
  options.add("--smoothness S,S", given.smoothness,
              "Of the target (default: 0.5 for heat, else 1)");
  options.add("--noise SIGMA", given.noise, "Of the labels (default: 0.5 for heat, else 1)");
  options.add("--filter NAME,NAME", filters,
              "ridge, iterated-ridge, gradient-flow, gradient-descent or cutoff");
  options.add("--iterations P", iterations, "Of iterated ridge (default: 2)");
  options.add("--alpha A,A", orders, "Orders of the norms (default: 0, the L² norm)");
  options.flag("--gradient", gradient, "Add the mean square of the gradient's error");
  options.add("--repeats R", given.repeats, "Draws of the labelled points (default: 10)");
  options.add("--seed N", given.seed, "Of the random numbers (default: 0)");
}

StudyOptions StudyInput::options() const {
  StudyOptions result = given;
  if (curved && !result.curved) result.curved = 1;
  for (const std::string& filter : filters) {
    auto* iterated = std::get_if<IteratedRidge>(&result.filters.emplace_back(filter_named(filter)));
    if (iterated != nullptr && iterations) iterated->iterations = *iterations;
  }
  if (!orders.empty()) result.norms.clear();
  for (const double order : orders) result.norms.push_back({order});
  if (gradient) result.norms.push_back({.gradient = true});
  return result;
}

Summary summary_of(const StudyOptions& options, const Study& study) {
  std::vector<Summary> rows;
  std::vector<Summary> slopes;
  for (const ErrorSeries& series : study.series) {
    for (const ErrorPoint& point : series.points) {
      rows.push_back(series_keys(series)
                         .add("n", point.labels)
                         .add("regularization", point.regularization)
                         .add("error", point.error)
                         .add("margin", point.margin)
                         .add("curve", point.curve)
                         .add("bias", point.bias)
                         .add("variance", point.variance)
                         .add("effective_dimension", point.effective_dimension));
    }
    if (!series.slopes) continue;
    slopes.push_back(series_keys(series)
                         .add("modes", series.modes)
                         .add("against", series.slopes->against)
                         .add("measured", series.slopes->measured)
                         .add("margin", series.slopes->margin)
                         .add("curve", series.slopes->curve)
                         .add("theory", series.slopes->theory)
                         .add("minimax", series.slopes->minimax));
  }
  Summary summary;
  summary.add("manifold", options.manifold)
      .add("basis", options.basis)
      .add("kernel", options.kernel)
      .add("rows", rows);
  if (!slopes.empty()) summary.add("slopes", slopes);
  return summary.warn(study.notes);
}

}  // namespace heatfold::cli
