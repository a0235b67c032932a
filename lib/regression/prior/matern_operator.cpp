#include "regression/prior/matern_operator.hpp"

#include <cmath>

namespace heatfold {

Matrix gathered(Index size, const std::vector<Node>& nodes, const Matrix& rows) {
  Matrix sums = Matrix::Zero(size, rows.cols());
  for (Index i = 0; i < rows.rows(); ++i) sums.row(nodes[i]) += rows.row(i);
  return sums;
}

// Uniform, since only the variance matters, and that is far quicker to draw. A byte is enough.
Matrix white_noise(Index rows, Index columns, Random& random) {
  Matrix noise(rows, columns);
  std::uint64_t bits = 0;
  for (Index i = 0; i < noise.size(); ++i, bits >>= 8) {
    if (i % 6 == 0) bits = std::uint64_t(random.uniform() * 0x1p48);
    noise.data()[i] = (double(bits & 255) - 127.5) * std::sqrt(12.0 / (256 * 256 - 1));
  }
  return noise;
}

MaternOperator::MaternOperator(const Laplacian& laplacian, double shift) {
  // A stray stays apart, but needs some mass to have a finite variance.
  const Eigen::ArrayXd mass = laplacian.mass() / laplacian.volume();
  mass_ = (mass > 0).select(mass, mass.mean());
  shifted_ =
      laplacian.stiffness() / (laplacian.volume() * shift) + SparseMatrix(mass_.asDiagonal());
}

SparseMatrix MaternOperator::precision(int order) const {
  const SparseMatrix step = mass_.cwiseInverse().asDiagonal() * shifted_;
  SparseMatrix result = shifted_;
  for (int done = 1; done < order; ++done) result = SparseMatrix(result * step);
  return result;
}

Matrix MaternOperator::times_precision(const Matrix& functions, int order) const {
  Matrix images = shifted_ * functions;
  for (int done = 1; done < order; ++done) {
    images.array().colwise() /= mass_.array();
    images = Matrix(shifted_ * images);
  }
  return images;
}

Matrix MaternOperator::precision_noise(int order, Index count, Random& random) const {
  Matrix noise = mass_.cwiseSqrt().asDiagonal() * white_noise(size(), count, random);
  // A random flow along each edge takes noise of covariance M to noise of covariance B.
  for (Index node = 0; node < size() && order % 2 == 1; ++node) {
    for (SparseMatrix::InnerIterator edge(shifted_, node); edge; ++edge) {
      if (edge.index() >= node || edge.value() >= 0) continue;
      const Matrix flow = std::sqrt(-edge.value()) * white_noise(1, count, random);
      noise.row(node) += flow;
      noise.row(edge.index()) -= flow;
    }
  }
  for (int done = 0; done < order / 2; ++done) {
    noise = shifted_ * Matrix(mass_.cwiseInverse().asDiagonal() * noise);
  }
  return noise;
}

}  // namespace heatfold
