#pragma once

#include <vector>

#include "heatfold/laplacian/laplacian.hpp"

namespace heatfold {

/// S with its rows scaled, laid out for hundreds of products in double precision.
///
/// A product with one column loses much time in guessing wrongly where a row ends. So the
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

  /// W of x's columns at a time, with their sums in registers. The last W overlap those before.
  template <int W, class Width>
  static void apply_run(const Run& run, Width width, const double* x, double* image);

  std::vector<Run> runs_;
};

}  // namespace heatfold
