#include "heatfold/core/dense.hpp"

#include <fmt/format.h>

#include <complex>
#include <vector>

#include "core/blas.hpp"
#include "heatfold/core/error.hpp"

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

namespace heatfold {
namespace {

// LAPACK is column-major: its upper triangle is our lower one, and its columns are our rows.
Eigenpairs divide_and_conquer(Matrix a, double* b) {
  const int n = int(a.rows());
  if (n == 0) return {};
  const int work_size = 1 + 70 * n + 2 * n * n;
  const int iwork_size = 3 + 5 * n;
  Vector values(n);
  Vector work(work_size);
  std::vector<int> iwork(iwork_size);
  const blas::Call call;
  const int info =
      b == nullptr
          ? LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, 'V', 'U', n, a.data(), n, values.data(),
                                work.data(), work_size, iwork.data(), iwork_size)
          : LAPACKE_dsygvd_work(LAPACK_COL_MAJOR, 1, 'V', 'U', n, a.data(), n, b, n, values.data(),
                                work.data(), work_size, iwork.data(), iwork_size);
  if (info != 0) {
    throw NumericalError(fmt::format("a dense eigenproblem of size {} failed (code {})", n, info));
  }
  a.transposeInPlace();
  return {std::move(values), std::move(a)};
}

/// Whether a block on a matrix's diagonal is positive definite. It becomes its own factor.
bool factor_in_place(Eigen::Ref<Matrix> block) {
  const blas::Call call;
  return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', int(block.rows()), block.data(),
                             int(block.outerStride())) == 0;
}

}  // namespace

Matrix side_by_side(std::initializer_list<MatrixView> blocks) {
  Index rows = 0;
  Index columns = 0;
  for (const MatrixView& block : blocks) {
    rows = std::max(rows, block.rows());
    columns += block.cols();
  }
  Matrix joined(rows, columns);
  Index start = 0;
  for (const MatrixView& block : blocks) {
    if (block.cols() > 0) joined.middleCols(start, block.cols()) = block;
    start += block.cols();
  }
  return joined;
}

Matrix cross_product(const MatrixView& a) {
  Matrix lower = Matrix::Zero(a.cols(), a.cols());
  if (a.size() > 0) lower.selfadjointView<Eigen::Lower>().rankUpdate(a.transpose());
  return lower.selfadjointView<Eigen::Lower>();
}

Eigenpairs symmetric_eigen(Matrix a) { return divide_and_conquer(std::move(a), nullptr); }

Eigenpairs symmetric_eigen(Matrix a, Matrix b) {
  return divide_and_conquer(std::move(a), b.data());
}

Tridiagonal tridiagonalize(const MatrixView& a, Matrix b) {
  Matrix work = a;
  const int n = int(a.rows());
  const int columns = int(b.cols());
  Eigen::MatrixXd rotated = b;
  Vector diagonal(n);
  Vector beside(n);
  Vector reflections(n);
  Vector space(64 * std::max(n, columns));
  const blas::Call call;
  LAPACKE_dsytrd_work(LAPACK_COL_MAJOR, 'U', n, work.data(), n, diagonal.data(), beside.data(),
                      reflections.data(), space.data(), int(space.size()));
  // A workspace this small makes it reflect one at a time, which is quicker for a few columns.
  LAPACKE_dormtr_work(LAPACK_COL_MAJOR, 'L', 'U', 'T', n, columns, work.data(), n,
                      reflections.data(), rotated.data(), n, space.data(), std::max(1, columns));
  b = rotated;
  return {std::move(diagonal), beside.head(n - 1), std::move(b)};
}

Matrix cholesky(Matrix a) {
  // LAPACK has one thread, so it takes only the blocks on the diagonal. The products have them all.
  constexpr Index kBlock = 256;
  const Index n = a.rows();
  for (Index first = 0; first < n; first += kBlock) {
    const Index size = std::min(kBlock, n - first);
    const Index rest = n - first - size;
    auto diagonal = a.block(first, first, size, size);
    if (!factor_in_place(diagonal)) {
      throw NumericalError(fmt::format("a dense matrix of size {} is not positive definite", n));
    }
    if (rest == 0) break;
    auto below = a.block(first + size, first, rest, size);
    diagonal.triangularView<Eigen::Lower>().solveInPlace(below.transpose());
    a.bottomRightCorner(rest, rest).selfadjointView<Eigen::Lower>().rankUpdate(below, -1);
  }
  a.triangularView<Eigen::StrictlyUpper>().setZero();
  return a;
}

}  // namespace heatfold
