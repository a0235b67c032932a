#include "laplacian/eigensolvers/block_operator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "geometry/ball_volume.hpp"
#include "geometry/sampling.hpp"
#include "heatfold/core/parallel.hpp"
#include "laplacian/eigensolvers/spectral_bound.hpp"

namespace heatfold {
namespace {

using Lanes = BlockOperator::Lanes;
constexpr int kLanes = BlockOperator::kLanes;
/// In many dimensions a node's neighbours lie far apart in memory, so they are fetched early.
constexpr Index kEdgesAhead = 48;

/// Calls `work` with each node. Threads that have no panel of their own share the nodes.
template <class Work>
void sweep(Index nodes, const Work& work) {
  parallel_for(nodes, 8192, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) work(i);
  });
}

/// Copies out one group of columns after another, so that repeated sweeps stay in the cache.
/// `work` gets the group's first column and its values, which it replaces.
void each_panel(FloatMatrix& block, const std::function<void(Index, std::vector<Lanes>&)>& work) {
  parallel_for(block.cols(), kLanes, [&](Index first, Index /*end*/) {
    std::vector<Lanes> panel(block.rows());
    for (Index i = 0; i < block.rows(); ++i) panel[i] = block.row(i).segment<kLanes>(first);
    work(first, panel);
    for (Index i = 0; i < block.rows(); ++i) block.row(i).segment<kLanes>(first) = panel[i];
  });
}

}  // namespace

double weyl_eigenvalue(const Laplacian& laplacian, Index count) {
  const int m = laplacian.dimension();
  return 4 * std::numbers::pi * std::numbers::pi *
         std::pow(double(count) / (ball_volume(m) * laplacian.volume()), 2.0 / m);
}

BlockOperator::BlockOperator(const Laplacian& laplacian)
    : graph_(laplacian.graph()),
      targets_(graph_.targets.size() + kEdgesAhead),
      unit_(weyl_eigenvalue(laplacian, 1)),
      weights_((laplacian.weights() / (unit_ * laplacian.volume())).cast<float>()),
      mass_((laplacian.mass() / laplacian.volume()).cast<float>().cwiseMax(1e-30F)),
      diagonal_(graph_.size()),
      ceiling_(spectral_bound(laplacian)) {
  std::ranges::copy(graph_.targets, targets_.begin());
  for (Index i = 0; i < graph_.size(); ++i)
    diagonal_[i] = weights_.segment(graph_.offsets[i], graph_.neighbors(i).size()).sum();
}

inline Lanes BlockOperator::stiffness_row(Index i, const Lanes* x, Index stride) const {
  const Lanes& own = x[i * stride];
  Lanes sum = Lanes::Zero();
  for (Index e = graph_.offsets[i]; e < graph_.offsets[i + 1]; ++e) {
    const float* ahead = x[targets_[e + kEdgesAhead] * stride].data();
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + kLanes / 2);
    sum += weights_[e] * (own - x[targets_[e] * stride]);
  }
  return sum;
}

Lanes BlockOperator::lanes_of(const Vector& eigenvalues, Index first) const {
  return (eigenvalues.segment<kLanes>(first) / unit_).cast<float>();
}

void BlockOperator::filter(FloatMatrix& block, const Vector& eigenvalues, double cut,
                           int degree) const {
  const auto centre = float((ceiling_ + cut) / (2 * unit_));
  const auto half_width = float((ceiling_ - cut) / (2 * unit_));
  const Eigen::VectorXf inverse_mass = mass_.cwiseInverse();
  each_panel(block, [&](Index first, std::vector<Lanes>& x) {
    // T_{j+1} = 2tT_j − T_{j−1} at t = (centre − M⁻¹S) / half_width, each T_j divided by its value
    // at the column's eigenvalue. `ratio` is T_j over T_{j+1} there.
    const Lanes at = ((centre - lanes_of(eigenvalues, first)) / half_width).max(1);
    std::vector<Lanes> previous = x;
    Lanes ratio = at;
    for (int step = 0; step < degree; ++step) {
      const Lanes next = step == 0 ? Lanes(at.inverse()) : Lanes((2 * at - ratio).inverse());
      const Lanes forward = next * ((step == 0 ? 1.0F : 2.0F) / half_width);
      const Lanes back = step == 0 ? Lanes::Zero() : Lanes(next * ratio);
      sweep(graph_.size(), [&](Index i) {
        previous[i] = forward * (centre * x[i] - inverse_mass[i] * stiffness_row(i, x.data())) -
                      back * previous[i];
      });
      x.swap(previous);
      ratio = next;
    }
  });
}

int BlockOperator::relaxation_steps(double shift) const {
  std::vector<double> ratios;
  for (const Node i : probe_nodes(graph_.size(), 1024)) ratios.push_back(diagonal_[i] / mass_[i]);
  return 2 + int(std::sqrt(quantile(ratios, 0.7) * unit_ / shift));
}

void BlockOperator::relax(FloatMatrix& block, const Vector& eigenvalues, double shift,
                          int steps) const {
  const auto sigma = float(shift / unit_);
  const Eigen::VectorXf inverse = (diagonal_ + sigma * mass_).cwiseInverse();
  // Scaled by its diagonal, S + σM has its spectrum in (0, 2). The polynomial damps [low, 2].
  const float low = std::min(0.5F, 2.0F / float(steps * steps));
  const float centre = (2 + low) / 2;
  const float half_width = (2 - low) / 2;
  each_panel(block, [&](Index first, std::vector<Lanes>& x) {
    const Lanes target = lanes_of(eigenvalues, first) + sigma;
    const std::vector<Lanes> start = x;
    std::vector<Lanes> previous = x;
    float ratio = half_width / centre;
    for (int step = 0; step < steps; ++step) {
      const float next = step == 0 ? ratio : 1 / (2 * centre / half_width - ratio);
      const float momentum = step == 0 ? 0 : next * ratio;
      const float stride = step == 0 ? 1 / centre : 2 * next / half_width;
      sweep(graph_.size(), [&](Index i) {
        const Lanes residual =
            mass_[i] * (target * start[i] - sigma * x[i]) - stiffness_row(i, x.data());
        previous[i] = x[i] + momentum * (x[i] - previous[i]) + (stride * inverse[i]) * residual;
      });
      x.swap(previous);
      ratio = next;
    }
  });
}

Vector BlockOperator::residuals(const FloatMatrix& block, const Vector& eigenvalues) const {
  Vector norms(block.cols());
  const Index stride = block.cols() / kLanes;
  parallel_for(block.cols(), kLanes, [&](Index first, Index /*end*/) {
    const auto* x = reinterpret_cast<const Lanes*>(block.data() + first);
    const Lanes theta = lanes_of(eigenvalues, first);
    Lanes sum = Lanes::Zero();
    for (Index i = 0; i < graph_.size(); ++i) {
      sum += (stiffness_row(i, x, stride) - mass_[i] * theta * x[i * stride]).square() *
             (1 / mass_[i]);
    }
    norms.segment<kLanes>(first) = sum.sqrt().cast<double>() * unit_;
  });
  return norms;
}

}  // namespace heatfold
