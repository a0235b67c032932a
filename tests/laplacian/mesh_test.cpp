#include "heatfold/laplacian/mesh.hpp"

#include <numbers>

#include "heatfold/laplacian/learnt_spectrum.hpp"
#include "scratch.hpp"

namespace heatfold::testing {
namespace {

Laplacian laplacian_of_obj(const std::string& text) {
  const Table table = parse_table(text, "mesh.obj");
  return mesh_laplacian(table.numbers, table.faces);
}

/// ∫|∇f|² by the stiffness, for f = 3x + 4y; exactly 25 times the area on a flat mesh.
double linear_energy(const Laplacian& laplacian) {
  const PointCloud& cloud = laplacian.cloud();
  const Vector f = cloud.frame().to_file(cloud.nodes()) * Eigen::Vector3d(3, 4, 0);
  return f.dot(laplacian.stiffness() * f);
}

TEST(Mesh, ObtuseTrianglesKeepTheirNegativeWeights) {
  const Laplacian laplacian =
      laplacian_of_obj("v 0 0 0\nv 10 0 0\nv 5 1 0\nv 5 -1 0\nf 1 2 3\nf 2 1 4\n");
  EXPECT_NEAR(laplacian.weights().minCoeff(), -2.4, 1e-12);
  EXPECT_NEAR(laplacian.volume(), 10, 1e-12);
  EXPECT_NEAR(linear_energy(laplacian), 250, 1e-10);
}

TEST(Mesh, AConcavePolygonStaysInsideItsOutline) {
  const Laplacian laplacian =
      laplacian_of_obj("v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 6 1 2 3 4 5\n");
  EXPECT_NEAR(laplacian.volume(), 3, 1e-5);
  EXPECT_NEAR(linear_energy(laplacian), 75, 1e-3);
}

TEST(Mesh, CopiesFlatFacesAndLooseVerticesChangeNothing) {
  // Two triangles with their own copies of the diagonal, the first also reversed; a face with two
  // corners; a flat face that closes a T-junction; and a vertex in no face.
  const Laplacian laplacian = laplacian_of_obj(
      "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 0 0\nv 1 1 0\nv 0 1 0\nv .5 .5 0\nv 3 3 0\n"
      "f 1 2 3\nf 3 2 1\nf 1 4 2\nf 4 7 6\nf 7 5 6\nf 1 7 3\n");
  EXPECT_EQ(laplacian.components(), 1);
  EXPECT_EQ(laplacian.row_mass()[7], 0);
  EXPECT_NEAR(laplacian.volume(), 1, 1e-5);
  EXPECT_NEAR(linear_energy(laplacian), 25, 1e-4);
}

TEST(Mesh, FacesKeepApartSheetsThatAlmostTouch) {
  // A 2 × 1 rectangle of quadrilaterals, folded in half to a gap far below the spacing.
  constexpr Node kSide = 30;
  Matrix points((2 * kSide + 1) * (kSide + 1), 3);
  Faces faces;
  for (Node i = 0; i <= 2 * kSide; ++i) {
    for (Node j = 0; j <= kSide; ++j) {
      const Node at = i * (kSide + 1) + j;
      points.row(at) << std::abs(i - kSide), j, 1e-4 * (i - kSide);
      if (i == 0 || j == 0) continue;
      faces.corners.insert(faces.corners.end(), {at, at - 1, at - kSide - 2, at - kSide - 1});
      faces.close_face();
    }
  }
  const auto spectrum = learn_spectrum(mesh_laplacian(points / kSide, faces), {.modes = 5});
  const Vector exact = std::pow(std::numbers::pi, 2) * Vector{{0, 0.25, 1, 1, 1.25}};
  EXPECT_LT((spectrum.eigenvalues() - exact).norm(), 2e-3 * exact.norm());
}

TEST(Mesh, BadFacesAreRefused) {
  const Matrix cloud = Matrix::Identity(3, 3);
  EXPECT_THROW(mesh_laplacian(cloud, {{0, 3}, {0, 1, 3}}), InputError);
  EXPECT_THROW(mesh_laplacian(cloud, {{0, 3}, {0, 1, 1}}), InputError);
}

}  // namespace
}  // namespace heatfold::testing
