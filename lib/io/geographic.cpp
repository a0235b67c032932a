#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "heatfold/core/error.hpp"
#include "heatfold/core/parallel.hpp"
#include "heatfold/io/columns.hpp"
#include "io/formats.hpp"

namespace heatfold {

Matrix to_unit_sphere(const MatrixView& degrees) {
  constexpr double kRadian = std::numbers::pi / 180;
  if (degrees.cols() != 2) {
    throw InputError(fmt::format("latitude and longitude are 2 columns, not {}", degrees.cols()));
  }
  Matrix points(degrees.rows(), 3);
  parallel_for(degrees.rows(), 1 << 14, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      // Both sides of a seam get the same bits.
      const double turned = std::remainder(degrees(row, 1), 360);
      const double longitude = (turned == -180 ? 180 : turned) * kRadian;
      const double latitude = degrees(row, 0) * kRadian;
      points.row(row) << std::cos(latitude) * std::cos(longitude),
          std::cos(latitude) * std::sin(longitude), std::sin(latitude);
    }
  });
  return points;
}

Eigen::Matrix<double, 2, 3> east_and_north(const Eigen::RowVector3d& point) {
  // No double has a cosine of zero, so even a pole keeps its longitude.
  const double radius = std::hypot(point.x(), point.y());
  const double cosine = radius > 0 ? point.x() / radius : 1;
  const double sine = radius > 0 ? point.y() / radius : 0;
  return Eigen::Matrix<double, 2, 3>{{-sine, cosine, 0},
                                     {-point.z() * cosine, -point.z() * sine, radius}};
}

Matrix geographic_gradients(const MatrixView& points, const MatrixView& gradients) {
  Matrix parts(gradients.rows(), gradients.cols() / 3 * 2);
  for (Index row = 0; row < gradients.rows(); ++row) {
    const auto axes = east_and_north(points.row(row));
    for (Index t = 0; 3 * t < gradients.cols(); ++t) {
      parts.block<1, 2>(row, 2 * t) = gradients.block<1, 3>(row, 3 * t) * axes.transpose();
    }
  }
  return parts;
}

Matrix geographic_gradient_std(const MatrixView& points, const MatrixView& deviations) {
  // East has no z, so var z = cos²(latitude) var north; and the two variances sum to the three.
  // Within a degree of a pole that says nothing, and they share the sum evenly.
  constexpr double kPolarCap = 1e-4;
  Matrix parts(deviations.rows(), deviations.cols() / 3 * 2);
  for (Index row = 0; row < deviations.rows(); ++row) {
    const double squared_cosine = points.block<1, 2>(row, 0).squaredNorm();
    const double evenly = std::max(0.0, kPolarCap - squared_cosine);
    for (Index t = 0; 3 * t < deviations.cols(); ++t) {
      const double sum = deviations.block<1, 3>(row, 3 * t).squaredNorm();
      const double vertical = std::pow(deviations(row, 3 * t + 2), 2);
      const double north = std::min(sum, (vertical + evenly * sum / 2) / (squared_cosine + evenly));
      parts.block<1, 2>(row, 2 * t) << std::sqrt(sum - north), std::sqrt(north);
    }
  }
  return parts;
}

Matrix geographic_hessians(const MatrixView& points, const MatrixView& hessians) {
  Matrix parts(hessians.rows(), hessians.cols() / 9 * 4);
  for (Index row = 0; row < hessians.rows(); ++row) {
    const auto axes = east_and_north(points.row(row));
    for (Index t = 0; 9 * t < hessians.cols(); ++t) {
      const Eigen::Matrix3d hessian(hessians.row(row).data() + 9 * t);
      Eigen::Map<Eigen::Matrix2d>(&parts(row, 4 * t)) = axes * hessian * axes.transpose();
    }
  }
  return parts;
}

std::vector<std::string> direction_names(const Schema& schema, Index coordinates) {
  if (schema.geographic) return {"east", "north"};
  std::vector<std::string> names = schema.coordinates;
  while (Index(names.size()) < coordinates) names.push_back(default_name(Index(names.size())));
  return names;
}

}  // namespace heatfold
