#pragma once

#include <algorithm>
#include <optional>

#include "geometry/local_fit/tangent.hpp"
#include "laplacian/weights/neighbor_source.hpp"
#include "laplacian/weights/stars.hpp"

namespace heatfold {

struct PatchScale {
  /// The fewest and the most nodes in a patch.
  Index narrowest;
  Index widest;
  /// A patch wider than this may be clutter.
  double clutter_radius = HUGE_VAL;
};

/// One node's nearest neighbours and their plane, for dimension M in D coordinates.
template <int M, int D>
class TangentPatch {
 public:
  static constexpr size_t kPatch = M == 3 ? 32 : 16;
  using Place = Eigen::Matrix<double, M, 1, Eigen::DontAlign>;

  enum class Shape {
    kNone,    ///< The node is not on the manifold.
    kWire,    ///< A wire among sheets, or a sheet among solids.
    kSpread,  ///< The patch extends in M directions.
  };

  TangentPatch(const Matrix& nodes, NeighborSource source, const PatchScale& scale)
      : nodes_(nodes),
        source_(std::move(source)),
        scale_(scale),
        tangent_(M, nodes.cols()),
        offset_(nodes.cols()) {}

  Shape move_to(Node node) {
    node_ = node;
    contested_ = false;
    fetch(std::max(kFirstFetch, scale_.narrowest));
    // The patch of a small piece must not reach for the rest of the cloud.
    const size_t patch = std::min(kPatch, found_.size());
    const size_t own = M == 1 ? patch : nodes_before_jump(2, patch);
    if (own == patch && is_aloof()) return Shape::kNone;
    const bool spread = (own < patch && fit_patch(own)) || find_tangent();
    return is_clutter() ? Shape::kNone : spread ? Shape::kSpread : Shape::kWire;
  }

  /// The thickness of a node's neighbourhood, if that is wider than `radius`.
  std::optional<double> thickness_beyond(Node node, double radius) {
    node_ = node;
    fetch(std::max<Index>(kPatch, scale_.narrowest));
    if (found_.back().squared_distance < radius * radius || is_aloof()) return {};
    fit_patch(found_.size());
    return thickness();
  }

  /// The nearest nodes, the node itself first. They may reach beyond the patch.
  const std::vector<Neighbor>& found() const { return found_; }
  void fetch(Index count) { source_(node_, count, found_); }

  Index size() const { return offsets_.rows() + 1; }
  double radius() const { return radius_; }
  /// Whether some neighbours lie steeply off the plane, and so perhaps on another sheet.
  bool contested() const { return contested_; }
  Index widest() const { return scale_.widest; }

  double squared_distance(Node other) const { return (point(other) - point(node_)).squaredNorm(); }
  /// Another node's projection on the plane.
  Place place(Node other) {
    offset_ = point(other) - point(node_);
    return tangent_.lazyProduct(offset_.transpose());
  }

 private:
  using Offsets = Tangent<Eigen::Dynamic, D>;
  using Offset = Eigen::Matrix<double, 1, D>;
  static constexpr Index kFirstFetch = M == 1 ? 16 : M == 2 ? 24 : 64;
  static constexpr double kSteep = 0.3;
  static constexpr double kRound = 0.25;

  Eigen::Map<const Offset> point(Node node) const {
    return {nodes_.data() + node * offset_.size(), offset_.size()};
  }

  /// Whether the node hovers over the plane of its neighbours, by more than they spread along it.
  bool is_aloof() {
    // From up there they are all about equally far, which is quick to see and rare otherwise.
    if (found_.size() < kPatch || nodes_.cols() == M ||
        found_[4].squared_distance < 0.5 * found_[kPatch - 1].squared_distance) {
      return false;
    }
    offsets_.resize(kPatch - 4, nodes_.cols());
    for (Index j = 0; j < offsets_.rows(); ++j)
      offsets_.row(j) = point(found_[j + 4].node) - point(node_);
    offset_ = offsets_.colwise().mean();
    offsets_.rowwise() -= offset_;
    weights_.setOnes(offsets_.rows());
    fit_tangent(offsets_, weights_, 3, tangent_);
    const double height =
        offset_.squaredNorm() - tangent_.lazyProduct(offset_.transpose()).squaredNorm();
    return height > offsets_.squaredNorm() / double(offsets_.rows());
  }

  /// The variance of the patch off its plane, over that along one direction in it.
  double thickness() const {
    const Offsets centred = offsets_.rowwise() - offsets_.colwise().mean();
    const double along = centred.lazyProduct(tangent_.transpose()).squaredNorm();
    return M * (centred.squaredNorm() / along - 1);
  }

  /// Whether the node's neighbours are sparse and lie in no plane. So they do on a small piece of
  /// its own too, but there the distances jump where the piece ends.
  bool is_clutter() {
    if (radius_ < scale_.clutter_radius || thickness() < 0.2) return false;
    fetch(std::max(scale_.widest, Index(found_.size())));
    return found_.size() > kPatch && nodes_before_jump(1.3, found_.size()) == found_.size();
  }

  /// Where, among the nearest `count`, distances first grow by a `factor` after enough nodes for a
  /// piece. `count` if they never do.
  size_t nodes_before_jump(double factor, size_t count) const {
    for (size_t j = kSmallestPiece; j < count; ++j) {
      if (found_[j].squared_distance > factor * factor * found_[j - 1].squared_distance) return j;
    }
    return count;
  }

  /// Widens the neighbourhood until it extends in M directions, as on scan lines at first it does
  /// not. Returns whether it came to.
  bool find_tangent() {
    for (size_t patch = std::max<size_t>(kPatch, scale_.narrowest);; patch *= 2) {
      if (patch > found_.size()) fetch(Index(patch));
      const size_t count = std::min(patch, found_.size());
      if (fit_patch(count) && (count <= kPatch || has_side_neighbor())) return true;
      if (patch > found_.size() || Index(patch) >= scale_.widest) break;
    }
    fit_patch(std::min(kPatch, found_.size()));
    return false;
  }

  /// Whether some node lies beside the line that the nearest ones follow. If none does, the patch
  /// spreads only because that line bends.
  bool has_side_neighbor() const {
    const Offset ahead = offsets_.row(kPatch - 2).normalized();
    return (offsets_.lazyProduct(ahead.transpose()).array().square() <
            0.25 * offsets_.rowwise().squaredNorm().array())
        .tail(offsets_.rows() - kPatch + 1)
        .any();
  }

  bool fit_patch(size_t count) {
    const double squared_radius = found_[count - 1].squared_distance;
    radius_ = std::sqrt(squared_radius);
    offsets_.resize(Index(count) - 1, nodes_.cols());
    weights_.resize(offsets_.rows());
    for (Index j = 0; j < offsets_.rows(); ++j) {
      const Neighbor& near = found_[j + 1];
      offsets_.row(j) = point(near.node) - point(node_);
      // Near nodes count most, so that a second sheet at the patch's rim does not turn the plane.
      const double rim = near.squared_distance / (squared_radius + 1e-300);
      weights_[j] = (1.05 - rim) / (rim + 0.1);
    }
    if (nodes_.cols() == M) {
      tangent_.setIdentity();
    } else {
      fit_tangent(offsets_, weights_, 2, tangent_);
      if (count <= 2 * kPatch) shun_other_sheets();
    }
    Eigen::Matrix<double, M, M> spread = Eigen::Matrix<double, M, M>::Zero();
    for (Index j = 0; j < offsets_.rows(); ++j) {
      const Place along = tangent_.lazyProduct(offsets_.row(j).transpose());
      for (int a = 0; a < M; ++a) spread.col(a) += along[a] * along;
    }
    // 1 for a round patch, 0 for a flat one.
    return (spread * (M / spread.trace())).determinant() > kRound;
  }

  /// About sin² of the angle at which a neighbour lies off the tangent plane. It is less for close
  /// neighbours, which any noise makes steep.
  double steepness(Index j) const {
    const double squared = found_[j + 1].squared_distance;
    return (squared - tangent_.lazyProduct(offsets_.row(j).transpose()).squaredNorm()) /
           (squared + 0.1 * radius_ * radius_ + 1e-300);
  }

  /// Neighbours on another sheet may have turned the plane, at an edge so far that none of them
  /// looks steep. Tries planes through the nearest nodes instead, and refits the one that most
  /// neighbours lie closely in.
  void shun_other_sheets() {
    double steepest = 0;
    for (Index j = 2 * M; j < offsets_.rows(); ++j) steepest = std::max(steepest, steepness(j));
    if (steepest < kSteep / 3) return;
    contested_ = true;
    const Tangent<M, D> plain = tangent_;
    const auto agreement = [&](double tolerance) {
      return Vector::NullaryExpr(offsets_.rows(), [&, tolerance](Index j) {
        return weights_[j] / (1 + steepness(j) / tolerance);
      });
    };
    Tangent<M, D> best = tangent_;
    double most = agreement(0.005).sum();
    for (Index trial = 0; trial < 8; ++trial) {
      for (int a = 0; a < M; ++a) tangent_.row(a) = offsets_.row(trial / 2 + a * (1 + trial % 2));
      orthonormalize(tangent_, 0, M);
      const double score = agreement(0.005).sum();
      if (score > most) std::tie(most, best) = std::tie(score, tangent_);
    }
    tangent_ = best;
    fit_tangent(offsets_, Vector(agreement(0.05).cwiseAbs2().cwiseQuotient(weights_)), 2, tangent_);
    // If no plane holds most neighbours, it was curvature, which the plain fit averages better.
    if (steepest < kSteep && agreement(0.02).sum() < 0.8 * weights_.sum()) tangent_ = plain;
  }

  const Matrix& nodes_;
  NeighborSource source_;
  PatchScale scale_;

  Node node_ = 0;
  std::vector<Neighbor> found_;
  Offsets offsets_;
  Vector weights_;
  Tangent<M, D> tangent_;
  Offset offset_;
  double radius_ = 0;
  bool contested_ = false;
};

}  // namespace heatfold
