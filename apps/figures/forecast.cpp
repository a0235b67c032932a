#include "heatfold/analysis/forecast.hpp"

#include <fmt/core.h>

#include <cmath>

#include "heatfold/core/parallel.hpp"
#include "heatfold/core/random.hpp"
#include "heatfold/manifolds/sample.hpp"
#include "heatfold/manifolds/targets.hpp"
#include "heatfold/regression/fit.hpp"
#include "page.hpp"

namespace heatfold::figures {
namespace {

struct ForecastCase {
  std::string name;
  std::string manifold;
  SpectralKernel target_kernel;
  double smoothness;
  double noise;
  Index labels;
  KernelChoice kernel;
};

/// The forecast at four times the labels over the error then measured, and the estimated noise.
Eigen::RowVector2d forecast_draw(const ForecastCase& design, const Target& target,
                                 std::uint64_t seed) {
  constexpr Index kCloud = 8000;
  const Matrix points = sample(design.manifold, {.points = kCloud, .seed = seed}).points;
  const Matrix fresh = sample(design.manifold, {.points = 4000, .seed = ~seed}).points;
  Random random(seed + 1'000'000);
  const Vector noisy = target.values(points) +
                       design.noise * Vector::NullaryExpr(kCloud, [&] { return random.normal(); });
  const auto fit_first = [&](Index labels) {
    Matrix targets = noisy;
    targets.bottomRows(kCloud - labels).setConstant(std::nan(""));
    return fit(points, targets, {.kernel = design.kernel});
  };
  const Forecast told = forecast(fit_first(design.labels), {.factors = {4}});
  const Vector errors = fit_first(4 * design.labels).predict(fresh) - target.values(fresh);
  return {told.rows.at(0).error / errors.array().square().mean(), told.noise};
}

}  // namespace

void forecast_figures(Page& page) {
  constexpr Matern kMatern{1.5, 1};
  const std::vector<ForecastCase> cases = {
      {"S², power law, s = 1", "sphere", kMatern, 1, 0.1, 500, KernelChoice::kAuto},
      {"S², power law, s = 0.5", "sphere", kMatern, 0.5, 0.1, 500, KernelChoice::kAuto},
      {"S², power law, s = 0.5", "sphere", kMatern, 0.5, 0.3, 500, KernelChoice::kMatern},
      {"S², exponential", "sphere", Heat{0.1}, 0.5, 0.1, 500, KernelChoice::kHeat},
      {"T², power law, s = 0.5", "torus", kMatern, 0.5, 0.2, 300, KernelChoice::kAuto},
      {"S¹, power law, s = 0.3", "circle", kMatern, 0.3, 0.1, 300, KernelChoice::kAuto}};
  const Index draws = page.quick() ? 10 : 20;
  page.paragraph(fmt::format(
      "## Forecast\n\n"
      "`heatfold curve MODEL` after a fit on a cloud of 8,000 points, against the squared error "
      "of a new fit to four\ntimes the labels, in {} draws of cloud and noise. The power-law "
      "targets are those of the Matérn kernel above.\nLimit: within a factor 1.5 in nine draws "
      "of ten.",
      draws));
  page.table({"target", "labels", "kernel", "σ", "mean estimate of σ", "forecast / measured",
              "within 1.5"});
  for (const ForecastCase& design : cases) {
    const ExactSpectrum spectrum(Manifold::named(design.manifold), 200);
    const Target target = smooth_target(spectrum, design.target_kernel, design.smoothness,
                                        usual_target_family(design.target_kernel));
    Matrix found(draws, 2);
    parallel_for(draws, 1,
                 [&](Index draw, Index) { found.row(draw) = forecast_draw(design, target, draw); });
    const Index hits = (found.col(0).array().log().abs() <= std::log(1.5)).count();
    page.check("share within 1.5", double(hits) / double(draws), {0.9, 1});
    page.row({design.name, std::to_string(design.labels),
              std::string(kKernelNames.at(std::size_t(design.kernel))),
              fmt::format("{}", design.noise), fmt::format("{:.3f}", found.col(1).mean()),
              fmt::format("{:.2f} to {:.2f}", found.col(0).minCoeff(), found.col(0).maxCoeff()),
              fmt::format("{} of {}", hits, draws)});
    if (page.quick()) break;
  }
}

}  // namespace heatfold::figures
