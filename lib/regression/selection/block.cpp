#include "regression/selection/block.hpp"

#include <numbers>

#include "heatfold/core/dense.hpp"
#include "heatfold/kernel/ambient.hpp"
#include "regression/inference/patch.hpp"

namespace heatfold {
namespace {

/// The entries below the diagonal, row by row. Working on these halves the kernel's cost.
Matrix packed(const Matrix& square) {
  Matrix pairs(1, square.rows() * (square.rows() - 1) / 2);
  double* next = pairs.data();
  for (Index i = 1; i < square.rows(); ++i) next = std::copy_n(&square(i, 0), i, next);
  return pairs;
}

/// The inverse, with zeros elsewhere.
Matrix unpacked(const Matrix& pairs, Index size) {
  Matrix square = Matrix::Zero(size, size);
  for (Index i = 1; i < size; ++i) std::copy_n(&pairs(0, i * (i - 1) / 2), i, &square(i, 0));
  return square;
}

/// With the symmetric matrix that has these pairs, and zeros on its diagonal.
Matrix product(const Matrix& pairs, const Matrix& columns) {
  return unpacked(pairs, columns.rows()).selfadjointView<Eigen::Lower>() * columns;
}

Vector product(const Matrix& pairs, const Vector& v) {
  Vector sums = Vector::Zero(v.size());
  for (Index i = 1; i < v.size(); ++i) {
    const auto row = pairs.row(0).segment(i * (i - 1) / 2, i).transpose();
    sums[i] += row.dot(v.head(i));
    sums.head(i) += v[i] * row;
  }
  return sums;
}

double tip_of(const MaternTerm& term) {
  return matern_correlation(term.smoothness, Matrix{{0}}, 0)[0](0, 0);
}

Matrix squared_distances_in(const Metric& metric, const Cluster& cluster) {
  if (metric.isotropic()) return std::pow(metric.map(0, 0), 2) * cluster.squared_distances;
  const Matrix places = metric.apply(cluster.offsets);
  return packed(squared_distances(places, places));
}

/// Σ h ∂s/∂A over the pairs, whose squared distances in the metric A are s. That is 2 XᵀLX A, where
/// L is the Laplacian of the graph with weights h.
Vector metric_slopes(const Cluster& cluster, const Metric& metric, const Matrix& h) {
  if (metric.isotropic()) {
    return Vector::Constant(1,
                            2 * metric.map(0, 0) * h.row(0).dot(cluster.squared_distances.row(0)));
  }
  const Matrix& x = cluster.offsets;
  const Matrix lower = unpacked(h, x.rows());
  Vector degrees = Vector::Zero(x.rows());
  for (Index i = 1; i < x.rows(); ++i) {
    degrees[i] += lower.row(i).head(i).sum();
    degrees.head(i) += lower.row(i).head(i);
  }
  Matrix half = 0.5 * degrees.asDiagonal() * x;
  half.noalias() -= lower * x;
  if (metric.map.rows() == 1)
    return 4 * x.cwiseProduct(half).colwise().sum().cwiseProduct(metric.map);
  const Matrix products = x.transpose() * half;
  return 2 * Matrix(Matrix(products + products.transpose()).lazyProduct(metric.map))
                 .reshaped<Eigen::RowMajor>();
}

/// For each point i, Σ_j h_ij v_j ∂s_ij/∂A. With z = xA, ∂s/∂A_ab is 2 (x_i − x_j)_a (z_i − z_j)_b.
Matrix metric_changes(const Cluster& cluster, const Metric& metric, const Matrix& h,
                      const Vector& v) {
  const Matrix& x = cluster.offsets;
  if (metric.isotropic())
    return 2 * metric.map(0, 0) * product(Matrix(h.cwiseProduct(cluster.squared_distances)), v);
  const Index axes = x.cols();
  const auto outer = [&](const Matrix& left, const Matrix& right) -> Matrix {
    if (metric.map.rows() == 1) return left.cwiseProduct(right);
    Matrix entries(left.rows(), axes * axes);
    for (Index i = 0; i < entries.rows(); ++i) {
      for (Index a = 0; a < axes; ++a) {
        for (Index b = 0; b < axes; ++b) entries(i, a * axes + b) = left(i, a) * right(i, b);
      }
    }
    return entries;
  };
  const Matrix z = metric.apply(x);
  const Matrix weighted = v.asDiagonal() * x;
  const Matrix sums = product(h, side_by_side({v, weighted, outer(weighted, z)}));
  const Matrix first = sums.middleCols(1, axes);
  return 2 * (outer(Vector(sums.col(0)).asDiagonal() * x - first, z) -
              outer(x, metric.apply(first)) + sums.rightCols(metric.map.size()));
}

}  // namespace

Cluster::Cluster(const MatrixView& points)
    : offsets(points.rowwise() - points.colwise().mean()),
      squared_distances(packed(heatfold::squared_distances(offsets, offsets))) {}

ScoredBlock::ScoredBlock(const MatrixView& its_points, Matrix its_values, Vector its_noise,
                         Index its_scored, Dipoles its_dipoles)
    : Cluster(its_points),
      values(std::move(its_values)),
      noise(std::move(its_noise)),
      scored(its_scored),
      dipoles(std::move(its_dipoles)) {
  for (Index p = 0; p * offsets.cols() < dipoles.arms.cols(); ++p) {
    poles.emplace_back(dipoles.poles(offsets, p));
  }
}

FactoredBlock::FactoredBlock(const ScoredBlock& block, const Covariance& covariance, double nugget,
                             bool with_slopes)
    : block_(block), covariance_(covariance) {
  Matrix pairs = Matrix::Zero(1, block.places(0).squared_distances.size());
  double tip = 0;
  for (const MaternTerm& term : covariance.terms) {
    const Cluster& cluster = block.places(std::ssize(correlations_));
    correlations_.push_back(matern_correlation(
        term.smoothness, squared_distances_in(term.metric, cluster), int(with_slopes)));
    pairs += term.share * correlations_.back()[0];
    tip += term.share * tip_of(term);
  }
  if (!with_slopes) correlations_.clear();
  Matrix gram = unpacked(pairs, block.places(0).offsets.rows());
  gram.diagonal().setConstant(tip);
  if (!block.dipoles.empty()) {
    gram = block.dipoles.fold(Matrix(gram.selfadjointView<Eigen::Lower>()), block.dipoles);
    gram.diagonal() += block.dipoles.rounding();
  }
  lower_ = noisy_cholesky(std::move(gram), nugget * block.noise);
  whitened_ = lower_.triangularView<Eigen::Lower>().solve(block.values);
}

double FactoredBlock::log_determinant() const {
  return 2 * lower_.diagonal().tail(block_.scored).array().log().sum();
}

// With U the scored rows of L⁻¹, the determinant's derivative in K is UᵀU. The quadratic form's is
// ccᵀ − aaᵀ, where a = K⁻¹y, and c is the same for the given points alone.
FactoredBlock::Derivatives FactoredBlock::derivatives(double weight) const {
  const Index scored = block_.scored;
  const Index given = lower_.rows() - scored;
  const Index outputs = whitened_.cols();
  const Matrix u = inverse_factor(lower_, given);
  Matrix sides = Matrix::Zero(lower_.rows(), 2 * outputs);
  sides.topLeftCorner(given, outputs) = whitened_.topRows(given);
  sides.rightCols(outputs) = whitened_;
  lower_.transpose().triangularView<Eigen::Upper>().solveInPlace(sides);
  // U K′c is the change of the conditional mean, and U K′(a − c) that of its covariance.
  const Vector between = sides.col(0) + (sides.col(outputs) - sides.col(0)) / std::numbers::sqrt2;
  Matrix sensitivities = u.transpose() * changes_of_product(between);
  Matrix by_entry = Matrix::Zero(lower_.rows(), lower_.rows());
  for (Index first = 0; first < scored; first += kTriangleBand) {
    const Index width = std::min(kTriangleBand, scored - first);
    const Index height = given + first + width;
    by_entry.topLeftCorner(height, height)
        .selfadjointView<Eigen::Lower>()
        .rankUpdate(u.block(0, first, height, width));
  }
  by_entry.selfadjointView<Eigen::Lower>().rankUpdate(sides.leftCols(outputs), weight);
  by_entry.selfadjointView<Eigen::Lower>().rankUpdate(sides.rightCols(outputs), -weight);
  return {slopes(std::move(by_entry)), std::move(sensitivities)};
}

Matrix FactoredBlock::changes_of_product(const Vector& v) const {
  const Dipoles& dipoles = block_.dipoles;
  const Vector own = dipoles.empty() ? v : Vector(dipoles.unfold(v));
  const Index each = 1 + covariance_.terms[0].metric.map.size();
  Matrix changes(own.size(), each * std::ssize(covariance_.terms));
  for (Index t = 0; const MaternTerm& term : covariance_.terms) {
    const std::array<Matrix, 3>& correlation = correlations_[t];
    changes.col(t * each) = product(correlation[0], own) + tip_of(term) * own;
    changes.middleCols(t * each + 1, each - 1) =
        term.share * metric_changes(block_.places(t), term.metric, correlation[1], own);
    ++t;
  }
  return side_by_side(
      {Vector(block_.noise.cwiseProduct(v)), dipoles.empty() ? changes : dipoles.fold(changes)});
}

Vector FactoredBlock::slopes(Matrix by_entry) const {
  std::vector<double> found{by_entry.diagonal().dot(block_.noise)};
  if (!block_.dipoles.empty())
    by_entry = block_.dipoles.unfold_square(by_entry.selfadjointView<Eigen::Lower>());
  const Matrix by_pair = 2 * packed(by_entry);
  for (Index t = 0; const MaternTerm& term : covariance_.terms) {
    const std::array<Matrix, 3>& own = correlations_[t];
    found.push_back(by_pair.row(0).dot(own[0].row(0)) + tip_of(term) * by_entry.trace());
    const Vector by_metric =
        term.share * metric_slopes(block_.places(t++), term.metric, by_pair.cwiseProduct(own[1]));
    found.insert(found.end(), by_metric.begin(), by_metric.end());
  }
  return Eigen::Map<Vector>(found.data(), std::ssize(found));
}

}  // namespace heatfold
