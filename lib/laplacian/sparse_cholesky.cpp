#include "heatfold/laplacian/sparse_cholesky.hpp"

#include <cholmod.h>
#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <vector>

#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/core/parallel.hpp"

namespace heatfold {

/// PAPᵀ = LLᵀ, with L in compressed columns that start at the diagonal.
struct SparseCholesky::Factor {
  using Long = SuiteSparse_long;

  Factor() {
    cholmod_l_start(&common);
    common.print = 0;
    // AMD alone: METIS gives another order on each run when threads use it at once.
    common.nmethods = 1;
    common.method[0].ordering = CHOLMOD_AMD;
    common.final_asis = 0;
    common.final_super = 0;
    common.final_ll = 1;
    common.final_resymbol = 1;
  }
  ~Factor() {
    cholmod_l_free_factor(&lower, &common);
    cholmod_l_finish(&common);
  }
  Factor(const Factor&) = delete;
  Factor& operator=(const Factor&) = delete;

  void require_success() const {
    if (common.status == CHOLMOD_OK) return;
    throw NumericalError(
        common.status == CHOLMOD_NOT_POSDEF
            ? "a sparse matrix is not positive definite"
            : fmt::format("a sparse factorisation failed (code {})", common.status));
  }

  /// Solves for W columns at once, which fills the vector registers and reads L only once.
  template <int W>
  void solve(const MatrixView& right_sides, Index first, Index width, Matrix& result) const {
    using Row = Eigen::Array<double, 1, W>;
    const auto size = Index(lower->n);
    const auto* order = static_cast<const Long*>(lower->Perm);
    const auto* starts = static_cast<const Long*>(lower->p);
    const auto* counts = static_cast<const Long*>(lower->nz);
    const auto* rows = static_cast<const Long*>(lower->i);
    const auto* values = static_cast<const double*>(lower->x);

    std::vector<Row> x(size, Row::Zero());
    for (Index j = 0; j < size; ++j)
      std::copy_n(right_sides.row(order[j]).data() + first, width, x[j].data());
    for (Index j = 0; j < size; ++j) {
      // Unit right sides leave most of the forward pass zero.
      if ((x[j] == 0).all()) continue;
      const Row known = x[j] *= 1 / values[starts[j]];
      for (Long e = starts[j] + 1; e < starts[j] + counts[j]; ++e) x[rows[e]] -= values[e] * known;
    }
    for (Index j = size; j-- > 0;) {
      Row even = x[j];
      Row odd = Row::Zero();
      Long e = starts[j] + 1;
      for (; e + 1 < starts[j] + counts[j]; e += 2) {
        even -= values[e] * x[rows[e]];
        odd -= values[e + 1] * x[rows[e + 1]];
      }
      if (e < starts[j] + counts[j]) even -= values[e] * x[rows[e]];
      x[j] = (even + odd) * (1 / values[starts[j]]);
      std::copy_n(x[j].data(), width, &result(order[j], first));
    }
  }

  cholmod_common common{};
  cholmod_factor* lower = nullptr;
};

SparseCholesky::SparseCholesky(const SparseMatrix& matrix) : factor_(std::make_unique<Factor>()) {
  // Rows of a symmetric matrix serve as its columns. Long indices keep a large factor in range.
  std::vector<Factor::Long> starts{0};
  std::vector<Factor::Long> rows;
  std::vector<double> values;
  for (Index column = 0; column < matrix.rows(); ++column) {
    for (SparseMatrix::InnerIterator entry(matrix, column); entry; ++entry) {
      if (entry.index() > column) continue;
      rows.push_back(entry.index());
      values.push_back(entry.value());
    }
    starts.push_back(Factor::Long(rows.size()));
  }
  cholmod_sparse upper{};
  upper.nrow = upper.ncol = matrix.rows();
  upper.nzmax = rows.size();
  upper.p = starts.data();
  upper.i = rows.data();
  upper.x = values.data();
  upper.stype = 1;
  upper.itype = CHOLMOD_LONG;
  upper.xtype = CHOLMOD_REAL;
  upper.dtype = CHOLMOD_DOUBLE;
  upper.packed = 1;

  factor_->lower = cholmod_l_analyze(&upper, &factor_->common);
  factor_->require_success();
  require_memory(24 * factor_->common.lnz, "the sparse factor of this cloud");
  // CHOLMOD would start four threads whatever the setting, and wake BLAS's for every small block.
  const int levels = omp_get_max_active_levels();
  const int count = omp_get_max_threads();
  omp_set_max_active_levels(0);
  omp_set_num_threads(1);
  cholmod_l_factorize(&upper, factor_->lower, &factor_->common);
  omp_set_max_active_levels(levels);
  omp_set_num_threads(count);
  factor_->require_success();
}

SparseCholesky::~SparseCholesky() = default;

Matrix SparseCholesky::solve(const MatrixView& right_sides) const {
  constexpr int kWide = 16;
  Matrix result(right_sides.rows(), right_sides.cols());
  parallel_for(right_sides.cols(), kWide, [&](Index begin, Index end) {
    const auto solver = end - begin == 1   ? &Factor::solve<1>
                        : end - begin <= 4 ? &Factor::solve<4>
                                           : &Factor::solve<kWide>;
    (*factor_.*solver)(right_sides, begin, end - begin, result);
  });
  return result;
}

}  // namespace heatfold
