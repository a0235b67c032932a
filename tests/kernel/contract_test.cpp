// What every spectrum must do, exact or learnt.

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "heatfold/core/dense.hpp"
#include "heatfold/core/error.hpp"
#include "heatfold/core/random.hpp"
#include "heatfold/laplacian/refine.hpp"
#include "heatfold/laplacian/stencil_field.hpp"
#include "heatfold/manifolds/exact_spectrum.hpp"
#include "heatfold/manifolds/sample.hpp"
#include "heatfold/regression/model.hpp"

namespace heatfold {
namespace {

/// A spectrum with a rule that integrates products of its functions.
struct Subject {
  std::shared_ptr<const Eigenbasis> basis;
  Matrix points;
  Vector shares;
  /// Moves points along the manifold by their rows of small tangent vectors, to second order.
  std::function<Matrix(const Matrix& points, const Matrix& steps)> move;
  /// Of integrals, and of derivatives.
  double tolerance = 1e-11;
  double derivative_tolerance = 1e-5;
  /// On a ball, the operator is div grad − drift × (xᵀ∇²x + m x·∇).
  double drift = 0;
};

// Gauss's rule on S^m, level by level: on the last axis, the zeros of a Gegenbauer polynomial.
std::pair<Matrix, Vector> sphere_rule(int m, Index order) {
  if (m == 0) return {Matrix{{-1.0}, {1.0}}, Vector{{0.5, 0.5}}};
  Matrix jacobi = Matrix::Zero(order, order);
  for (Index k = 1; k < order; ++k) {
    const auto n = double(k);
    jacobi(k, k - 1) =
        std::sqrt(k == 1 ? 1.0 / (m + 1) : n * (n + m - 2) / ((2 * n + m - 1) * (2 * n + m - 3)));
  }
  const Eigenpairs gauss = symmetric_eigen(jacobi);
  const auto [lower, lower_shares] = sphere_rule(m - 1, order);
  Matrix points(order * lower.rows(), m + 1);
  Vector shares(points.rows());
  for (Index k = 0; k < order; ++k) {
    const double height = gauss.values[k];
    points.middleRows(k * lower.rows(), lower.rows()) << std::sqrt(1 - height * height) * lower,
        Vector::Constant(lower.rows(), height);
    shares.segment(k * lower.rows(), lower.rows()) =
        std::pow(gauss.vectors(0, k), 2) * lower_shares;
  }
  return {points, shares};
}

// An exact spectrum takes a point to the nearest of its manifold, which is a geodesic's to
// second order.
Subject exact_subject(const Manifold& manifold, Index levels, Matrix points, Vector shares) {
  return {.basis = std::make_shared<ExactSpectrum>(manifold, levels),
          .points = std::move(points),
          .shares = std::move(shares),
          .move = [](const Matrix& from, const Matrix& steps) -> Matrix { return from + steps; },
          .drift = manifold.space == Space::kBall ? std::pow(manifold.radius, -2) : 0};
}

Subject sphere_subject(int m, double radius) {
  auto [points, shares] = sphere_rule(m, 5);
  return exact_subject(Manifold::named("sphere", m, radius), 5, radius * points, shares);
}

Subject placed_sphere_subject() {
  auto [points, shares] = sphere_rule(2, 5);
  const Manifold manifold{.radius = 2,
                          .centre = RowVector{{1, 2, 3, 4}},
                          .axes = Matrix{{0.6, 0, 0}, {0, 1, 0}, {0.8, 0, 0}, {0, 0, -1}}};
  return exact_subject(
      manifold, 5, (2 * points * manifold.axes.transpose()).rowwise() + manifold.centre, shares);
}

Subject ball_subject(int m) {
  auto [points, shares] = sphere_rule(m, 6);
  return exact_subject(Manifold::named("ball", m, 3), 5, 3 * points.rightCols(m), shares);
}

Subject torus_subject(int m, bool arcs) {
  constexpr Index kSide = 7;
  Manifold manifold{.space = Space::kTorus, .dimension = m, .radius = 1.5, .arcs = true};
  const auto count = Index(std::pow(kSide, m));
  const Matrix grid = Matrix::NullaryExpr(count, m, [](Index row, Index axis) {
    return 0.2 + 3 * std::numbers::pi * double(row / Index(std::pow(kSide, axis)) % kSide) / kSide;
  });
  const Matrix points = arcs ? grid : 1.5 * manifold.to_unit(grid);
  manifold.arcs = arcs;
  return exact_subject(manifold, 4, points, Vector::Constant(count, 1.0 / double(count)));
}

Subject by_frequency_subject() {
  Subject subject = torus_subject(2, false);
  subject.basis = std::make_shared<ExactSpectrum>(
      dynamic_cast<const ExactSpectrum&>(*subject.basis).by_frequency());
  return subject;
}

Subject learnt_subject(bool refined) {
  const Laplacian laplacian(PointCloud(sample("sphere", {.points = 4000, .radius = 2}).points));
  const auto basis = std::make_shared<LearntSpectrum>(
      refined ? refine_spectrum(laplacian, {16}).spectrum : learn_spectrum(laplacian, {16}));
  return {.basis = basis,
          .points = laplacian.cloud().frame().to_file(laplacian.cloud().nodes()),
          .shares = basis->laplacian().mass() / basis->volume(),
          .move = [](const Matrix& from, const Matrix& steps) -> Matrix {
            return 2 * (from + steps).rowwise().normalized();
          },
          .tolerance = 1e-3,
          .derivative_tolerance = 0.1};
}

struct NamedSubject {
  const char* name;
  Subject (*make)();
};

class SpectrumContract : public ::testing::TestWithParam<NamedSubject> {
 protected:
  const Subject subject = GetParam().make();
  const Eigenbasis& basis = *subject.basis;
  const Index stride = subject.points.rows() / 7;
  const Matrix x = subject.points(Eigen::seqN(0, 7, stride), Eigen::all);
  const double time = 1 / basis.eigenvalues()[basis.levels() - 1];

  Vector heat(double t) const { return level_weights(Heat{t}, basis); }

  static Matrix random(Index rows, Index columns) {
    Random numbers(1);
    return Matrix::NullaryExpr(rows, columns, [&] { return numbers.normal(); });
  }

  /// A combination of modes, and sums of kernels over few centres and over many.
  std::vector<std::shared_ptr<const Field>> fields() const {
    return {basis.combination(random(basis.modes(), 2)),
            basis.kernel_sum(heat(time), x.topRows(2), random(2, 2)),
            basis.kernel_sum(heat(time), subject.points, random(subject.points.rows(), 2))};
  }

  static void expect_close(const Matrix& found, const Matrix& expected, double tolerance) {
    EXPECT_LE((found - expected).norm(), tolerance * expected.norm());
  }
};

TEST_P(SpectrumContract, StartsAtTheConstantAndAscends) {
  EXPECT_EQ(basis.eigenvalues()[0], 0);
  EXPECT_TRUE(std::is_sorted(basis.eigenvalues().begin(), basis.eigenvalues().end()));
  EXPECT_EQ(basis.multiplicities().size(), basis.levels());
  EXPECT_EQ(basis.ambient_dimension(), x.cols());
  expect_close(basis.functions(x, 1).cwiseAbs(), Vector::Ones(7), subject.tolerance);
}

TEST_P(SpectrumContract, FunctionsAreOrthonormal) {
  const Matrix functions = basis.functions(subject.points, basis.modes());
  expect_close(functions.transpose() * subject.shares.asDiagonal() * functions,
               Matrix::Identity(basis.modes(), basis.modes()), subject.tolerance);
}

TEST_P(SpectrumContract, KernelsAreSumsOverTheFunctions) {
  const Vector weights = random(basis.levels() - 1, 1);
  const Vector scale = basis.per_mode(weights);
  const Matrix functions = basis.functions(x, scale.size());
  const Matrix expected = functions * scale.asDiagonal() * functions.transpose();
  expect_close(basis.kernel(weights, x, x.topRows(3)), expected.leftCols(3), 1e-11);
  expect_close(basis.kernel_diagonal(weights, x), expected.diagonal(), 1e-11);
  expect_close(basis.kernel_sum(weights, x, Matrix::Identity(7, 7))->evaluate(x, {}).values,
               expected, 1e-3 * subject.tolerance + 1e-11);
}

TEST_P(SpectrumContract, HeatKernelHasUnitMassAndIsASemigroup) {
  const Matrix first = basis.kernel(heat(time), x, subject.points);
  const Matrix second = basis.kernel(heat(2 * time), subject.points, x);
  expect_close(first * subject.shares, Vector::Ones(7), subject.tolerance);
  expect_close(first * subject.shares.asDiagonal() * second, basis.kernel(heat(3 * time), x, x),
               subject.tolerance);
}

TEST_P(SpectrumContract, HeatKernelSolvesTheHeatEquation) {
  const double step = 1e-4 * time;
  const Evaluation at =
      basis.kernel_sum(heat(time), x, Matrix::Identity(7, 7))->evaluate(x, {true, true, true});
  const Index d = x.cols();
  const Matrix drifts = Matrix::NullaryExpr(7, 7, [&](Index i, Index t) {
    const Eigen::Map<const Matrix> hessian(&at.hessians(i, t * d * d), d, d);
    return x.row(i).dot(x.row(i) * hessian +
                        basis.dimension() * at.gradients.row(i).segment(t * d, d));
  });
  expect_close(at.laplacians - subject.drift * drifts,
               basis.kernel(heat(time + step) - heat(time - step), x, x) / (2 * step),
               subject.derivative_tolerance);
}

TEST_P(SpectrumContract, DerivativesAgreeWithDifferences) {
  const Index d = x.cols();
  for (const auto& field : fields()) {
    const Evaluation at = field->evaluate(x, {true, true, true});
    // The first function's gradient is a tangent, along which to differentiate the second.
    const Matrix tangents = at.gradients.leftCols(d).rowwise().normalized();
    const double step = subject.derivative_tolerance * (subject.tolerance < 1e-6 ? 50 : 1);
    const auto along = [&](double length) -> Vector {
      return field->evaluate(subject.move(x, length * tangents), {}).values.col(1);
    };
    Vector bends(7);
    Vector traces(7);
    for (Index i = 0; i < 7; ++i) {
      const Eigen::Map<const Matrix> hessian(&at.hessians(i, d * d), d, d);
      bends[i] = tangents.row(i).dot(tangents.row(i) * hessian);
      traces[i] = hessian.trace();
    }
    expect_close(at.gradients.rightCols(d).cwiseProduct(tangents).rowwise().sum(),
                 (along(step) - along(-step)) / (2 * step), subject.derivative_tolerance);
    expect_close(bends, (along(step) - 2 * along(0) + along(-step)) / (step * step),
                 subject.derivative_tolerance);
    expect_close(at.laplacians.col(1), traces, 1e-9);
  }
}

TEST_P(SpectrumContract, SurvivesSaving) {
  const auto reread = [](const Archive& archive) {
    return Archive::from_bytes(archive.to_bytes("test"), "test");
  };
  const auto loaded = load_spectrum(reread(basis.save()));
  EXPECT_EQ(loaded->kernel(heat(time), x, x), basis.kernel(heat(time), x, x));
  for (const auto& field : fields()) {
    const Archive archive = reread(field->save());
    const auto copy = archive.get<std::string>("type") == StencilField::kType
                          ? StencilField::load(archive)
                          : ExactSpectrum::load_field(archive);
    EXPECT_EQ(copy->evaluate(x, {true}).gradients, field->evaluate(x, {true}).gradients);
  }
}

TEST_P(SpectrumContract, TakesNoPointsAndRefusesBadOnes) {
  EXPECT_EQ(basis.kernel(heat(time), x.topRows(0), x).rows(), 0);
  EXPECT_EQ(fields()[1]->evaluate(x.topRows(0), {true}).values.rows(), 0);
  EXPECT_THROW(basis.functions(Matrix::Ones(1, x.cols() + 1), 1), InputError);
  EXPECT_THROW(basis.functions(Matrix::Constant(1, x.cols(), NAN), 1), InputError);
  EXPECT_THROW(basis.functions(x, basis.modes() + 1), InputError);
  EXPECT_THROW(basis.kernel(Vector::Ones(basis.levels() + 1), x, x), InputError);
}

INSTANTIATE_TEST_SUITE_P(
    Every, SpectrumContract,
    ::testing::Values(NamedSubject{"Circle", [] { return sphere_subject(1, 0.5); }},
                      NamedSubject{"Sphere2", [] { return sphere_subject(2, 1); }},
                      NamedSubject{"Sphere4", [] { return sphere_subject(4, 3); }},
                      NamedSubject{"PlacedSphere", placed_sphere_subject},
                      NamedSubject{"Interval", [] { return ball_subject(1); }},
                      NamedSubject{"Ball3", [] { return ball_subject(3); }},
                      NamedSubject{"CircleArcs", [] { return torus_subject(1, true); }},
                      NamedSubject{"Torus2", [] { return torus_subject(2, false); }},
                      NamedSubject{"Torus3Arcs", [] { return torus_subject(3, true); }},
                      NamedSubject{"TorusByFrequency", by_frequency_subject},
                      NamedSubject{"Learnt", [] { return learnt_subject(false); }},
                      NamedSubject{"Refined", [] { return learnt_subject(true); }}),
    [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace heatfold
