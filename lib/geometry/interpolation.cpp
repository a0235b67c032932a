#include "geometry/interpolation.hpp"

#include "geometry/blend.hpp"

namespace heatfold {

void Interpolation::move_to(const double* query, const NeighborTable& near, Index row,
                            bool derivatives) {
  constexpr double kSoftening = 1e-12;
  const auto [count, support] = Blend::reach(near, row, dimension_);
  nodes_.resize(count);
  for (Index j = 0; j < count; ++j) nodes_[j] = anchor_of(cloud_, graph_, near.nodes(row, j));
  const auto u = near.squared_distances.row(row).head(count).transpose().array() / support;
  shares_ = (1 - u).square() / (u + kSoftening);
  const double total = shares_.sum();
  shares_ /= total;
  if (!derivatives) return;

  const Eigen::ArrayXd ratios = (1 + kSoftening) / (u + kSoftening);
  slopes_ = (1 - ratios.square()) / total;
  bends_ = 2 * ratios.square() / (u + kSoftening) / total;
  const Matrix& points = cloud_.nodes();
  const Matrix offsets = (-points(near.nodes.row(row), Eigen::all)).rowwise() +
                         Eigen::Map<const RowVector>(query, points.cols());
  gradients_to_file(cloud_.frame(), 2 * offsets, directions_);
  const double last = near.squared_distances(row, offsets.rows() - 1) + 1e-200;
  stretch_ = directions_.bottomRows<1>() / last;
  directions_ = Matrix(directions_.topRows(count) / support - u.matrix().lazyProduct(stretch_));
  roundness_ = 2 * (1 / support - u / last) / std::pow(cloud_.frame().scale, 2);
}

Matrix Interpolation::share_gradients() const {
  const Matrix own = slopes_.asDiagonal() * directions_;
  return own - shares_.lazyProduct(own.colwise().sum().eval());
}

void Interpolation::evaluate(const MatrixView& node_values, Index row, Evaluation& result) const {
  const Index d = cloud_.ambient_dimension();
  Vector excess(shares_.size());
  for (Index t = 0; t < node_values.cols(); ++t) {
    // Differences from the nearest value keep their digits where its weight is huge.
    const double nearest = node_values(nodes_[0], t);
    for (Index j = 0; j < excess.size(); ++j) excess[j] = node_values(nodes_[j], t) - nearest;
    const double rise = shares_.dot(excess);
    result.values(row, t) = nearest + rise;
    excess.array() -= rise;
    if (result.gradients.size() != 0) {
      result.gradients.row(row).segment(t * d, d) =
          excess.cwiseProduct(slopes_).transpose().lazyProduct(directions_);
    }
    if (result.hessians.size() != 0 || result.laplacians.size() != 0) {
      add_second_derivatives(excess, row, t, result);
    }
  }
}

/// With W the sum of the weights, W ∇²f = Σ (v_j − f) ∇²w_j − ∇W ∇fᵀ − ∇f ∇Wᵀ.
void Interpolation::add_second_derivatives(const Vector& excess, Index row, Index function,
                                           Evaluation& result) const {
  const Frame& frame = cloud_.frame();
  const RowVector gradient = excess.cwiseProduct(slopes_).transpose() * directions_;
  const RowVector drift = stretch_ + slopes_.transpose() * directions_;
  const Matrix bent = excess.cwiseProduct(bends_).asDiagonal() * directions_;
  const double round = excess.cwiseProduct(slopes_).dot(roundness_);
  if (result.laplacians.size() != 0) {
    result.laplacians(row, function) = bent.cwiseProduct(directions_).sum() +
                                       round * double(frame.own_dimension()) -
                                       2 * gradient.dot(drift);
  }
  if (result.hessians.size() == 0) return;
  const Index d = gradient.size();
  Eigen::Map<Matrix> hessian(&result.hessians(row, function * d * d), d, d);
  hessian = bent.transpose() * directions_;
  hessian -= gradient.transpose().lazyProduct(drift) + drift.transpose().lazyProduct(gradient);
  if (frame.own_dimension() == d) {
    hessian.diagonal().array() += round;
  } else {
    hessian.noalias() += round * frame.axes * frame.axes.transpose();
  }
}

}  // namespace heatfold
