#include "heatfold/laplacian/refine.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "heatfold/core/dense.hpp"
#include "heatfold/core/error.hpp"
#include "heatfold/manifolds/exact_spectrum.hpp"
#include "heatfold/manifolds/sample.hpp"

namespace heatfold {
namespace {

using std::numbers::pi;

Refinement refined(const Matrix& points, Index modes) {
  return refine_spectrum(Laplacian(PointCloud(points)), {modes});
}

Vector listed_values(const char* name, int dimension = 2, double radius = 1) {
  const Manifold manifold = Manifold::named(name, dimension, radius);
  const ExactSpectrum exact(manifold, levels_for_modes(manifold, 50));
  return exact.per_mode(exact.eigenvalues());
}

// Galerkin's method around the tube, for each angular order about the axis.
Vector ring_torus_values() {
  const Eigen::ArrayXd v = Eigen::ArrayXd::LinSpaced(128, 0, 2 * pi * 127 / 128);
  const Vector reach = 2 + v.cos();
  Matrix waves(v.size(), 31);
  Matrix slopes(v.size(), 31);
  for (Index k = 0; k < 31; ++k) {
    const double frequency = std::ceil(double(k) / 2);
    waves.col(k) = (frequency * v - pi / 2 * double(k % 2)).cos();
    slopes.col(k) = -frequency * (frequency * v - pi / 2 * double(k % 2)).sin();
  }
  const auto gram = [](const Matrix& f, const Vector& weights) -> Matrix {
    return f.transpose() * weights.asDiagonal() * f;
  };
  Vector values(21 * 31);
  for (int order = -10; order <= 10; ++order) {
    const Matrix stiffness =
        gram(slopes, reach) + order * order * gram(waves, reach.cwiseInverse());
    values.segment((order + 10) * 31, 31) = symmetric_eigen(stiffness, gram(waves, reach)).values;
  }
  std::sort(values.begin(), values.end());
  return values;
}

void expect_accurate(const Matrix& points, Index modes, const Vector& truth, double volume,
                     double tolerance) {
  const Refinement result = refined(points, modes);
  ASSERT_TRUE(result.refined) << result.warnings.at(0);
  const LearntSpectrum& spectrum = result.spectrum;
  const Index pieces = spectrum.laplacian().components();
  EXPECT_TRUE(spectrum.eigenvalues().head(pieces).isZero(0));
  const Vector ratios =
      spectrum.eigenvalues().cwiseQuotient(truth.head(modes)).tail(modes - pieces);
  const double error = (ratios.array() - 1).abs().mean();
  EXPECT_LT(error, tolerance);
  EXPECT_LT(error, 2 * *result.error_estimate);
  EXPECT_NEAR(spectrum.volume() / volume, 1, 2e-4);
  const Matrix vectors = spectrum.node_values(Matrix::Identity(modes, modes));
  EXPECT_TRUE(
      (vectors.transpose() * spectrum.laplacian().mass().asDiagonal() * vectors).isIdentity(1e-5));
}

void expect_declined(const Matrix& points, Index modes, const char* cause) {
  const Laplacian laplacian{PointCloud(points)};
  const Refinement result = refine_spectrum(laplacian, {modes});
  EXPECT_FALSE(result.refined);
  EXPECT_THAT(result.warnings, ::testing::ElementsAre(::testing::HasSubstr(cause)));
  EXPECT_EQ(result.spectrum.eigenvalues(), learn_spectrum(laplacian, {modes}).eigenvalues());
}

Matrix unit_sphere(Index points) { return sample("sphere", {.points = points}).points; }

template <class Keep>
Matrix rows_where(const Matrix& points, const Keep& keep) {
  std::vector<Index> rows;
  for (Index row = 0; row < points.rows(); ++row) {
    if (keep(row, points(row, 2))) rows.push_back(row);
  }
  return points(rows, Eigen::all);
}

TEST(Refine, Circle) {
  expect_accurate(sample("circle", {.uneven = 3}).points, 15, listed_values("circle", 1), 2 * pi,
                  1e-5);
}

TEST(Refine, FlatTorusInTinyUnits) {
  expect_accurate(sample("torus", {.points = 4000, .radius = 1e-20}).points, 21,
                  listed_values("torus", 2, 1e-20), 4e-40 * pi * pi, 2e-5);
}

TEST(Refine, TorusOfRevolution) {
  expect_accurate(sample("embedded-torus", {.points = 10'000}).points, 50, ring_torus_values(),
                  8 * pi * pi, 2e-5);
}

TEST(Refine, UnevenCurledSphereInManyDimensions) {
  expect_accurate(
      sample("sphere", {.points = 5000, .uneven = 10, .curved = 1, .ambient = 40}).points, 25,
      listed_values("sphere"), 4 * pi, 5e-5);
}

TEST(Refine, ThreeSphere) {
  expect_accurate(sample("sphere", {.points = 10'000, .dimension = 3}).points, 30,
                  listed_values("sphere", 3), 2 * pi * pi, 2e-4);
}

TEST(Refine, TwoPiecesAndAStray) {
  Matrix points(5001, 3);
  points << unit_sphere(3000), 0.8 * unit_sphere(2000).array() + 3, RowVector{{9, 0, 0}};
  Vector values(128);
  values << listed_values("sphere"), listed_values("sphere", 2, 0.8);
  std::sort(values.begin(), values.end());
  expect_accurate(points, 20, values, 4 * pi * 1.64, 2e-5);
}

TEST(Refine, AStepInTheDensity) {
  const auto keep = [](Index row, double z) { return z > 0 || row % 6 == 0; };
  expect_accurate(rows_where(unit_sphere(12'000), keep), 16, listed_values("sphere"), 4 * pi, 2e-5);
}

TEST(Refine, AGridOfLatitudesAndLongitudes) {
  Matrix points(50 * 100, 3);
  for (Index row = 0; row < points.rows(); ++row) {
    const double polar = (double(row % 50) + 0.5) * pi / 50;
    const double around = std::floor(double(row) / 50) * pi / 50;
    points.row(row) << std::sin(polar) * std::cos(around), std::sin(polar) * std::sin(around),
        std::cos(polar);
  }
  expect_accurate(points, 25, listed_values("sphere"), 4 * pi, 2e-5);
}

TEST(Refine, ALargeCloudThroughLandmarks) {
  const Matrix points = unit_sphere(40'000);
  expect_accurate(points, 16, listed_values("sphere"), 4 * pi, 5e-6);
  const LearntSpectrum spectrum = refined(points, 4).spectrum;
  const Matrix linear = spectrum.vectors(spectrum.laplacian().cloud().node_of_row()).rightCols(3);
  EXPECT_LT((linear.rowwise().squaredNorm().array() * 4 * pi / 3 - 1).abs().maxCoeff(), 2e-4);
}

TEST(Refine, DeclinesABoundary) {
  expect_declined(sample("hemisphere", {.points = 2000}).points, 10, "boundary");
  expect_declined(sample("swiss-roll", {.points = 3000}).points, 10, "boundary");
  expect_declined(sample("spiral").points, 10, "boundary");
  expect_declined(rows_where(unit_sphere(3000), [](Index, double z) { return z < 0.9; }), 10,
                  "hole");
}

TEST(Refine, DeclinesNoise) {
  expect_declined(sample("sphere", {.points = 3000, .noise = 0.003}).points, 10, "noise");
}

TEST(Refine, DeclinesCreases) {
  Matrix cube = unit_sphere(3000);
  cube.array().colwise() /= cube.cwiseAbs().rowwise().maxCoeff().array().eval();
  expect_declined(cube, 10, "crease");
}

TEST(Refine, DeclinesTooFewPoints) {
  expect_declined(unit_sphere(60), 4, "too few");
  expect_declined(unit_sphere(500), 100, "too few");
  expect_declined(unit_sphere(500), 1, "exact");
  EXPECT_THROW(refined(unit_sphere(500), 0), InputError);
}

}  // namespace
}  // namespace heatfold
