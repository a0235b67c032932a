// What a model says of several points at once. All of it comes from a factor of the covariance.

#include <fmt/format.h>

#include <algorithm>

#include "heatfold/core/dense.hpp"
#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/core/random.hpp"
#include "regression/model_parts.hpp"

namespace heatfold {
namespace {

using FactorVisit = std::function<void(std::span<const Node> rows, Answer& function)>;

void visit_factor(const Model::Parts& parts, const Response& response, const MatrixView& points,
                  const FactorVisit& visit) {
  if (parts.field) throw InputError("a vector field has no joint draws or covariances");
  // An exact spectrum's factor may hold only among the points of one call.
  const Index size = parts.domain ? 4096 : std::max<Index>(points.rows(), 1);
  for (const auto& rows : neighborly_blocks(points.leftCols(parts.coordinates), size)) {
    const Matrix asked = points(rows, Eigen::all);
    Vector noise;
    Answer function = response.function(queries_at(parts, asked),
                                        asked.rightCols(asked.cols() - parts.coordinates),
                                        {.variance = true, .factor = true}, noise);
    visit(rows, function);
  }
}

}  // namespace

Matrix Model::samples(const MatrixView& points, Index count, std::uint64_t seed) const {
  require_queries(*parts_, points);
  require_range("samples", double(count), 1, double(kMaxColumns));
  require_memory(sizeof(double) * double(points.rows() + 10'000) * double(count * outputs()),
                 "so many samples");
  Matrix result(points.rows(), outputs() * count);
  Random random(seed);
  Index first = 0;
  for (const Response& response : parts_->responses) {
    const Index width = response.mixture.mean.size() * count;
    Matrix normals;
    visit_factor(*parts_, response, points, [&](std::span<const Node> rows, Answer& answer) {
      if (normals.size() == 0) {
        normals = Matrix::NullaryExpr(width, answer.factor.cols(), [&] { return random.normal(); });
      }
      Matrix draws = answer.factor * normals.transpose();
      for (Index t = 0; t < response.mixture.mean.size(); ++t) {
        draws.middleCols(t * count, count).colwise() += answer.values.col(t);
      }
      if (response.variance_power > 0) draws = draws.array().exp();
      result(rows, Eigen::seqN(first, width)) = draws;
    });
    first += width;
  }
  return result;
}

Matrix Model::covariance(const MatrixView& points, Index output) const {
  require_queries(*parts_, points);
  require_range("output", double(output), 0, double(outputs() - 1));
  require_memory(2.0 * sizeof(double) * std::pow(double(points.rows()), 2),
                 "the covariance of so many points");
  const Response& response = parts_->responses[std::min(output, std::ssize(parts_->responses) - 1)];
  Vector no_noise;
  Matrix columns(0, points.rows());
  visit_factor(*parts_, response, points, [&](std::span<const Node> rows, Answer& answer) {
    response.link(answer, no_noise);
    columns.conservativeResize(answer.factor.cols(), points.rows());
    columns(Eigen::all, rows) = answer.factor.transpose();
  });
  return cross_product(columns);
}

GroupMeans Model::mean_by(const MatrixView& points, const std::vector<Index>& groups) const {
  require_queries(*parts_, points);
  if (std::ssize(groups) != points.rows()) {
    throw InputError(
        fmt::format("there are {} points, but {} groups", points.rows(), groups.size()));
  }
  Index count = 0;
  for (const Index group : groups) {
    require_range("a group's number", double(group), 0, double(points.rows() - 1));
    count = std::max(count, group + 1);
  }
  Vector sizes = Vector::Zero(count);
  for (const Index group : groups) ++sizes[group];
  if ((sizes.array() == 0).any()) throw InputError("the groups' numbers must leave none out");

  GroupMeans means{Matrix::Zero(count, outputs()), Matrix(count, outputs())};
  Index first = 0;
  for (const Response& response : parts_->responses) {
    const Index width = response.mixture.mean.size();
    Matrix factor(count, 0);
    visit_factor(*parts_, response, points, [&](std::span<const Node> rows, Answer& answer) {
      Vector no_noise;
      response.link(answer, no_noise);
      require_memory(sizeof(double) * double(count * answer.factor.cols()), "so many groups");
      if (factor.size() == 0) factor.setZero(count, answer.factor.cols());
      for (Index i = 0; i < std::ssize(rows); ++i) {
        const Index group = groups[rows[i]];
        means.values.row(group).segment(first, width) += answer.values.row(i) / sizes[group];
        factor.row(group) += answer.factor.row(i) / sizes[group];
      }
    });
    means.latent_std.middleCols(first, width).colwise() = factor.rowwise().norm();
    first += width;
  }
  return means;
}

}  // namespace heatfold
