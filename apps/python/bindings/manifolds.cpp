#include "heatfold/manifolds/dot_product.hpp"
#include "heatfold/manifolds/heat_kernel.hpp"
#include "heatfold/manifolds/sample.hpp"
#include "heatfold/manifolds/targets.hpp"
#include "support.hpp"

#include <nanobind/stl/function.h>

namespace heatfold::python {
namespace {

void bind_manifold(nb::module_& module) {
  auto type = record<Manifold>(module, "Manifold", "A manifold whose spectrum is known.");
  add_pickling(type);
  type.def(
          "__init__",
          [](Manifold* self, std::string_view name, std::optional<int> dimension, double radius) {
            new (self) Manifold(Manifold::named(name, dimension, radius));
          },
          "name"_a, "dimension"_a = nb::none(), "radius"_a = 1.0,
          "'circle', 'sphere', 'torus' (flat) or 'ball'; of dimension 2 unless given.")
      .def_static("through", &Manifold::through, "name"_a, "points"_a, "dimension"_a = nb::none(),
                  "radius"_a = nb::none(), kUnlocked, "The named manifold on which the points lie.")
      .def_prop_ro("name", &Manifold::name)
      .def_ro("dimension", &Manifold::dimension)
      .def_ro("radius", &Manifold::radius)
      .def_prop_ro("ambient_dimension", &Manifold::ambient_dimension)
      .def_prop_ro("volume", &Manifold::volume)
      .def(
          "heat_kernel",
          [](const Manifold& self, double time, const MatrixView& x, const MatrixView& y) {
            return heat_kernel(self, time, x, y);
          },
          "time"_a, "x"_a, "y"_a, kUnlocked,
          "The exact matrix H_t(x_i, y_j), of unit mass for the volume measure.")
      .def(
          "log_heat_kernel",
          [](const Manifold& self, double time, double distance) {
            return log_heat_kernel(self, time, distance);
          },
          "time"_a, "distance"_a, kUnlocked,
          "log H_t at a geodesic distance on a circle or sphere, also where H_t underflows.")
      .def(
          "log_heat_kernel",
          [](const Manifold& self, double time, const VectorView& x, const VectorView& y) {
            return log_heat_kernel(self, time, x.transpose(), y.transpose());
          },
          "time"_a, "x"_a, "y"_a, kUnlocked, "The same between two points of any manifold.")
      .def("levels_for_modes", &levels_for_modes, "modes"_a,
           "The fewest levels that hold so many functions.")
      .def("levels_for_kernel", &levels_for_kernel, "kernel"_a, "tolerance"_a = 1e-15,
           "most"_a = nb::none(), kUnlocked,
           "The fewest levels that leave out less than `tolerance` of K(x, x), up to `most`.");
}

void bind_exact_spectrum(nb::module_& module) {
  nb::class_<ExactSpectrum, Eigenbasis> type(module, "ExactSpectrum",
                                             "The lowest levels of a sphere, flat torus or ball.");
  add_pickling(type);
  type.def(nb::init<Manifold, Index>(), "manifold"_a, "levels"_a)
      .def_prop_ro("manifold", &ExactSpectrum::manifold)
      .def("frequencies", &ExactSpectrum::frequencies, "count"_a,
           "Circle and torus: the integer frequency of each of the first modes.")
      .def(
          "derivative",
          [](const ExactSpectrum& self, const MatrixView& coefficients,
             const std::vector<int>& orders) { return self.derivative(coefficients, orders); },
          "coefficients"_a, "orders"_a,
          "Circle and torus: the coefficients of a derivative, of some order along each circle.");

  module.def("funk_hecke", &funk_hecke, "profile"_a, "dimension"_a, "levels"_a, kUnlocked,
             "The weights on a sphere's levels of the kernel profile(angle).");
  module.def("relu_tangent_profile", &relu_tangent_profile,
             "The tangent kernel of a two-layer ReLU network, for `funk_hecke`.");
  module.def("laplace_profile", &laplace_profile, "length"_a,
             "exp(-chord / length), for `funk_hecke`.");
}

void bind_target(nb::module_& module) {
  nb::class_<Target>(module, "Target", "A function whose energy on each level is known.")
      .def("__call__", &Target::values, "points"_a, kUnlocked, "The values.")
      .def(
          "gradient",
          [](const Target& self, const MatrixView& points) {
            return self.field()->evaluate(points, {.gradient = true}).gradients;
          },
          "points"_a, kUnlocked, "The gradients along the manifold.")
      .def_prop_ro("energies", &Target::energies, "The squared L2 norm on each level.")
      .def("coefficients", &Target::coefficients, "count"_a, "On the first modes.");
  module.def(
      "smooth_target",
      [](const ExactSpectrum& spectrum, const SpectralKernel& kernel, double smoothness,
         const std::optional<std::string>& family) {
        return smooth_target(spectrum, kernel, smoothness,
                             family ? target_family_named(*family) : usual_target_family(kernel));
      },
      "spectrum"_a, "kernel"_a, "smoothness"_a, "family"_a = nb::none(), kUnlocked,
      "A function whose norms of the kernel are finite below the order `smoothness`.\n\n"
      "The family is 'power-law', 'exponential' or 'gapped'; by default the kernel's usual one.");
}

}  // namespace

void bind_manifolds(nb::module_& module) {
  bind_manifold(module);
  bind_exact_spectrum(module);
  bind_target(module);
  module.def(
      "sample",
      [](std::string_view shape, Index points, std::optional<int> dimension, double radius,
         double uneven, std::optional<double> curved, std::optional<Index> ambient, double noise,
         std::uint64_t seed) {
        return sample(shape, {.points = points,
                              .dimension = dimension,
                              .radius = radius,
                              .uneven = uneven,
                              .curved = curved,
                              .ambient = ambient,
                              .noise = noise,
                              .seed = seed})
            .points;
      },
      "shape"_a, "points"_a, nb::kw_only(), "dimension"_a = nb::none(), "radius"_a = 1.0,
      "uneven"_a = 1.0, "curved"_a = nb::none(), "ambient"_a = nb::none(), "noise"_a = 0.0,
      "seed"_a = 0, kUnlocked,
      "Seeded points of 'circle', 'sphere', 'torus', 'ball', 'hemisphere', 'swiss-roll', "
      "'embedded-torus' or 'spiral'.\n\n"
      "`uneven` is the highest density over the lowest. `curved` bends each coordinate round a "
      "circle of that radius, `ambient` turns the cloud into so many coordinates, and `noise` is "
      "added last. Without those three, the same seed gives the same points in standard position.");
}

}  // namespace heatfold::python
