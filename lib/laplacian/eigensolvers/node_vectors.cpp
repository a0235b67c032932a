#include "laplacian/eigensolvers/node_vectors.hpp"

#include <numeric>

#include "heatfold/core/parallel.hpp"
#include "laplacian/multilevel/lifted_vectors.hpp"

namespace heatfold {

FloatMatrix tall_product(const FloatMatrix& left, const MatrixView& right) {
  const FloatMatrix narrow = right.cast<float>();
  FloatMatrix product(left.rows(), right.cols());
  parallel_for(left.rows(), 512, [&](Index begin, Index end) {
    product.middleRows(begin, end - begin).noalias() =
        left.block(begin, 0, end - begin, narrow.rows()) * narrow;
  });
  return product;
}

FloatMatrix tall_columns(const FloatMatrix& matrix, std::span<const Index> columns) {
  FloatMatrix chosen(matrix.rows(), columns.size());
  parallel_for(matrix.rows(), 2048, [&](Index begin, Index end) {
    chosen.middleRows(begin, end - begin) =
        matrix.middleRows(begin, end - begin)(Eigen::all, columns);
  });
  return chosen;
}

FloatMatrix NodeVectors::all_rows(Index size) const {
  FloatMatrix result(size, columns());
  parallel_for(size, 1024, [&](Index begin, Index end) {
    std::vector<Node> nodes(end - begin);
    std::iota(nodes.begin(), nodes.end(), Node(begin));
    FloatMatrix block;
    rows(nodes, block);
    result.middleRows(begin, end - begin) = block;
  });
  return result;
}

std::shared_ptr<const NodeVectors> NodeVectors::load(const Archive& archive,
                                                     const Laplacian& laplacian) {
  if (archive.has("landmarks")) return LiftedVectors::load(archive, laplacian.cloud());
  const auto& values = archive.get<FloatMatrix>("values");
  Archive::require(values.rows() == laplacian.cloud().size(), "eigenvectors");
  return std::make_shared<DenseVectors>(values);
}

void DenseVectors::rows(std::span<const Node> nodes, FloatMatrix& result) const {
  result.resize(Index(nodes.size()), columns());
  for (Index i = 0; i < result.rows(); ++i) result.row(i) = values_.row(nodes[i]);
}

std::shared_ptr<const NodeVectors> DenseVectors::times(const MatrixView& matrix) const {
  return std::make_shared<DenseVectors>(tall_product(values_, matrix));
}

std::shared_ptr<const NodeVectors> DenseVectors::select(const std::vector<Index>& columns) const {
  return std::make_shared<DenseVectors>(tall_columns(values_, columns));
}

Archive DenseVectors::save() const {
  Archive archive;
  archive.put("values", values_);
  return archive;
}

}  // namespace heatfold
