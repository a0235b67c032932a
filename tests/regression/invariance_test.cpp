#include <Eigen/Geometry>
#include <numeric>
#include <random>

#include "heatfold/laplacian/learnt_spectrum.hpp"
#include "heatfold/manifolds/sample.hpp"
#include "heatfold/regression/fit.hpp"
#include "property.hpp"

namespace heatfold::testing {
namespace {

int any_between(int least, int most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

/// A small cloud with a noisy label on every fourth row, and what is learnt from it.
struct Experiment {
  Matrix points;
  Matrix labels;
  Matrix queries;

  static Experiment any() {
    const char* shape = *rc::gen::element("sphere", "hemisphere", "embedded-torus");
    const Matrix all =
        sample(shape, {.points = 620, .seed = std::uint64_t(any_between(0, 1000))}).points;
    Experiment made{all.topRows(600), all.topRows(600).col(0).array().sin(), all.bottomRows(20)};
    for (Index row = 0; row < 600; ++row) {
      made.labels(row, 0) += row % 4 == 0 ? 0.1 * std::sin(double(row * row)) : NAN;
    }
    return made;
  }

  Vector eigenvalues() const {
    return learn_spectrum(PointCloud(points), {.modes = 9}).eigenvalues();
  }
  Prediction predictions() const {
    return fit(points, labels).evaluate(queries, {.gradient = true});
  }
};

double relative_gap(const Matrix& found, const Matrix& expected) {
  return (found - expected).norm() / expected.norm();
}

/// Whether moving every point x to scale × x × rotation + shift changes the results only as it
/// must.
void require_equivariance(const Eigen::Matrix3d& rotation, double scale, const RowVector& shift,
                          double tolerance) {
  const Experiment plain = Experiment::any();
  const auto move = [&](const Matrix& x) -> Matrix {
    return (scale * x * rotation).rowwise() + shift;
  };
  const Experiment moved{move(plain.points), plain.labels, move(plain.queries)};
  RC_ASSERT(relative_gap(moved.eigenvalues() * scale * scale, plain.eigenvalues()) < tolerance);
  const Prediction before = plain.predictions();
  const Prediction after = moved.predictions();
  RC_ASSERT(relative_gap(after.values, before.values) < tolerance);
  RC_ASSERT(relative_gap(after.gradients * scale, before.gradients * rotation) < 3 * tolerance);
}

TEST(Invariance, UnderShiftAndScale) {
  check_property(4, [] {
    const double scale = 1.7 * std::pow(10.0, any_between(-9, 9));
    require_equivariance(Eigen::Matrix3d::Identity(), scale,
                         RowVector{{1e3, -4e2, 7}} * scale * any_between(-9, 9), 1e-4);
  });
}

TEST(Invariance, UnderRotationWithinTheDiscretisationError) {
  check_property(4, [] {
    const Eigen::Quaterniond turn(any_between(1, 9), any_between(-9, 9), any_between(-9, 9),
                                  any_between(-9, 9));
    require_equivariance(turn.normalized().toRotationMatrix(), 1, RowVector::Zero(3), 1e-2);
  });
}

TEST(Invariance, UnderRowOrder) {
  check_property(4, [] {
    const Experiment plain = Experiment::any();
    std::vector<Index> order(plain.points.rows());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(any_between(0, 1000)));
    const Experiment shuffled{plain.points(order, Eigen::all), plain.labels(order, Eigen::all),
                              plain.queries};
    RC_ASSERT(relative_gap(shuffled.eigenvalues(), plain.eigenvalues()) < 1e-10);
    RC_ASSERT(relative_gap(shuffled.predictions().values, plain.predictions().values) < 1e-8);
  });
}

TEST(Invariance, UnderSavingAndLoading) {
  check_property(6, [] {
    const Experiment plain = Experiment::any();
    const Model model =
        fit(plain.points, plain.labels, {.kernel = KernelChoice(any_between(0, 3))});
    const Model loaded = Model::load(Archive::from_bytes(model.save().to_bytes("model"), "model"));
    RC_ASSERT(bool(loaded.predict(plain.queries) == model.predict(plain.queries)));
    RC_ASSERT(bool(loaded.hessian(plain.queries) == model.hessian(plain.queries)));
    RC_ASSERT(bool(loaded.std(plain.queries) == model.std(plain.queries)));
  });
}

}  // namespace
}  // namespace heatfold::testing
