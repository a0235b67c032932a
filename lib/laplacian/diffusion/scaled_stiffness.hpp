#pragma once

#include <vector>

#include "heatfold/laplacian/laplacian.hpp"

namespace heatfold {

/// S with its rows scaled, laid out for hundreds of products in double precision.
///
/// A product with one column spends most of its time on guessing wrongly where a row ends. So the
/// rows of each run of nodes are stored in order of their length.
class ScaledStiffness {
 public:
  ScaledStiffness(const Laplacian& laplacian, const Vector& scales);

  /// Sets `image`, already sized, to the product with x, on all threads.
  void apply(const Matrix& x, Matrix& image) const;

 private:
  struct Run {
    std::vector<Node> nodes;
    /// The edges of those nodes, in their order.
    Graph edges;
    std::vector<double> weights;
  };

  /// For an x of W columns.
  template <int W>
  static void apply_run(const Run& run, const Matrix& x, Matrix& image);

  std::vector<Run> runs_;
};

}  // namespace heatfold
