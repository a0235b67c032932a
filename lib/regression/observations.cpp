#include "regression/observations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel_sort.hpp"
#include "geometry/sampling.hpp"
#include "heatfold/core/dense.hpp"
#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/core/random.hpp"

namespace heatfold {
namespace {

constexpr Index kMaxClasses = 10'000;

/// A column of 0 and 1 for each class, at the given rows.
Matrix class_indicators(const MatrixView& targets, const std::vector<Node>& rows, Index named) {
  if (targets.cols() != 1) {
    throw InputError(fmt::format("a classifier takes one target, not {}", targets.cols()));
  }
  const Index limit = named > 0 ? named : kMaxClasses;
  Index classes = named;
  for (const Node row : rows) {
    const double number = targets(row, 0);
    if (number < 0 || number >= double(limit) || number != std::floor(number)) {
      throw InputError(fmt::format(
          "row {} (counted from 0) has class {}; it must be a whole number from 0 to {}", row,
          number, limit - 1));
    }
    classes = std::max(classes, Index(number) + 1);
  }
  require_memory(4.0 * sizeof(double) * double(targets.rows()) * double(classes), "class scores");
  Matrix indicators = Matrix::Zero(Index(rows.size()), classes);
  for (Index i = 0; i < indicators.rows(); ++i) indicators(i, Index(targets(rows[i], 0))) = 1;
  return indicators;
}

}  // namespace

Observations Observations::of(const Labels& labels) {
  // Sums are taken about the first value, so that a constant target stays exactly constant.
  const Matrix shifted = labels.targets.rowwise() - labels.targets.row(0);
  Observations result{.points = labels.points, .shares = labels.shares()};
  const RowVector centre = result.shares.transpose() * shifted;
  result.values = shifted.rowwise() - centre;
  result.mean = centre + labels.targets.row(0);
  if (!std::isfinite(result.variance())) {
    throw InputError("the targets or weights are too large to square; rescale them");
  }
  return result;
}

double Observations::typical_share() const {
  return median({shares_of_new().begin(), shares_of_new().end()});
}

Observations Observations::subset(const std::vector<Node>& labels) const {
  Observations part{.points = points(labels, Eigen::all),
                    .values = values(labels, Eigen::all),
                    .shares = shares(labels),
                    .mean = mean,
                    .dipoles = dipoles.select(labels)};
  const double total = part.shares.sum();
  part.shares /= total;
  if (regularization) part.regularization = *regularization / total;
  if (known_noise) part.known_noise = *known_noise / total;
  for (const Node label : labels) {
    if (!nodes.empty()) part.nodes.push_back(nodes[label]);
  }
  return part;
}

bool counts(Index row, const MatrixView& targets, const VectorView& weights) {
  return !targets.row(row).array().isNaN().all() && (weights.size() == 0 || weights[row] > 0);
}

MergedLabels merge_labels(const MatrixView& points, const MatrixView& targets,
                          const FitOptions& options) {
  std::vector<Node> rows;
  for (Node row = 0; row < targets.rows(); ++row) {
    if (counts(row, targets, options.weights)) rows.push_back(row);
  }
  if (rows.empty()) throw InputError("there are no labelled rows with a weight above zero");
  const auto before = [&](Node a, Node b) {
    return std::lexicographical_compare(points.row(a).begin(), points.row(a).end(),
                                        points.row(b).begin(), points.row(b).end());
  };
  // The first coordinate mostly decides, and as a key it spares the visits to the rows.
  std::vector<std::pair<double, Node>> keyed(rows.size());
  std::ranges::transform(rows, keyed.begin(),
                         [&](Node row) { return std::pair(points(row, 0), row); });
  parallel_sort(std::span(keyed), [&](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    return a.second < b.second ? !before(b.second, a.second) : before(a.second, b.second);
  });
  std::ranges::transform(keyed, rows.begin(), &std::pair<double, Node>::second);
  const Matrix values = options.classify
                            ? class_indicators(targets, rows, Index(options.schema.classes.size()))
                            : Matrix(targets(rows, Eigen::all));
  const Vector weights =
      options.weights.size() == 0 ? Vector::Ones(values.rows()) : Vector(options.weights(rows));

  MergedLabels merged{.labelled_rows = values.rows()};
  std::vector<Node> label_of_row;
  std::vector<Node> firsts;
  for (Node i = 0; i < values.rows(); ++i) {
    if (i == 0 || before(rows[i - 1], rows[i])) {
      firsts.push_back(i);
      merged.rows.push_back(rows[i]);
    }
    label_of_row.push_back(Node(firsts.size() - 1));
  }
  // Copies are averaged about the first of them, so that equal ones lose no digits.
  Matrix means = values(firsts, Eigen::all);
  Matrix excess = Matrix::Zero(means.rows(), means.cols());
  Vector totals = Vector::Zero(means.rows());
  for (Index i = 0; i < values.rows(); ++i) {
    excess.row(label_of_row[i]) += weights[i] * (values.row(i) - means.row(label_of_row[i]));
    totals[label_of_row[i]] += weights[i];
  }
  means.array() += excess.array().colwise() / totals.array();
  merged.scatter_products =
      cross_product(Matrix((weights / weights.sum()).cwiseSqrt().asDiagonal() *
                           (values - means(label_of_row, Eigen::all))));
  merged.labels = {points(merged.rows, Eigen::all), std::move(means), std::move(totals)};
  return merged;
}

std::vector<Node> random_subset(Index size, Index count) {
  Random random(0);
  std::vector<Node> chosen;
  for (Node i = 0; i < size; ++i) {
    const Index wanted = count - Index(chosen.size());
    if (random.uniform() * double(size - i) < double(wanted)) chosen.push_back(i);
  }
  return chosen;
}

}  // namespace heatfold
