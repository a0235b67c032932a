#include "regression/inference/patch.hpp"

#include "heatfold/core/dense.hpp"
#include "heatfold/core/parallel.hpp"
#include "heatfold/kernel/ambient.hpp"

namespace heatfold {

Matrix noisy_cholesky(Matrix gram, const VectorView& noise) {
  // The excess keeps the matrix positive definite in spite of rounding.
  gram.diagonal() = (1 + 4e-15 * double(gram.rows())) * gram.diagonal() + noise;
  return cholesky(std::move(gram));
}

Matrix inverse_factor(const Matrix& lower, Index first) {
  Matrix result = Matrix::Zero(lower.rows(), lower.rows() - first);
  result.diagonal(-first).setOnes();
  parallel_for(result.cols(), kTriangleBand, [&](Index begin, Index end) {
    const Index height = first + end;
    lower.topLeftCorner(height, height)
        .transpose()
        .triangularView<Eigen::Upper>()
        .solveInPlace(result.block(0, begin, height, end - begin));
  });
  return result;
}

/// A term of the kernel at a patch's points, with what all blocks of queries need of it.
struct Patch::Sources {
  Sources(const MaternTerm& its_term, const Matrix& offsets, const Matrix& coefficients,
          const Wanted& wanted)
      : term(its_term), places(term.metric.apply(offsets)), weights(term.share * coefficients) {
    if (!wanted.gradient && !wanted.hessian && !wanted.laplacian && !wanted.gradient_variance)
      return;
    directions = term.metric.pull_back(places);
    const Index outputs = weights.cols();
    moments.resize(weights.rows(), outputs * (1 + (wanted.gradient ? offsets.cols() : 0)));
    moments.leftCols(outputs) = 2 * weights;
    for (Index t = 0; t < outputs && wanted.gradient; ++t) {
      moments.middleCols(outputs + t * offsets.cols(), offsets.cols()) =
          moments.col(t).asDiagonal() * directions;
    }
  }

  const MaternTerm& term;
  Matrix places;
  Matrix weights;     ///< The coefficients times the term's share.
  Matrix directions;  ///< Gx, where G = AAᵀ for the metric A.
  Matrix moments;     ///< Twice the weights, and for gradients those times the directions.
};

/// A patch at as many queries as keep their kernel rows in the cache.
class Patch::Block {
 public:
  Block(const Patch& patch, const std::vector<Sources>& terms, const Queries& queries,
        const Wanted& wanted, double resolution)
      : patch_(patch),
        terms_(terms),
        queries_(queries),
        wanted_(wanted),
        resolution_(resolution),
        offsets_((queries.points.rowwise() - patch.origin_).cwiseMax(-1e100).cwiseMin(1e100)) {}

  Answer evaluate() {
    answer_ = {Evaluation::zero(count(), outputs(), coordinates(), wanted_)};
    const int order = wanted_.hessian || wanted_.laplacian ? 2 : int(wanted_.gradient);
    Matrix kernel = Matrix::Zero(wanted_.variance ? count() : 0, patch_.size());
    std::vector<Slopes> resolved;
    for (const Sources& sources : terms_) {
      const MaternTerm& term = sources.term;
      const Matrix places = term.metric.apply(offsets_);
      const Matrix squares = squared_distances(places, sources.places);
      const auto correlation = matern_correlation(term.smoothness, squares, order);
      answer_.values.noalias() += correlation[0] * sources.weights;
      if (wanted_.variance) kernel += term.share * correlation[0];
      if (order == 0 && !wanted_.gradient_variance) continue;
      const Matrix from = term.metric.pull_back(places);
      if (wanted_.gradient_variance) resolved.push_back(at_resolution(sources, from, squares));
      if (order == 0) continue;
      const Matrix sums = correlation[1] * sources.moments;
      if (wanted_.gradient) add_gradients(from, sums);
      if (order == 2) add_second_derivatives(sources, from, sums, correlation[2]);
    }
    if (wanted_.variance) answer_.variances = (1 - patch_.explained(kernel).array()).max(0);
    if (wanted_.gradient_variance) set_gradient_variances(resolved);
    return std::move(answer_);
  }

 private:
  /// A term's gradient at query i, for point j, is factors(i, j) (from_i − directions_j).
  struct Slopes {
    const Sources& sources;
    Matrix from;
    Matrix factors;
    double at_zero;  ///< The prior variance of the slope, in the term's metric.
  };

  Index count() const { return offsets_.rows(); }
  Index coordinates() const { return offsets_.cols(); }
  Index outputs() const { return terms_[0].weights.cols(); }

  /// Σ_j 2a_j k′ G(x − x_j), from the sums of k′ times the sources' moments.
  void add_gradients(const Matrix& from, const Matrix& sums) {
    for (Index t = 0; t < outputs(); ++t) {
      answer_.gradients.middleCols(t * coordinates(), coordinates()) +=
          sums.col(t).asDiagonal() * from;
    }
    answer_.gradients -= sums.rightCols(outputs() * coordinates());
  }

  /// Σ_j a_j (2k′ G + 4k″ G(x − x_j)(x − x_j)ᵀG)
  void add_second_derivatives(const Sources& sources, const Matrix& from, const Matrix& totals,
                              const Matrix& second) {
    const Index entries = coordinates() * coordinates();
    const double trace = sources.term.metric.squared_scales(coordinates()).sum();
    const Matrix tensor = wanted_.hessian ? tensor_of(sources.term.metric) : Matrix();
    for (Index i = 0; i < count(); ++i) {
      const Matrix steps = sources.directions.rowwise() - from.row(i);
      for (Index t = 0; t < outputs(); ++t) {
        const Vector weights = 4 * sources.weights.col(t).cwiseProduct(second.row(i).transpose());
        if (wanted_.laplacian) {
          answer_.laplacians(i, t) +=
              weights.dot(steps.rowwise().squaredNorm()) + trace * totals(i, t);
        }
        if (!wanted_.hessian) continue;
        const Matrix hessian =
            steps.transpose() * Matrix(weights.asDiagonal() * steps) + totals(i, t) * tensor;
        answer_.hessians.row(i).segment(t * entries, entries) += hessian.reshaped().transpose();
      }
    }
  }

  Matrix tensor_of(const Metric& metric) const {
    return metric.pull_back(metric.apply(Matrix::Identity(coordinates(), coordinates())));
  }

  /// A function with the kernel k(s) has a smoothed copy with the kernel k(s + 2c), and the two
  /// have the covariance k(s + c), since k is a mixture of Gaussians.
  Slopes at_resolution(const Sources& sources, const Matrix& from, const Matrix& squares) const {
    const MaternTerm& term = sources.term;
    const double ratio = term.metric.squared_scales(coordinates()).sum() /
                         patch_.covariance_.terms[0].metric.squared_scales(coordinates()).sum();
    const double c = term.smoothness < 1 ? ratio * resolution_ * resolution_ / 2 : 0;
    return {sources, from,
            2 * term.share * matern_correlation(term.smoothness, squares.array() + c, 1)[1],
            -2 * term.share * matern_correlation(term.smoothness, Matrix{{2 * c}}, 1)[1](0, 0)};
  }

  void set_gradient_variances(const std::vector<Slopes>& terms) {
    answer_.gradient_variances.setZero(count(), coordinates());
    Matrix covariances(count() * coordinates(), patch_.size());
    for (Index i = 0; i < count(); ++i) {
      Matrix rows = Matrix::Zero(patch_.size(), coordinates());
      Matrix axes = Matrix::Identity(coordinates(), coordinates());
      queries_.project(i, axes);
      for (const Slopes& slopes : terms) {
        rows += slopes.factors.row(i).asDiagonal() *
                (slopes.sources.directions.rowwise() - slopes.from.row(i));
        answer_.gradient_variances.row(i) +=
            slopes.at_zero *
            slopes.sources.term.metric.apply(axes).rowwise().squaredNorm().transpose();
      }
      queries_.project(i, rows);
      covariances.middleRows(i * coordinates(), coordinates()) = rows.transpose();
    }
    auto variances = answer_.gradient_variances.reshaped<Eigen::RowMajor>();
    variances = (variances - patch_.explained(covariances)).cwiseMax(0);
  }

  const Patch& patch_;
  const std::vector<Sources>& terms_;
  const Queries& queries_;
  Wanted wanted_;
  double resolution_;
  Matrix offsets_;
  Answer answer_;
};

Patch::Patch(const Covariance& covariance, const MatrixView& points)
    : covariance_(covariance), origin_(points.row(0)), offsets_(points.rowwise() - origin_) {}

Patch::Patch(const Covariance& covariance, const MatrixView& points, const VectorView& noise)
    : Patch(covariance, points) {
  lower_ = noisy_cholesky(gram(), noise);
}

Matrix Patch::gram() const {
  Matrix lower = Matrix::Zero(offsets_.rows(), offsets_.rows());
  for (Index first = 0; first < lower.rows(); first += kTriangleBand) {
    const Index end = std::min(first + kTriangleBand, lower.rows());
    lower.block(first, 0, end - first, end) =
        covariance_(offsets_.middleRows(first, end - first), offsets_.topRows(end));
  }
  return lower;
}

Vector Patch::explained(Matrix& covariances) const {
  if (explaining_.size() != 0) return Matrix(covariances * explaining_).rowwise().squaredNorm();
  lower_.transpose().triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(covariances);
  return covariances.rowwise().squaredNorm();
}

// With M the factor of the points' own kernel and B = M⁻¹ K(points, labels) L⁻ᵀ, the labels explain
// kᵀ M⁻ᵀ BBᵀ M⁻¹ k.
Patch Patch::summary(const MatrixView& points) const {
  Patch small(covariance_, points, Vector::Zero(points.rows()));
  Matrix crossed = covariance_(Matrix(points.rowwise() - origin_), offsets_);
  explained(crossed);
  small.lower_.triangularView<Eigen::Lower>().solveInPlace(crossed);
  const auto [values, vectors] = symmetric_eigen(crossed * crossed.transpose());
  small.explaining_ = vectors * values.cwiseMax(0).cwiseMin(1).cwiseSqrt().asDiagonal();
  small.lower_.transpose().triangularView<Eigen::Upper>().solveInPlace(small.explaining_);
  return small;
}

Matrix Patch::solve(const MatrixView& values) const {
  Matrix solved = values;
  lower_.triangularView<Eigen::Lower>().solveInPlace(solved);
  lower_.transpose().triangularView<Eigen::Upper>().solveInPlace(solved);
  return solved;
}

Answer Patch::evaluate(const Matrix& coefficients, const Queries& queries, const Wanted& wanted,
                       double resolution) const {
  std::vector<Sources> terms;
  terms.reserve(covariance_.terms.size());
  for (const MaternTerm& term : covariance_.terms)
    terms.emplace_back(term, offsets_, coefficients, wanted);
  // Variances take a product with a square matrix, which wants more rows.
  const Index rows = wanted.variance || offsets_.cols() > 16 ? 128 : 32;
  const Index grain = wanted.gradient_variance ? chunk_count(256, offsets_.cols()) : rows;
  if (queries.size() <= grain) {
    return Block(*this, terms, queries, wanted, resolution).evaluate();
  }
  const auto block = [&](Index begin, Index end) {
    const Queries some = queries.select(Eigen::seq(begin, end - 1));
    return Block(*this, terms, some, wanted, resolution).evaluate();
  };
  Answer answer = Answer::zero(queries.size(), block(0, 1));
  parallel_for(queries.size(), grain,
               [&](Index begin, Index end) { answer.set_rows(begin, block(begin, end)); });
  return answer;
}

}  // namespace heatfold
