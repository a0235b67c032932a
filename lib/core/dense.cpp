#include "heatfold/core/dense.hpp"

#include <fmt/core.h>

#include <vector>

#include "heatfold/core/error.hpp"

extern "C" {
void dsyevd_(const char* job, const char* triangle, const int* n, double* a, const int* lda,
             double* values, double* work, const int* work_size, int* iwork, const int* iwork_size,
             int* info);
void dpotrf_(const char* triangle, const int* n, double* a, const int* lda, int* info);
void dsygvd_(const int* type, const char* job, const char* triangle, const int* n, double* a,
             const int* lda, double* b, const int* ldb, double* values, double* work,
             const int* work_size, int* iwork, const int* iwork_size, int* info);
}

namespace heatfold {
namespace {

// LAPACK is column-major: its upper triangle is our lower one, and its columns are our rows.
Eigenpairs divide_and_conquer(Matrix a, double* b) {
  const int n = int(a.rows());
  if (n == 0) return {};
  const int work_size = 1 + 70 * n + 2 * n * n;
  const int iwork_size = 3 + 5 * n;
  const int type = 1;
  Vector values(n);
  Vector work(work_size);
  std::vector<int> iwork(iwork_size);
  int info = 0;
  if (b == nullptr) {
    dsyevd_("V", "U", &n, a.data(), &n, values.data(), work.data(), &work_size, iwork.data(),
            &iwork_size, &info);
  } else {
    dsygvd_(&type, "V", "U", &n, a.data(), &n, b, &n, values.data(), work.data(), &work_size,
            iwork.data(), &iwork_size, &info);
  }
  if (info != 0) {
    throw NumericalError(fmt::format("a dense eigenproblem of size {} failed (code {})", n, info));
  }
  a.transposeInPlace();
  return {std::move(values), std::move(a)};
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

Matrix cholesky(Matrix a) {
  const int n = int(a.rows());
  int info = 0;
  if (n > 0) dpotrf_("U", &n, a.data(), &n, &info);
  if (info != 0) {
    throw NumericalError(fmt::format("a dense matrix of size {} is not positive definite", n));
  }
  a.triangularView<Eigen::StrictlyUpper>().setZero();
  return a;
}

}  // namespace heatfold
