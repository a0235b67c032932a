#include "heatfold/laplacian/diffusion.hpp"

#include <numbers>

#include "heatfold/core/dense.hpp"
#include "heatfold/manifolds/sample.hpp"
#include "scratch.hpp"

namespace heatfold::testing {
namespace {

constexpr double kSphereArea = 4 * std::numbers::pi;

/// Σ (2l + 1) exp(−tl(l + 1)) P_l(cosine) / 4π
double legendre_heat(double cosine, double time) {
  double sum = 0;
  for (unsigned l = 0; time * l * l < 20; ++l) {
    sum += (2 * l + 1) * std::exp(-time * l * (l + 1)) *
           std::legendre(l, std::clamp(cosine, -1.0, 1.0));
  }
  return sum / kSphereArea;
}

class Diffusion : public ::testing::Test {
 protected:
  const Matrix points = sample("sphere", {.points = 4000}).points;
  const Matrix fresh = sample("sphere", {.points = 20, .seed = 1}).points;
  const Laplacian laplacian{PointCloud(points)};
};

TEST(HeatFlow, EqualsTheDenseExponentialAtAnyTime) {
  Matrix points = sample("sphere", {.points = 300}).points;
  points.bottomRows(100).col(0).array() += 10;
  const Laplacian laplacian{PointCloud(points)};
  ASSERT_EQ(laplacian.components(), 2);
  Eigenpairs pairs = symmetric_eigen(laplacian.stiffness(), laplacian.mass().asDiagonal());
  pairs.values.head(2).setZero();
  const Matrix modes = pairs.vectors(laplacian.cloud().node_of_row(), Eigen::all);
  const Matrix start = points.array().sign();
  const Matrix coefficients = modes.transpose() * laplacian.row_mass().asDiagonal() * start;
  for (const double time : {0.0, 1e-300, 1e-9, 1e-3, 0.3, 3.0, 30.0, 1e6, 1e300}) {
    const Vector decay = (-time * pairs.values).array().exp();
    const Matrix exact = modes * decay.asDiagonal() * coefficients;
    EXPECT_LT((heat_flow(laplacian, start, time) - exact).cwiseAbs().maxCoeff(), 1e-9) << time;
  }
  const Matrix wide = start.replicate(1, 2);
  EXPECT_TRUE(
      heat_flow(laplacian, wide, 0.3).isApprox(heat_flow(laplacian, start, 0.3).replicate(1, 2)));
  EXPECT_THROW(heat_flow(laplacian, start, -1), InputError);
  EXPECT_THROW(heat_flow(laplacian, start.topRows(5), 1), InputError);
}

TEST_F(Diffusion, AHarmonicDecaysAtItsEigenvalue) {
  const Matrix harmonic = points.col(0).cwiseProduct(points.col(1));
  for (const double time : {0.01, 0.5}) {
    const Matrix exact = std::exp(-6 * time) * harmonic;
    EXPECT_LT((heat_flow(laplacian, harmonic, time) - exact).norm(), 0.01 * exact.norm());
  }
}

TEST_F(Diffusion, HeatFromAPointIsTheHeatKernel) {
  Matrix sources(2, 3);
  sources << points.row(0), fresh.row(0);
  for (const double time : {0.02, 0.25}) {
    const Matrix heat = heat_from(laplacian, sources, time);
    const Matrix exact =
        (points * sources.transpose()).unaryExpr([&](double c) { return legendre_heat(c, time); });
    EXPECT_LT((heat - exact).norm(), 1e-3 / time * exact.norm());
    EXPECT_LT(((laplacian.row_mass().transpose() * heat).array() - 1).abs().maxCoeff(), 1e-9);
  }
}

TEST_F(Diffusion, CoordinatesDistancesAndSignaturesAtNewPoints) {
  const LearntSpectrum spectrum = learn_spectrum(laplacian, {.modes = 49});
  constexpr double kTime = 0.1;
  // The first three are √3 exp(−2t) times a rotation of the point.
  const Matrix mapped = diffusion_coordinates(spectrum, 3, kTime)->evaluate(fresh, {}).values;
  const Matrix cosines = fresh * fresh.transpose();
  EXPECT_LT(
      (mapped * mapped.transpose() - 3 * std::exp(-4 * kTime) * cosines).cwiseAbs().maxCoeff(),
      0.02);
  EXPECT_NEAR(default_diffusion_time(spectrum, 3), 0.5, 0.005);

  const Matrix distances = cosines.unaryExpr([](double c) {
    return std::sqrt(2 * kSphereArea *
                     std::abs(legendre_heat(1, 2 * kTime) - legendre_heat(c, 2 * kTime)));
  });
  EXPECT_LT((diffusion_distances(spectrum, fresh, fresh, kTime) - distances).norm(),
            0.005 * distances.norm());

  const Vector times{{0.001, 0.01, 0.1, 1}};
  const Matrix signatures = heat_kernel_signatures(spectrum, fresh, times);
  for (Index i = 0; i < times.size(); ++i) {
    EXPECT_LT((signatures.col(i).array() / legendre_heat(1, times[i]) - 1).abs().maxCoeff(), 0.02);
  }
}

TEST(DiffusionMap, TheFirstCoordinateSeparatesTwoPieces) {
  Matrix points = sample("sphere", {.points = 600}).points;
  points.bottomRows(300).col(0).array() += 10;
  const LearntSpectrum spectrum = learn_spectrum(PointCloud(points), {.modes = 3});
  const Vector first = diffusion_coordinates(spectrum, 2, 1)->evaluate(points, {}).values.col(0);
  EXPECT_NEAR(first[0] * first[599], -1, 1e-4);  // Mean 0 and variance 1, whatever their volumes.
  EXPECT_THROW(diffusion_coordinates(spectrum, 3, 1), InputError);
}

}  // namespace
}  // namespace heatfold::testing
