#include "laplacian/eigensolvers/solvers.hpp"

#include <gtest/gtest.h>

#include "heatfold/core/dense.hpp"
#include "heatfold/laplacian/learnt_spectrum.hpp"
#include "laplacian/eigensolvers/chebyshev.hpp"
#include "laplacian/eigensolvers/shift_invert.hpp"
#include "laplacian/eigensolvers/spectral_bound.hpp"
#include "laplacian/multilevel/two_level.hpp"
#include "shapes.hpp"

namespace heatfold {
namespace {

Laplacian laplacian_of(const Matrix& points) { return Laplacian(PointCloud(points)); }

Vector dense_eigenvalues(const Laplacian& laplacian) {
  return symmetric_eigen(Matrix(laplacian.stiffness()), Matrix(laplacian.mass().asDiagonal()))
      .values;
}

/// Checks UᵀMU = I and UᵀSU = diag(ℓ), and the eigenvalues against some that are known.
void expect_modes(const Laplacian& laplacian, const Modes& modes, const Vector& expected,
                  double tolerance) {
  const Index count = expected.size();
  const Matrix u =
      modes.vectors->all_rows(laplacian.cloud().size()).leftCols(count).cast<double>() /
      std::sqrt(laplacian.volume());
  const Matrix gram = u.transpose() * laplacian.mass().asDiagonal() * u;
  const Matrix energy = u.transpose() * (laplacian.stiffness() * u) -
                        Matrix(modes.eigenvalues.head(count).asDiagonal());
  EXPECT_LT((gram - Matrix::Identity(count, count)).cwiseAbs().maxCoeff(), 2e-5);
  EXPECT_LT(energy.cwiseAbs().maxCoeff(), 1e-4 * expected[count - 1]);
  EXPECT_LT((modes.eigenvalues.head(count) - expected).cwiseAbs().maxCoeff(),
            tolerance * expected[count - 1]);
}

TEST(Solvers, MatchADenseSolveAndLoseNoRepeatedEigenvalue) {
  Matrix copies = shapes::sphere(150).replicate(5, 1);
  for (Index copy = 0; copy < 5; ++copy)
    copies.col(0).segment(150 * copy, 150).array() += 8.0 * double(copy);
  for (const Matrix& points :
       {shapes::sphere(700), shapes::wrapped(2 * shapes::kPi * shapes::grid(27, 27)), copies}) {
    const Laplacian laplacian = laplacian_of(points);
    const Vector expected = dense_eigenvalues(laplacian);
    EXPECT_LE(expected.maxCoeff(), spectral_bound(laplacian) * (1 + 1e-12));
    EXPECT_GT(expected.maxCoeff(), spectral_bound(laplacian) / 2);
    for (const Index count : {9, 13, 21, 25, 45}) {
      SCOPED_TRACE(::testing::Message() << points.rows() << " points, " << count << " modes");
      expect_modes(laplacian, shift_invert_modes(laplacian, count), expected.head(count), 1e-7);
      expect_modes(laplacian, chebyshev_modes(laplacian, count, 3e-4, 10'000).value(),
                   expected.head(count), 1e-5);
      expect_modes(laplacian, inverse_chebyshev_modes(laplacian, count).value(),
                   expected.head(count), 1e-5);
    }
  }
}

TEST(Solvers, GiveEveryModeOfASmallCloud) {
  const Laplacian laplacian = laplacian_of(shapes::sphere(60));
  expect_modes(laplacian, shift_invert_modes(laplacian, 60), dense_eigenvalues(laplacian), 1e-7);
  EXPECT_EQ(learn_spectrum(PointCloud(shapes::sphere(5))).levels(), 5);
}

TEST(TwoLevelSolver, MatchesTheDirectOne) {
  // A lens whose two faces are closer together than the landmarks, a square, and a solid.
  const Matrix lens = shapes::sphere(12'000) * Eigen::Vector3d(1, 1, 0.06).asDiagonal();
  for (const Matrix& points :
       {shapes::sphere(8000), lens, shapes::cube(8000, 2), shapes::sphere(3000, 1)}) {
    const Laplacian laplacian = laplacian_of(points);
    expect_modes(laplacian, two_level_modes(laplacian, 30).value(),
                 shift_invert_modes(laplacian, 30).eigenvalues, 4e-3);
  }
}

TEST(TwoLevelSolver, LiftsManyModesFromTheLandmarksValues) {
  const Laplacian laplacian = laplacian_of(shapes::sphere(10'000));
  const Modes modes = two_level_modes(laplacian, 100).value();
  ASSERT_TRUE(modes.vectors->save().has("solvers"));
  expect_modes(laplacian, modes,
               inverse_chebyshev_modes(laplacian, 100).value().eigenvalues.head(100), 4e-3);
}

TEST(TwoLevelSolver, GivesWayWhenLandmarksCannotResolveAPiece) {
  const Matrix speck = (0.02 * shapes::sphere(100, 2, 3)).array() + 2;
  const Laplacian laplacian = laplacian_of(shapes::stacked(shapes::sphere(9000), speck));
  ASSERT_EQ(laplacian.components(), 2);
  expect_modes(laplacian, lowest_modes(laplacian, 20),
               shift_invert_modes(laplacian, 20).eigenvalues, 4e-3);
}

TEST(LearntSpectrum, IsRepeatableAndSurvivesSaving) {
  // Whole vectors, polynomials on landmarks, and values on landmarks.
  for (const auto& [count, modes] : {std::pair{1000, 20}, {9000, 20}, {10'000, 100}}) {
    const Matrix points = shapes::sphere(count);
    const Matrix queries = shapes::sphere(50, 2, 9);
    const LearntSpectrum first = learn_spectrum(PointCloud(points), {.modes = modes});
    const LearntSpectrum again =
        learn_spectrum(PointCloud(points.colwise().reverse().eval()), {.modes = modes});
    const LearntSpectrum loaded =
        LearntSpectrum::load(Archive::from_bytes(first.save().to_bytes("spectrum"), "spectrum"));
    for (const LearntSpectrum* other : {&again, &loaded}) {
      EXPECT_EQ(other->eigenvalues(), first.eigenvalues());
      EXPECT_EQ(other->functions(queries, 20), first.functions(queries, 20));
    }
  }
}

}  // namespace
}  // namespace heatfold
