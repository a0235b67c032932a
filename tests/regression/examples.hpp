#pragma once

#include <cmath>

#include "heatfold/core/dense.hpp"
#include "heatfold/core/random.hpp"
#include "heatfold/manifolds/sample.hpp"
#include "heatfold/regression/model.hpp"

namespace heatfold {

struct Example {
  Matrix points;
  Matrix targets;
};

inline Matrix sphere_points(Index count, std::uint64_t seed) {
  return sample("sphere", {.points = count, .seed = seed}).points;
}

inline Matrix noise(Index count, double deviation, std::uint64_t seed) {
  Random random(seed + 1000);
  return Matrix::NullaryExpr(count, 1, [&] { return deviation * random.normal(); });
}

/// sin 2x + yz
inline Matrix wave(const Matrix& x) {
  return (2 * x.col(0)).array().sin() + x.col(1).array() * x.col(2).array();
}

/// Along the unit sphere.
inline Matrix wave_gradient(const Matrix& x) {
  Matrix free(x.rows(), 3);
  free << 2 * (2 * x.col(0)).array().cos(), x.col(2), x.col(1);
  return free - free.cwiseProduct(x).rowwise().sum().asDiagonal() * x;
}

/// The first rows are labelled.
inline Example wave_on_sphere(Index points, Index labels, double deviation) {
  Example data{sphere_points(points, 1), {}};
  data.targets = wave(data.points) + noise(points, deviation, 2);
  data.targets.bottomRows(points - labels).setConstant(NAN);
  return data;
}

inline double rms(const Matrix& errors) { return errors.norm() / std::sqrt(double(errors.rows())); }

inline double value_error(const Model& model, const Matrix& queries) {
  return rms(model.predict(queries) - wave(queries));
}

inline double gradient_error(const Model& model, const Matrix& queries) {
  return rms(model.gradient(queries) - wave_gradient(queries));
}

/// The share of errors inside their 95 % intervals.
inline double coverage(const Matrix& errors, const Matrix& deviations) {
  return (errors.array().abs() < 1.96 * deviations.array()).cast<double>().mean();
}

/// A⁻¹B for a symmetric A.
inline Matrix solved(const Matrix& a, const Matrix& b) {
  const auto [values, vectors] = symmetric_eigen(a);
  return vectors * values.cwiseInverse().asDiagonal() * vectors.transpose() * b;
}

}  // namespace heatfold
