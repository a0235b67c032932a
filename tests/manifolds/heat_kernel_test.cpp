#include "heatfold/manifolds/heat_kernel.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "heatfold/core/error.hpp"
#include "heatfold/manifolds/dot_product.hpp"
#include "heatfold/manifolds/exact_spectrum.hpp"
#include "heatfold/manifolds/sample.hpp"
#include "reference.hpp"

namespace heatfold {
namespace {

using std::numbers::pi;

Manifold sphere(int dimension, double radius = 1) {
  return Manifold::named("sphere", dimension, radius);
}

template <class Compute>
void expect_rows(const std::string& quantity, size_t count, const Compute& compute) {
  const auto rows = reference_rows(quantity);
  EXPECT_EQ(rows.size(), count);
  for (const ReferenceRow& row : rows) {
    EXPECT_NEAR(compute(row), row.value, 1e-10 * std::abs(row.value)) << row.description;
  }
}

TEST(Reference, Volumes) {
  expect_rows("volume", 5, [](const auto& row) { return sphere(int(row.number("m"))).volume(); });
}

TEST(Reference, SphereHeatKernels) {
  const auto logarithm = [](const ReferenceRow& row) {
    return log_heat_kernel(sphere(int(row.number("m"))), row.number("t"), row.number("r"),
                           Measure::kProbability);
  };
  expect_rows("log_heat_sphere", 125, logarithm);
  expect_rows("heat_sphere", 125, [&](const auto& row) { return std::exp(logarithm(row)); });
}

TEST(Reference, TorusHeatKernels) {
  const auto logarithm = [](const ReferenceRow& row) {
    return log_heat_kernel({.space = Space::kTorus, .arcs = true}, row.number("t"),
                           RowVector{{0, 0}}, RowVector{{row.number("dx1"), row.number("dx2")}},
                           Measure::kProbability);
  };
  expect_rows("log_heat_torus", 25, logarithm);
  expect_rows("heat_torus", 25, [&](const auto& row) { return std::exp(logarithm(row)); });
}

TEST(Reference, DotProductKernels) {
  expect_rows("sphere_eigenvalue", 36, [](const ReferenceRow& row) {
    const auto profile = row.text.at("kernel") == "ntk" ? relu_tangent_profile()
                                                        : laplace_profile(row.number("rho"));
    return funk_hecke(profile, int(row.number("m")), 11)[Index(row.number("k"))];
  });
}

TEST(DotProduct, RecoversTheWeightsOfAHeatKernel) {
  for (const int m : {1, 2, 5, 41}) {
    const auto profile = [&](double r) {
      return std::exp(log_heat_kernel(sphere(m), 0.02, r, Measure::kProbability));
    };
    const Vector expected = level_weights(Heat{0.02}, ExactSpectrum(sphere(m), 30));
    EXPECT_LT((funk_hecke(profile, m, 30) - expected).norm(), 1e-11) << m;
  }
}

TEST(DotProduct, ResolvesANarrowProfileAndHighLevels) {
  // On S², exp(−chord/ρ) has the mean ρ²/2 once ρ is small.
  EXPECT_NEAR(funk_hecke(laplace_profile(1e-6), 2, 1)[0], 5e-13, 1e-24);
  const Vector weights = funk_hecke(relu_tangent_profile(), 1, 1002);
  const double k = 1000;
  EXPECT_NEAR(weights[1000], (6 + 2 * k * k) / std::pow(pi * (k * k - 1), 2), 1e-13);
  for (Index odd = 3; odd < 1002; odd += 2) EXPECT_EQ(weights[odd], 0) << odd;
}

TEST(DotProduct, RoundingMakesNoWeightNegativeOrTooLarge) {
  for (const int m : {3, 10, 100, 700, 4096}) {
    const ExactSpectrum spectrum(sphere(m), m <= 100 ? 2048 : 120);
    for (const AngleProfile& profile :
         {relu_tangent_profile(), laplace_profile(1), laplace_profile(20)}) {
      const Vector weights = funk_hecke(profile, m, spectrum.levels());
      EXPECT_GE(weights.minCoeff(), 0) << m;
      EXPECT_LT(weights.dot(spectrum.multiplicities()), profile(0)) << m;
    }
  }
}

// For g = log H, the equation is g_t = g_rr + g_r² + (m − 1) cot(r) g_r, however small H is.
TEST(HeatKernel, SolvesTheHeatEquation) {
  for (const int m : {1, 2, 3, 6, 25, 100, 1001}) {
    for (const double t : {1e-7, 1e-3, 0.03, 0.4}) {
      for (const double r : {0.3, 1.5, 3.0}) {
        const auto g = [&](double dt, double dr) {
          return log_heat_kernel(sphere(m), t + dt, r + dr, Measure::kProbability);
        };
        const double dt = 1e-6 * t;
        const double dr = 1e-4;
        const double rate = (g(dt, 0) - g(-dt, 0)) / (2 * dt);
        const double slope = (g(0, dr) - g(0, -dr)) / (2 * dr);
        const double bend = (g(0, dr) - 2 * g(0, 0) + g(0, -dr)) / (dr * dr);
        const double drift = (m - 1) * slope / std::tan(r);
        EXPECT_NEAR(rate, bend + slope * slope + drift,
                    2e-5 * (std::abs(rate) + std::abs(bend) + std::abs(drift)))
            << m << " " << t << " " << r;
      }
    }
  }
}

TEST(HeatKernel, HasUnitMass) {
  for (const int m : {2, 3, 4, 31}) {
    for (const double t : {0.02, 2.0}) {
      const Manifold manifold = sphere(m, 1.5);
      const auto profile = [&](double r) {
        return std::exp(log_heat_kernel(manifold, t, 1.5 * r));
      };
      EXPECT_NEAR(funk_hecke(profile, m, 1)[0] * manifold.volume(), 1, 1e-11) << m << " " << t;
    }
  }
}

TEST(HeatKernel, IsContinuousWhereTheMethodChanges) {
  for (const int m : {1, 2, 3, 8, 51, 400, 4096}) {
    const double t = std::log(m + 1) / m;
    for (const double r : {0.0, 1.0, pi}) {
      EXPECT_NEAR(log_heat_kernel(sphere(m), t * (1 - 1e-14), r, Measure::kProbability),
                  log_heat_kernel(sphere(m), t * (1 + 1e-14), r, Measure::kProbability), 1e-10)
          << m << " " << r;
    }
  }
}

TEST(HeatKernel, IsGaussianAtTheShortestTimes) {
  for (const int m : {1, 2, 5, 12}) {
    for (const double t : {1e-14, 1e-40, 1e-100}) {
      for (const double r : {0.0, 3 * std::sqrt(t), 1.0, pi}) {
        const double expected = -m * std::log(4 * pi * t) / 2 - r * r / (4 * t);
        EXPECT_NEAR(log_heat_kernel(sphere(m), t, r), expected, 1e-11 * std::abs(expected))
            << m << " " << t << " " << r;
      }
    }
  }
}

TEST(HeatKernel, MatricesAgreeWithClosedForms) {
  for (const char* name : {"sphere", "torus", "ball"}) {
    for (const int m : {1, 2, 5}) {
      const Manifold manifold = Manifold::named(name, m, 2);
      const Matrix x = sample(name, {.points = 7, .dimension = m, .radius = 2}).points;
      for (const double t : {1e-8, 0.01, 0.5, 20.0}) {
        const Matrix kernel = heat_kernel(manifold, t, x, x.topRows(3));
        for (Index entry = 0; entry < kernel.size(); ++entry) {
          EXPECT_NEAR(kernel.data()[entry],
                      std::exp(log_heat_kernel(manifold, t, x.row(entry / 3), x.row(entry % 3))),
                      1e-12 * kernel.maxCoeff())
              << name << " " << m << " " << t;
        }
      }
    }
  }
}

TEST(HeatKernel, RefusesArgumentsOutOfRange) {
  for (const double time : {0.0, -1.0, double(NAN), double(INFINITY)}) {
    EXPECT_THROW(log_heat_kernel(sphere(2), time, 1), InputError);
  }
  for (const double distance : {-0.1, 3.2, double(NAN)}) {
    EXPECT_THROW(log_heat_kernel(sphere(2), 1, distance), InputError);
  }
  EXPECT_THROW(log_heat_kernel(Manifold::named("torus"), 1, 1), InputError);
  EXPECT_THROW(heat_kernel(sphere(2), 1, Matrix::Ones(1, 2), Matrix::Ones(1, 3)), InputError);
}

}  // namespace
}  // namespace heatfold
