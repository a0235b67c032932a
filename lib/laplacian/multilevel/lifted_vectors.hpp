#pragma once

#include "geometry/local_fit/monomials.hpp"
#include "heatfold/laplacian/landmarks.hpp"
#include "laplacian/eigensolvers/node_vectors.hpp"

namespace heatfold {

/// Vectors known on landmarks, and lifted to all nodes when a row is asked for: each landmark has
/// a polynomial, and a node blends those of its own landmark and of the adjacent ones.
///
/// The polynomials' coefficients are stored, unless they are very many. Then the landmarks' values
/// and fits are, which take a tenth of the room.
class LiftedVectors final : public NodeVectors {
 public:
  /// All that does not depend on the vectors.
  struct Layout {
    PointCloud cloud;
    Landmarks landmarks;
    /// Among the landmarks.
    Graph graph;
    int dimension;
    int degree;
    /// For each landmark, a row that holds its chart, and one number: the square of the distance
    /// at which its weight in the blend reaches zero.
    Matrix charts;
    Vector supports;
    /// For each landmark, those that its polynomial is fitted to, and the matrix that takes their
    /// values to its coefficients, row after row. Both are empty if the coefficients are stored.
    Graph patches;
    std::vector<float> solvers;
  };

  /// `values` has a row for each landmark.
  static std::shared_ptr<const LiftedVectors> fit(const Laplacian& fine, Landmarks landmarks,
                                                  const Laplacian& coarse, FloatMatrix values);

  LiftedVectors(std::shared_ptr<const Layout> layout, FloatMatrix values);

  Index columns() const override { return values_.cols(); }
  void rows(std::span<const Node> nodes, FloatMatrix& result) const override;
  std::shared_ptr<const NodeVectors> times(const MatrixView& matrix) const override;
  std::shared_ptr<const NodeVectors> select(const std::vector<Index>& columns) const override;

  Archive save() const override;
  static std::shared_ptr<const LiftedVectors> load(const Archive& archive, const PointCloud& cloud);

 private:
  template <int D>
  void lift(std::span<const Node> nodes, FloatMatrix& result) const;

  std::shared_ptr<const Layout> layout_;
  Monomials monomials_;
  /// The landmarks' positions, close together in memory.
  Matrix centres_;
  /// A row for each monomial of each landmark, or else for each landmark.
  FloatMatrix values_;
};

}  // namespace heatfold
