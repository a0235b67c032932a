#include "heatfold/geometry/stencil.hpp"

#include <gtest/gtest.h>

#include "heatfold/laplacian/laplacian.hpp"
#include "shapes.hpp"

namespace heatfold {
namespace {

constexpr Derivatives kEvery{.gradient = true, .hessian = true, .laplacian = true};

Matrix node_positions(const Stencil& stencil) {
  return stencil.cloud().frame().to_file(stencil.cloud().nodes());
}

Stencil stencil_of(const Matrix& points) { return Laplacian(PointCloud(points)).stencil(); }

// f = xy on a sphere of radius r: with P = I − nnᵀ and A its Hessian in space, ∇f = PAx, the
// covariant Hessian is PAP − 2fP/r², and the Laplacian −6f/r².
TEST(Stencil, GivesTheDerivativesOfAHarmonicOnASphere) {
  constexpr double kRadius = 3;
  for (const Index d : {3, 8}) {
    const Matrix axes = shapes::lifted(Matrix::Identity(3, 3), d);
    const Stencil stencil = stencil_of(kRadius * shapes::sphere(10000) * axes);
    const Matrix nodes = node_positions(stencil) * axes.transpose();
    const Matrix queries = kRadius * shapes::sphere(100, 2, 5);
    const Evaluation found =
        stencil.evaluate(nodes.col(0).cwiseProduct(nodes.col(1)), queries * axes, kEvery);
    const Matrix tangents = stencil.tangents(queries * axes);
    Matrix in_space = Matrix::Zero(3, 3);
    in_space(0, 1) = in_space(1, 0) = 1;
    for (Index i = 0; i < queries.rows(); ++i) {
      const double f = queries(i, 0) * queries(i, 1);
      const Matrix plane = Matrix::Identity(3, 3) - queries.row(i).transpose() * queries.row(i) / 9;
      const Matrix hessian =
          axes.transpose() * (plane * in_space * plane - 2 * f / 9 * plane) * axes;
      const Eigen::Map<const Matrix> basis(tangents.row(i).data(), d, 2);
      EXPECT_NEAR(found.values(i, 0), f, 1e-3);
      EXPECT_LT((found.gradients.row(i) - queries.row(i) * in_space * plane * axes).norm(), 3e-3);
      EXPECT_LT((Eigen::Map<const Matrix>(found.hessians.row(i).data(), d, d) - hessian).norm(),
                0.03);
      EXPECT_NEAR(found.laplacians(i, 0), -6 * f / 9, 0.03);
      EXPECT_LT((basis * basis.transpose() - axes.transpose() * plane * axes).norm(), 1e-3);
    }
  }
}

TEST(Stencil, MatricesAgreeWithEvaluation) {
  const Laplacian laplacian{PointCloud(shapes::sphere(800))};
  const Matrix values = shapes::normal(800, 1, 3);
  const Matrix queries = 1.01 * shapes::sphere(200, 2, 5);
  for (int degree = 0; degree <= 3; ++degree) {
    const Stencil stencil = laplacian.stencil(degree);
    const Evaluation found = stencil.evaluate(values, queries, {.gradient = true});
    EXPECT_TRUE((stencil.matrix(queries) * values).isApprox(found.values, 1e-9));
    const Matrix gradients = stencil.matrix(queries, true) * values;
    EXPECT_TRUE(Eigen::Map<const Matrix>(gradients.data(), 200, 3).isApprox(found.gradients, 1e-9));
  }
}

TEST(Stencil, WithoutPolynomialsGivesTheDerivativesOfItsOwnValues) {
  constexpr double kStep = 1e-5;
  for (const Index d : {20, 25}) {
    const Matrix axes = shapes::lifted(Matrix::Identity(20, 20), d);
    const Stencil stencil = stencil_of(3 * shapes::normal(500, 20, 1) * axes);
    ASSERT_EQ(stencil.degree(), 0);
    const Matrix values = shapes::normal(500, 2, 2);
    const Matrix query = shapes::normal(1, 20, 3) * axes;
    const Evaluation found = stencil.evaluate(values, query, kEvery);
    const Matrix steps = kStep * Matrix::Identity(d, d);
    const Evaluation ahead =
        stencil.evaluate(values, Matrix(steps.rowwise() + query.row(0)), kEvery);
    const Evaluation behind =
        stencil.evaluate(values, Matrix((-steps).rowwise() + query.row(0)), kEvery);
    for (Index t = 0; t < 2; ++t) {
      const RowVector slopes = (ahead.values - behind.values).col(t) / (2 * kStep);
      const Matrix bends = (ahead.gradients - behind.gradients).middleCols(t * d, d) / (2 * kStep);
      EXPECT_TRUE(found.gradients.row(0).segment(t * d, d).isApprox(slopes, 1e-6));
      EXPECT_TRUE(
          Eigen::Map<const Matrix>(&found.hessians(0, t * d * d), d, d).isApprox(bends, 1e-6));
      EXPECT_NEAR(found.laplacians(0, t), bends.trace(), 1e-5 * bends.norm());
    }
  }
}

// A jump would stay the same size as the steps shrink. Random node values make any jump large.
TEST(Stencil, IsContinuousOnRandomPointsGridsAndScanLines) {
  for (const Matrix& points : {shapes::cube(900, 2), shapes::grid(30, 30), shapes::grid(200, 8)}) {
    const Stencil stencil = stencil_of(points);
    const Matrix values = shapes::normal(points.rows(), 1, 3);
    double from = 0;
    double to = 1;
    for (int zoom = 0; zoom < 4; ++zoom) {
      const Vector along = Vector::LinSpaced(1001, from, to);
      Matrix path(along.size(), 2);
      path << 0.3 + 0.1 * along.array(), along;
      const Evaluation found = stencil.evaluate(values, path, {.gradient = true});
      Matrix both(along.size(), 3);
      both << found.values, 0.02 * found.gradients;
      Index worst = 0;
      const double step =
          (both.topRows(1000) - both.bottomRows(1000)).rowwise().norm().maxCoeff(&worst);
      from = along[worst];
      to = along[worst + 1];
      EXPECT_LT(step, zoom < 3 ? 100 : 1e-6);
    }
  }
}

TEST(Stencil, ReproducesACubicBetweenScanLines) {
  const Stencil stencil = stencil_of(shapes::grid(300, 10));
  const auto cubic = [](const Matrix& p) -> Matrix {
    return p.col(0).array() * p.col(1).array().square() - p.col(1).array().cube();
  };
  const Matrix queries = shapes::cube(300, 2);
  const Matrix found = stencil.evaluate(cubic(node_positions(stencil)), queries, {}).values;
  EXPECT_LT((found - cubic(queries)).cwiseAbs().maxCoeff(), 1e-3);
}

// f = sin θ on a circle: the gradient is cos θ along the tangent.
TEST(Stencil, FollowsTheManifoldUnderItsNoiseAlsoOnceSaved) {
  const Matrix points = shapes::sphere(2000, 1) + 1e-3 * shapes::normal(2000, 2, 2);
  const Laplacian laplacian = Laplacian::load(Laplacian(PointCloud(points)).save());
  const Stencil stencil = Stencil::load(laplacian.stencil().save());
  const Matrix sines = node_positions(stencil).rowwise().normalized().col(1);
  const Matrix queries = shapes::sphere(200, 1, 5);
  Matrix gradients(200, 2);
  gradients << -queries.col(0).cwiseProduct(queries.col(1)), queries.col(0).cwiseAbs2();
  EXPECT_LT((stencil.evaluate(sines, queries, kEvery).gradients - gradients).norm(),
            0.02 * gradients.norm());
}

TEST(Stencil, KeepsCloseSheetsApart) {
  const auto sheets = [](Index count, std::uint64_t seed) {
    Matrix points = shapes::cube(count, 3, seed);
    points.col(2) = 0.06 * points.col(2).array().round();
    return points;
  };
  const Stencil stencil = stencil_of(sheets(5000, 1));
  const Matrix queries = sheets(1000, 2);
  const Matrix found = stencil.evaluate(Matrix(node_positions(stencil).col(2)), queries, {}).values;
  EXPECT_LT((found - queries.col(2)).cwiseAbs().maxCoeff(), 0.06 * 0.01);
}

TEST(Stencil, LevelsOffFarAway) {
  const Stencil stencil = stencil_of(shapes::cube(1000, 2));
  const Matrix queries{{0.5, 0.5}, {3, 0.5}, {1e9, 0}, {-1e300, 1e300}};
  const Matrix values =
      stencil.evaluate(Matrix(node_positions(stencil).col(0)), queries, kEvery).values;
  EXPECT_LT((values.array() - 0.5).abs().maxCoeff(), 1);
}

}  // namespace
}  // namespace heatfold
