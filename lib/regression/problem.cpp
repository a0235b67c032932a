#include "regression/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/core/random.hpp"

namespace heatfold {
namespace {

constexpr Index kTunedLabels = 800;
constexpr Index kMaxClasses = 10'000;

void require_positive(const std::optional<double>& value, std::string_view name) {
  if (!value || (*value > 0 && std::isfinite(*value))) return;
  throw InputError(fmt::format("{} is {}; it must be finite and above 0", name, *value));
}

void select_kernel(FitOptions& options, KernelChoice kernel, std::string_view parameter) {
  if (options.kernel == KernelChoice::kAuto) options.kernel = kernel;
  if (options.kernel == kernel) return;
  throw InputError(fmt::format("the {} kernel has no {}",
                               kKernelNames.at(std::size_t(options.kernel)), parameter));
}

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

/// Runs of neighbouring labels, so that a sparse fit can be validated on a few patches.
std::vector<Node> labels_to_validate(Index labels) {
  constexpr Index kRuns = 8;
  constexpr Index kStride = 8;
  if (labels <= kDenseLabels) return random_subset(labels, labels);
  const Index length = std::min(kDenseLabels, labels / kRuns);
  std::vector<Node> validated;
  for (Index run = 0; run < kRuns; ++run) {
    const Index first = (labels - length) * run / (kRuns - 1);
    for (Index step = kStride / 2; step < length; step += kStride) {
      validated.push_back(Node(first + step));
    }
  }
  return validated;
}

/// Fills in the labels from the values at `rows`, which are sorted by node.
void merge_copies(Problem& problem, const MatrixView& points, const std::vector<Node>& node_of_row,
                  const std::vector<Node>& rows, const Matrix& values, const Vector& weights) {
  std::vector<Node> first_rows;
  std::vector<Node> label_of_row;
  for (const Node row : rows) {
    if (problem.nodes.empty() || problem.nodes.back() != node_of_row[row]) {
      problem.nodes.push_back(node_of_row[row]);
      first_rows.push_back(row);
    }
    label_of_row.push_back(Node(first_rows.size() - 1));
  }
  // Sums are taken about the first value, so that a constant target stays exactly constant.
  const Matrix shifted = values.rowwise() - values.row(0);
  Matrix sums = Matrix::Zero(Index(first_rows.size()), values.cols());
  Vector totals = Vector::Zero(sums.rows());
  for (Index i = 0; i < shifted.rows(); ++i) {
    sums.row(label_of_row[i]) += weights[i] * shifted.row(i);
    totals[label_of_row[i]] += weights[i];
  }
  const Matrix means = sums.array().colwise() / totals.array();
  problem.labels = {points(first_rows, Eigen::all), means.rowwise() + values.row(0), totals};
  problem.shares = problem.labels.shares();
  const RowVector centre = problem.shares.transpose() * means;
  problem.mean = centre + values.row(0);
  problem.centred = means.rowwise() - centre;
  problem.variance = problem.shares.transpose() * problem.centred.cwiseAbs2();
  problem.scatter = (weights / weights.sum()).transpose() *
                    (shifted - means(label_of_row, Eigen::all)).cwiseAbs2();
  if (!problem.variance.allFinite()) {
    throw InputError("the targets or weights are too large to square; rescale them");
  }
}

}  // namespace

KernelChoice kernel_named(std::string_view name) {
  const auto* found = std::find(kKernelNames.begin(), kKernelNames.end(), name);
  if (found != kKernelNames.end()) return KernelChoice(found - kKernelNames.begin());
  throw InputError(
      fmt::format("kernel is '{}'; it must be one of {}", name, fmt::join(kKernelNames, ", ")));
}

FitOptions resolved(FitOptions options) {
  options.weights = Vector();
  require_positive(options.time, "time");
  require_positive(options.length, "length");
  require_positive(options.regularization, "regularization");
  if (options.modes && (*options.modes < 1 || *options.modes > kMaxModes)) {
    throw InputError(
        fmt::format("modes is {}; it must be from 1 to {}", *options.modes, kMaxModes));
  }
  filter_value(with_step(options.filter, 1), 1, 0);  // Refuses a bad parameter before any work.
  if (options.time) select_kernel(options, KernelChoice::kHeat, "time");
  if (options.kernel == KernelChoice::kAmbient) {
    if (options.modes) throw InputError("the ambient kernel has no modes");
  } else if (options.smoothness || options.length) {
    select_kernel(options, KernelChoice::kMatern, "smoothness or length");
    require_positive(options.smoothness, "smoothness");
  }
  if (options.level_weights && options.kernel != KernelChoice::kAuto) {
    throw InputError("level weights define the kernel, so no other kernel can be chosen");
  }
  return options;
}

void require_targets(Index rows, const MatrixView& targets, const VectorView& weights) {
  if (targets.rows() != rows || targets.cols() == 0) {
    throw InputError(fmt::format("there are {} points, but the targets are {} by {}", rows,
                                 targets.rows(), targets.cols()));
  }
  if (weights.size() != 0 && weights.size() != rows) {
    throw InputError(fmt::format("there are {} points, but {} weights", rows, weights.size()));
  }
  for (Index row = 0; row < rows; ++row) {
    if (targets.row(row).array().isNaN().all()) continue;
    if (targets.row(row).array().isInf().any()) {
      throw InputError(fmt::format("row {} (counted from 0) has an infinite target", row));
    }
    if (weights.size() != 0 && !(weights[row] >= 0 && std::isfinite(weights[row]))) {
      throw InputError(
          fmt::format("row {} (counted from 0) has weight {}; it must be finite and not negative",
                      row, weights[row]));
    }
  }
}

bool counts(Index row, const MatrixView& targets, const VectorView& weights) {
  return !targets.row(row).array().isNaN().all() && (weights.size() == 0 || weights[row] > 0);
}

Problem make_problem(const MatrixView& points, const std::vector<Node>& node_of_row,
                     const MatrixView& targets, const FitOptions& options) {
  std::vector<Node> rows;
  for (Node row = 0; row < targets.rows(); ++row) {
    if (counts(row, targets, options.weights)) rows.push_back(row);
  }
  if (rows.empty()) throw InputError("there are no labelled rows with a weight above zero");
  std::stable_sort(rows.begin(), rows.end(),
                   [&](Node a, Node b) { return node_of_row[a] < node_of_row[b]; });

  Problem problem{
      .options = resolved(options), .rows = points.rows(), .labelled_rows = Index(rows.size())};
  const Matrix values = options.classify
                            ? class_indicators(targets, rows, Index(options.schema.classes.size()))
                            : Matrix(targets(rows, Eigen::all));
  const Vector weights =
      options.weights.size() == 0 ? Vector::Ones(values.rows()) : Vector(options.weights(rows));
  merge_copies(problem, points, node_of_row, rows, values, weights);
  problem.validated = labels_to_validate(problem.size());
  problem.tuned = random_subset(problem.size(), kTunedLabels);
  return problem;
}

std::vector<Node> distinct_rows(const MatrixView& points) {
  const auto before = [&](Node a, Node b) {
    return std::lexicographical_compare(points.row(a).begin(), points.row(a).end(),
                                        points.row(b).begin(), points.row(b).end());
  };
  std::vector<Node> order(points.rows());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), before);
  std::vector<Node> numbers(order.size());
  for (std::size_t i = 1; i < order.size(); ++i) {
    numbers[order[i]] = numbers[order[i - 1]] + Node(before(order[i - 1], order[i]));
  }
  return numbers;
}

double middle_of(Vector values) {
  std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
  return values[values.size() / 2];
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
