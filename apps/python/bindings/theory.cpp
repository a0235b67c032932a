#include "heatfold/analysis/theory.hpp"

#include "heatfold/analysis/norms.hpp"
#include "heatfold/manifolds/targets.hpp"
#include "support.hpp"

namespace heatfold::python {
namespace {

double alpha_norm(const Spectrum& spectrum, const SpectralKernel& kernel,
                  const VectorView& coefficients, double order, bool gradient) {
  const Vector factors =
      norm_factors({order, gradient}, level_weights(kernel, spectrum), spectrum.eigenvalues());
  return std::sqrt(squared_norm(factors, level_energies(spectrum, coefficients)));
}

void bind_rate_theory(nb::module_& module) {
  nb::class_<RateTheory>(module, "RateTheory",
                         "What theory says of a kernel, filter and target as the labels grow.")
      .def(
          "__init__",
          [](RateTheory* self, const SpectralKernel& kernel, int dimension, double smoothness,
             std::string_view filter) {
            new (self) RateTheory(kernel, dimension, filter_named(filter), smoothness);
          },
          "kernel"_a, "dimension"_a, "smoothness"_a, "filter"_a = "ridge")
      .def("scale", &RateTheory::scale, "labels"_a,
           "Errors fall as a power of this: 1/n, or for the heat kernel log(n)^(m/2)/n.")
      .def("regularization", &RateTheory::regularization, "labels"_a, "The best schedule.")
      .def("exponent", &RateTheory::exponent, "order"_a = 0.0,
           "The power of `scale` that bounds the squared norm of the error.")
      .def_prop_ro("minimax_exponent", &RateTheory::minimax_exponent,
                   "The power that no method beats in L2.")
      .def_prop_ro("saturated", &RateTheory::saturated,
                   "Whether the filter, not the target, limits the rate.");
}

}  // namespace

void bind_theory(nb::module_& module) {
  bind_rate_theory(module);
  module.def("alpha_norm", &alpha_norm, "spectrum"_a, "kernel"_a, "coefficients"_a, "order"_a,
             nb::kw_only(), "gradient"_a = false,
             "The norm of sum_j coefficients[j] e_j, or of its gradient.\n\n"
             "Order 0 is the L2 norm, and order 1 the kernel's own.");
  module.def("ck_norm", &ck_norm, "basis"_a, "coefficients"_a, "points"_a, "derivatives"_a,
             kUnlocked,
             "The largest size at the points of the derivatives of sum_j coefficients[j] e_j.");
  module.def(
      "effective_dimension",
      [](const Spectrum& spectrum, const SpectralKernel& kernel, double regularization,
         std::string_view filter, double order) {
        return effective_dimension(spectrum, kernel, filter_named(filter), regularization, order);
      },
      "spectrum"_a, "kernel"_a, "regularization"_a, nb::kw_only(), "filter"_a = "ridge",
      "order"_a = 1.0, "How many modes the filter lets through.");
  module.def("regularity_constant", &regularity_constant, "spectrum"_a, "points"_a, kUnlocked,
             "How unevenly the eigenfunctions are spread; 1 on a sphere or torus.");
}

}  // namespace heatfold::python
