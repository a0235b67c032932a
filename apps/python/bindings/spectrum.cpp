#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/kernel/weights.hpp"
#include "heatfold/regression/model.hpp"
#include "support.hpp"

namespace heatfold::python {
namespace {

void bind_kernels(nb::module_& module) {
  record<Heat>(module, "Heat", "The heat kernel: the weight exp(-time * l) at eigenvalue l.")
      .def(nb::init<double>(), "time"_a)
      .def_ro("time", &Heat::time);
  record<Matern>(module, "Matern",
                 "The weight (1 + length^2 l / (2 smoothness))^(-smoothness - dimension / 2).")
      .def(nb::init<double, double>(), "smoothness"_a, "length"_a)
      .def_ro("smoothness", &Matern::smoothness)
      .def_ro("length", &Matern::length);
  record<PowerLaw>(module, "PowerLaw", "The weight (1 + l)^(-exponent) at eigenvalue l.")
      .def(nb::init<double>(), "exponent"_a)
      .def_ro("exponent", &PowerLaw::exponent);
}

void bind_field(nb::module_& module) {
  const auto part = [](Matrix Evaluation::*member, Derivatives wanted) {
    return [=](const Field& field, const MatrixView& points) -> Matrix {
      require_finite(points, "points");
      return field.evaluate(points, wanted).*member;
    };
  };
  nb::class_<Field>(module, "Field", "T functions on a manifold in D coordinates.")
      .def("__call__", part(&Evaluation::values, {}), "points"_a, kUnlocked, "The values, n x T.")
      .def("gradient", part(&Evaluation::gradients, {.gradient = true}), "points"_a, kUnlocked,
           "The gradients along the manifold, n x TD.")
      .def("hessian", part(&Evaluation::hessians, {.hessian = true}), "points"_a, kUnlocked,
           "The covariant Hessians, n x TDD.")
      .def("laplacian", part(&Evaluation::laplacians, {.laplacian = true}), "points"_a, kUnlocked,
           "div grad, n x T.");
}

}  // namespace

void bind_spectrum(nb::module_& module) {
  bind_kernels(module);
  bind_field(module);

  nb::class_<Spectrum>(
      module, "Spectrum",
      "The lowest levels (eigenspaces) of a manifold's Laplacian, learnt or exact.")
      .def_prop_ro("dimension", &Spectrum::dimension, "The intrinsic dimension.")
      .def_prop_ro("ambient_dimension", &Spectrum::ambient_dimension, "The number of coordinates.")
      .def_prop_ro("volume", &Spectrum::volume, "In the units of the points.")
      .def_prop_ro("eigenvalues", &Spectrum::eigenvalues, "One for each level, ascending.")
      .def_prop_ro("multiplicities", &Spectrum::multiplicities, "All 1 in a learnt spectrum.")
      .def(
          "weights",
          [](const Spectrum& self, const SpectralKernel& kernel) {
            return level_weights(kernel, self);
          },
          "kernel"_a, "The kernel's eigenvalue on each level.")
      .def("kernel", &Spectrum::kernel, "weights"_a, "x"_a, "y"_a, kUnlocked,
           "The matrix K(x_i, y_j) of the kernel with these weights on the levels, for the uniform "
           "probability measure.")
      .def(
          "heat_kernel",
          [](const Spectrum& self, double time, const MatrixView& x, const MatrixView& y) {
            return self.kernel(level_weights(Heat{time}, self) / self.volume(), x, y);
          },
          "time"_a, "x"_a, "y"_a, kUnlocked,
          "The matrix H_t(x_i, y_j) from these levels, of unit mass for the volume measure.")
      .def("kernel_sum", &Spectrum::kernel_sum, "weights"_a, "centres"_a, "coefficients"_a,
           kUnlocked, "The functions sum_i coefficients[i, t] K(centres_i, .).")
      .def(
          "save",
          [](const Spectrum& self, const std::filesystem::path& path) {
            self.save().write(path, "spectrum");
          },
          "path"_a, kUnlocked,
          "Write it, for `load_spectrum`; a learnt one also for `heatfold fit --spectrum`.")
      .def("__repr__", [](nb::pointer_and_handle<Spectrum> self) {
        return nb::str("<{} of {} levels, dimension {}, volume {:.5g}>")
            .format(self.h.type().attr("__name__"), self.p->levels(), self.p->dimension(),
                    self.p->volume());
      });

  nb::class_<Eigenbasis, Spectrum>(
      module, "Eigenbasis",
      "A spectrum with its functions, which are orthonormal for the uniform probability measure.")
      .def(
          "functions",
          [](const Eigenbasis& self, const MatrixView& x, std::optional<Index> count) {
            const double modes = self.multiplicities().sum();
            const double wanted = count ? double(*count) : modes;
            if (wanted < 1 || wanted > modes) {
              throw InputError("count must be from 1 to the number of modes");
            }
            require_memory(8 * wanted * double(x.rows() + 1), "the matrix of functions");
            return self.functions(x, Index(wanted));
          },
          "x"_a, "count"_a = nb::none(), kUnlocked,
          "The first `count` functions, or all, with a row for each point.")
      .def("combination", &Eigenbasis::combination, "coefficients"_a, kUnlocked,
           "The functions sum_j coefficients[j, t] e_j.");

  module.def(
      "load_spectrum",
      [](const std::filesystem::path& path) {
        return load_spectrum(Archive::read(path, "spectrum"));
      },
      "path"_a, kUnlocked, "Read a file from `Spectrum.save` or `heatfold spectrum -o`.");
}

}  // namespace heatfold::python
