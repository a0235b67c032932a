// Dimension and connectivity, on seeded families of shapes that mislead at one scale or another.
#include <gmock/gmock.h>

#include "heatfold/laplacian/learnt_spectrum.hpp"
#include "shapes.hpp"

namespace heatfold {
namespace {

using namespace shapes;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Family : public ::testing::TestWithParam<int> {
 protected:
  /// Checks the dimension, the pieces and the mean error of the eigenvalues.
  static Laplacian expect_spectrum(const Matrix& points, int dimension, const Vector& exact,
                                   double tolerance) {
    const LearntSpectrum spectrum = learn_spectrum(PointCloud(points), {.modes = exact.size()});
    EXPECT_EQ(spectrum.dimension(), dimension);
    EXPECT_EQ(spectrum.laplacian().components(), exact.size() - exact.count());
    EXPECT_LT(mean_relative_error(spectrum.eigenvalues(), exact), tolerance);
    return spectrum.laplacian();
  }

  static Vector even(Index count) { return Vector::LinSpaced(count, 0, 1); }
  /// Random places from 0 to 1, both included.
  Vector uneven(Index count) const {
    Vector places = cube(count, 1, seed + 100 * count);
    places.head(2) << 0, 1;
    return places;
  }

  /// Every combination of the places on each axis.
  static Matrix lattice(const std::vector<Vector>& axes) {
    Index count = 1;
    for (const Vector& axis : axes) count *= axis.size();
    return changed(Matrix(count, axes.size()), [&](Index i, auto point) {
      for (size_t a = 0; a < axes.size(); i /= axes[a++].size())
        point[Index(a)] = axes[a][i % axes[a].size()];
    });
  }

  const int seed = GetParam();
};

INSTANTIATE_TEST_SUITE_P(Seeds, Family, ::testing::Range(1, 5));

/// Folds a strip, of unit width and `length`, into flat runs of length 1 that are `gap` apart.
Matrix pleated(const Matrix& unit_square, double length, double gap) {
  const double period = 1 + kPi * gap / 2;
  return changed(Matrix(unit_square.rows(), 3), [&](Index i, auto point) {
    const double fold = std::floor(unit_square(i, 0) * length / period);
    const double along = unit_square(i, 0) * length - fold * period;
    const double angle = std::max(0.0, along - 1) / (gap / 2);
    const double x = std::min(along, 1.0) + gap / 2 * std::sin(angle);
    point << (int(fold) % 2 == 0 ? x : 1 - x), unit_square(i, 1),
        gap * (fold + (1 - std::cos(angle)) / 2);
  });
}

TEST_P(Family, FoldsThreeSpacingsApartAreNotShortCircuited) {
  expect_spectrum(pleated(cube(6000, 2, seed), 6.5, 0.1), 2, box_eigenvalues(8, {6.5, 1}), 0.03);
}

TEST_P(Family, FoldsTwoSpacingsApartAreNoSolid) {
  const Matrix jittered = grid(195, 31) + 0.1 * normal(195L * 31, 2, seed) *
                                              Eigen::Vector2d(1 / 194.0, 1 / 30.0).asDiagonal();
  const Laplacian laplacian = expect_spectrum(pleated(jittered.cwiseMax(0), 6.5, 0.07), 2,
                                              box_eigenvalues(8, {6.5, 1}), 0.03);
  EXPECT_THAT(laplacian.warnings(), Contains(HasSubstr("--dim 3")));
}

TEST_P(Family, ConcentricCirclesStayCurves) {
  const Index count = 3 + seed;
  std::vector<double> exact;
  for (Index ring = 0; ring < count; ++ring) {
    for (const double wave : {0, 1, 1, 2, 2})
      exact.push_back(std::pow(wave / (0.5 + 0.1 * double(ring)), 2));
  }
  const Matrix points = changed(sphere(900 * count, 1, seed),
                                [&](Index i, auto p) { p *= 0.5 + 0.1 * double(i % count); });
  const Laplacian laplacian = expect_spectrum(points, 1, lowest(exact, 2 * count), 1e-3);
  EXPECT_THAT(laplacian.warnings(), Contains(HasSubstr("--dim 2")));
  EXPECT_EQ(Laplacian(PointCloud(points), {.dimension = 2}).components(), 1);
}

TEST_P(Family, AHelixWhoseTurnsAreSixSpacingsApartIsACurve) {
  const Matrix helix = changed(cube(3000, 3, seed), [](Index, auto p) {
    const double angle = 12 * kPi * p[0];
    p << std::cos(angle), std::sin(angle), 0.013 * angle;
  });
  expect_spectrum(helix, 1, box_eigenvalues(5, {12 * kPi}), 0.01);
}

TEST_P(Family, CirclesSideBySideAreNoLayers) {
  const Matrix circles =
      changed(sphere(3000, 1, seed), [](Index i, auto p) { p[0] += 2.5 * double(i % 6); });
  EXPECT_EQ(Laplacian(PointCloud(circles)).dimension(), 1);
}

// As are the same stations on several days, when a day is far longer than the network is wide.
TEST_P(Family, RemoteCurvedSheetsStaySurfaces) {
  constexpr Index kStations = 150;
  constexpr Index kDays = 12;
  const Matrix stations = cube(kStations, 2, seed);
  const Matrix points = changed(Matrix(kStations * kDays, 4), [&](Index i, auto p) {
    const auto station = stations.row(i % kStations);
    p << station, 0.2 * station.squaredNorm(), 10.0 * double(Index(i / kStations));
  });
  const Laplacian laplacian{PointCloud(points)};
  EXPECT_EQ(laplacian.dimension(), 2);
}

TEST_P(Family, StretchedGridsAreSolids) {
  const Vector exact = box_eigenvalues(4, {1, 1, 1});
  expect_spectrum(lifted(lattice({even(24), even(24), even(4 + 3 * seed)}), 3), 3, exact, 0.01);
  expect_spectrum(lattice({even(30L * seed + 30), even(8), even(8)}), 3, exact, 0.01);
  expect_spectrum(lattice({even(22), even(22), uneven(14)}), 3, exact, 0.04);
}

TEST_P(Family, AJitteredGridIsNoFoldedSurface) {
  const Matrix points = lattice({even(22), even(22), even(12)});
  expect_spectrum(points + 0.05 * seed / 21 * normal(points.rows(), 3, seed), 3,
                  box_eigenvalues(4, {1, 1, 1}), 0.04);
}

TEST_P(Family, UnevenLinesAreASurface) {
  const Vector exact = box_eigenvalues(6, {1, 1});
  expect_spectrum(lifted(lattice({even(300), uneven(20)}), 3), 2, exact, 0.03);
  const Vector lines = uneven(25);
  expect_spectrum(changed(cube(6000, 2, seed), [&](Index i, auto p) { p[1] = lines[i % 25]; }), 2,
                  exact, 0.03);
}

TEST_P(Family, AGridThatIsUnevenBothWaysHasNoHoles) {
  expect_spectrum(lattice({uneven(60), uneven(61)}), 2, box_eigenvalues(8, {1, 1}), 0.01);
}

// Nothing says how far the solid reaches beyond the outermost holes.
TEST_P(Family, CloseBoreholesAreASolid) {
  const Matrix sites = cube(100, 2, seed);
  const Matrix points = changed(
      Matrix(4000, 3), [&](Index i, auto p) { p << sites.row(i / 40), double(i % 40) / 39; });
  const Laplacian laplacian{PointCloud(points)};
  EXPECT_EQ(laplacian.dimension(), 3);
  EXPECT_EQ(laplacian.components(), 1);
  EXPECT_NEAR(laplacian.volume(), 0.9, 0.1);
}

TEST_P(Family, TheGriddedFacesOfABoxHoldTogether) {
  const Index count = 16 + 2 * seed;
  const Matrix solid = lattice({even(count), even(count), even(count)});
  std::vector<Index> outer;
  for (Index i = 0; i < solid.rows(); ++i) {
    if (solid.row(i).minCoeff() == 0 || solid.row(i).maxCoeff() == 1) outer.push_back(i);
  }
  const Laplacian laplacian{PointCloud(solid(outer, Eigen::all))};
  EXPECT_EQ(laplacian.components(), 1);
  EXPECT_NEAR(laplacian.volume(), 6, 0.2);
}

TEST_P(Family, RingsOfLatitudeAreASphere) {
  const Matrix angles = kPi * lattice({2 * even(301), uneven(40)});
  const Matrix points = changed(Matrix(angles.rows(), 3), [&](Index i, auto p) {
    const double radius = std::sin(angles(i, 1));
    p << radius * std::cos(angles(i, 0)), radius * std::sin(angles(i, 0)), std::cos(angles(i, 1));
  });
  expect_spectrum(points, 2, sphere_eigenvalues(9), 0.02);
}

TEST_P(Family, AHoleInScanLinesStaysOpen) {
  const Matrix lines = grid(400, 30 + 5 * seed);
  std::vector<Index> kept;
  for (Index i = 0; i < lines.rows(); ++i) {
    if ((lines.row(i).array() - 0.5).matrix().norm() > 0.2) kept.push_back(i);
  }
  const Laplacian laplacian(PointCloud(lines(kept, Eigen::all)));
  EXPECT_NEAR(laplacian.volume(), 1 - kPi * 0.04, 0.015);
  EXPECT_THAT(laplacian.warnings(), IsEmpty());
}

// With k arms of length 1, the eigenvalue π²/4 comes k − 1 times.
TEST_P(Family, ArmsMeetAtTheirFork) {
  const Index arms = 3 + seed % 2;
  const Matrix lengths = cube(500 * arms, 1, seed);
  const Matrix star = changed(Matrix::Zero(lengths.rows(), arms),
                              [&](Index i, auto p) { p[i % arms] = lengths(i, 0); });
  Vector exact = Vector::Constant(arms + 1, kPi * kPi / 4);
  exact[0] = 0;
  exact[arms] *= 4;
  expect_spectrum(star, 1, exact, 0.02);
  EXPECT_THAT(
      Laplacian(PointCloud(lifted(star, 10) + 0.005 * normal(star.rows(), 10, seed))).warnings(),
      IsEmpty());
}

TEST_P(Family, NoiseOnAPartIsSmoothedThere) {
  for (const int m : {1, 2}) {
    const Index count = m == 1 ? 2000 : 6000;
    const Matrix noise = (m == 1 ? 0.01 : 0.035) * normal(count, m + 1, seed + 50);
    const Matrix points = changed(sphere(count, m, seed), [&](Index i, auto p) {
      if (p[0] > 0.15 * seed) p += noise.row(i);
    });
    expect_spectrum(points, m, sphere_eigenvalues(9, m), 0.01);
  }
}

TEST_P(Family, BoxesOfFourAndFiveDimensionsHaveTheirBoundaries) {
  const double side = 1 + 0.1 * seed;
  expect_spectrum(lifted(cube(6000, 4, seed) * Eigen::Vector4d(side, 1, 1, 1).asDiagonal(), 9), 4,
                  box_eigenvalues(5, {side, 1, 1, 1}), 0.04);
  expect_spectrum(cube(6000, 5, seed), 5, box_eigenvalues(6, {1, 1, 1, 1, 1}), 0.05);
}

}  // namespace
}  // namespace heatfold
