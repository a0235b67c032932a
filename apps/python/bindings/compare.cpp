#include "heatfold/analysis/compare.hpp"

#include "heatfold/laplacian/refine.hpp"
#include "support.hpp"

namespace heatfold::python {
namespace {

void bind_refinement(nb::module_& module) {
  record<Refinement>(module, "Refinement", "The result of `refine_spectrum`.")
      .def_ro("spectrum", &Refinement::spectrum)
      .def_ro("refined", &Refinement::refined)
      .def_ro("error_estimate", &Refinement::error_estimate, "Of the eigenvalues, relative.")
      .def_ro("warnings", &Refinement::warnings, "Why it is not refined.");
  module.def(
      "refine_spectrum",
      [](const Laplacian& laplacian, Index modes) {
        return refine_spectrum(laplacian, {.modes = modes});
      },
      "laplacian"_a, "modes"_a = SpectrumOptions().modes, kUnlocked,
      "Eigenpairs to high order on a smooth closed manifold; elsewhere, `learn_spectrum`'s.");
}

void bind_comparison(nb::module_& module) {
  record<SpectrumErrors>(module, "SpectrumErrors", "Relative errors, or their orders.")
      .def_ro("eigenvalues", &SpectrumErrors::eigenvalues)
      .def_ro("eigenspaces", &SpectrumErrors::eigenspaces)
      .def_ro("heat", &SpectrumErrors::heat);
  record<ComparisonRow>(module, "ComparisonRow", "The errors at one size and time.")
      .def_ro("points", &ComparisonRow::points)
      .def_ro("time", &ComparisonRow::time)
      .def_ro("refined", &ComparisonRow::refined)
      .def_ro("errors", &ComparisonRow::errors)
      .def_ro("volume_error", &ComparisonRow::volume_error)
      .def_ro("truncation_error", &ComparisonRow::truncation_error,
              "The heat error that so many exact eigenpairs would leave.");
  record<ConvergenceOrders>(module, "ConvergenceOrders", "The p of error = c / points^p.")
      .def_ro("time", &ConvergenceOrders::time)
      .def_ro("orders", &ConvergenceOrders::orders);
  record<Comparison>(module, "Comparison", "The result of `compare`.")
      .def_ro("modes", &Comparison::modes)
      .def_ro("rows", &Comparison::rows)
      .def_ro("orders", &Comparison::orders)
      .def_ro("warnings", &Comparison::warnings);
}

}  // namespace

void bind_compare(nb::module_& module) {
  bind_refinement(module);
  bind_comparison(module);
  module.def(
      "compare",
      [](std::string_view shape, const std::vector<Index>& points, const std::vector<double>& times,
         std::optional<int> dimension, std::optional<Index> modes, bool refine,
         std::uint64_t seed) {
        return compare(shape, {.dimension = dimension, .seed = seed},
                       {.points = points, .times = times, .modes = modes, .refine = refine});
      },
      "shape"_a, "points"_a, "times"_a, nb::kw_only(), "dimension"_a = nb::none(),
      "modes"_a = nb::none(), "refine"_a = false, "seed"_a = 0, kUnlocked,
      "The errors of spectra learnt from so many points of a 'circle', 'sphere' or 'torus'.");
  module.def(
      "compare",
      [](const Manifold& manifold, const MatrixView& cloud, const std::vector<double>& times,
         std::optional<Index> modes, bool refine) {
        return compare(manifold, cloud, {.times = times, .modes = modes, .refine = refine});
      },
      "manifold"_a, "cloud"_a, "times"_a, nb::kw_only(), "modes"_a = nb::none(), "refine"_a = false,
      kUnlocked, "The same for a given cloud; `Manifold.through` finds its manifold.");
}

}  // namespace heatfold::python
