#pragma once

#include <algorithm>
#include <optional>

#include "geometry/tangent.hpp"
#include "laplacian/voronoi_cell.hpp"
#include "laplacian/weights.hpp"

namespace heatfold {

struct CellScale {
  /// The fewest and the most nodes in a neighbourhood.
  Index narrowest;
  Index widest;
  /// An empty ball this many times as wide as a node's neighbourhood is a hole.
  double hole_ratio;
  /// A neighbourhood wider than this may be clutter.
  double clutter_radius = HUGE_VAL;
};

/// Builds one node's Voronoi cell in its tangent plane, for dimension M in D coordinates.
template <int M, int D>
class TangentCell {
 public:
  TangentCell(const Matrix& nodes, NeighborSource source, const CellScale& scale)
      : nodes_(nodes),
        source_(std::move(source)),
        scale_(scale),
        tangent_(M, nodes.cols()),
        offset_(nodes.cols()) {}

  void build(Node node) {
    node_ = node;
    fetch(std::max(kFirstFetch, scale_.narrowest));
    claims_.clear();
    mass_ = 0;
    measure_.enclosed = false;
    // The patch of a small piece must not reach for the rest of the cloud.
    const size_t patch = std::min(kPatch, found_.size());
    const size_t own = M == 1 ? patch : nodes_before_jump(2, patch);
    if (own == patch && is_aloof()) return;
    const bool spread = (own < patch && fit_patch(own)) || find_tangent();
    if (is_clutter()) return;
    hole_radius_ = scale_.hole_ratio * radius_;
    cell_.reset(1.01 * hole_radius_);
    if (!spread) {
      // A wire among sheets, or a sheet among solids: only the nearest nodes are linked.
      for (size_t j = 1; j < std::min(found_.size(), kPatch); ++j) cut_by(found_[j]);
    } else {
      complete_cell();
    }
    cell_.measure(spread ? hole_radius_ : 0, measure_);
    collect_claims();
    // Along a wire, all the mass moves in one direction instead of M.
    if (!spread) mass_ *= M;
  }

  /// The thickness of a node's neighbourhood, if that is wider than `radius`.
  std::optional<double> thickness_beyond(Node node, double radius) {
    node_ = node;
    fetch(std::max<Index>(kPatch, scale_.narrowest));
    if (found_.back().squared_distance < radius * radius || is_aloof()) return {};
    fit_patch(found_.size());
    return thickness();
  }

  const std::vector<Claim>& claims() const { return claims_; }
  double mass() const { return mass_; }
  bool enclosed() const { return measure_.enclosed; }
  Closure closure() {
    if (!enclosed()) return Closure::kOpen;
    // Past a curve's end may lie another curve, or its own next turn.
    const auto adjacent = [&](const Claim& claim) { return is_adjacent(claim.target); };
    return M == 1 && std::ranges::all_of(claims_, adjacent) ? Closure::kInLine : Closure::kEnclosed;
  }
  double radius() const { return radius_; }
  /// The distance of the farthest corner, over the radius of the neighbourhood.
  double extent() const { return std::sqrt(cell_.squared_radius()) / radius_; }

  /// The nodes in that neighbourhood.
  Index neighbors() const { return offsets_.rows() + 1; }

 private:
  using Cell = VoronoiCell<M>;
  using Offsets = Tangent<Eigen::Dynamic, D>;
  using Offset = Eigen::Matrix<double, 1, D>;
  static constexpr size_t kPatch = M == 3 ? 32 : 16;
  static constexpr Index kFirstFetch = M == 1 ? 16 : M == 2 ? 24 : 64;

  Eigen::Map<const Offset> point(Node node) const {
    return {nodes_.data() + node * offset_.size(), offset_.size()};
  }

  void fetch(Index count) { source_(node_, count, found_); }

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
    fetch(std::max<Index>(4 * kPatch, Index(found_.size())));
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
      const typename Cell::Point place = tangent_.lazyProduct(offsets_.row(j).transpose());
      spread += place * place.transpose();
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

  /// Places a neighbour in the tangent plane, in the direction of its projection. At an angle θ
  /// off the plane its distance is the chord × (1 − sin²θ / 3) / cos θ. For small θ that is the
  /// arc; for steep θ it recedes, as the bisector in space does, and a node high above the plane is
  /// on another sheet.
  void cut_by(const Neighbor& near) {
    offset_ = point(near.node) - point(node_);
    const typename Cell::Point place = tangent_.lazyProduct(offset_.transpose());
    const double squared = place.squaredNorm();
    double squared_height = near.squared_distance - squared;
    const double squared_radius = radius_ * radius_;
    // Noise makes a close neighbour far steeper than any bend within the patch could.
    if (squared_height < kLow * squared_radius) {
      squared_height = std::min(squared_height, squared * squared / squared_radius);
    }
    if (!(squared > 1e-6 * squared_height) || squared_height > kHigh * squared_radius) return;
    cell_.cut(place * (1 + 2 * squared_height / (3 * squared)), near.node);
  }

  void complete_cell() {
    const auto reach = [&] {
      return 4 * std::min(cell_.squared_radius(), hole_radius_ * hole_radius_);
    };
    for (size_t next = 1;;) {
      for (; next < found_.size(); ++next) {
        if (found_[next].squared_distance > reach()) return;
        cut_by(found_[next]);
      }
      if (Index(next) >= (M == 3 ? 1 : 2) * scale_.widest) return;
      const double done = found_.back().squared_distance;
      fetch(2 * Index(next));
      if (found_.size() <= next) return;
      // Nodes at the same distance may have changed places; a second cut by one changes nothing.
      while (next > 1 && found_[next - 1].squared_distance >= done) --next;
    }
  }

  /// The cell is a pyramid on each face. Dropping the negative faces of obtuse outer simplices
  /// grows it just where random points stop short of the manifold's edge, and leaves a grid's edge
  /// alone.
  void collect_claims() {
    const double unit = M == 1 ? 1 / radius_ : M == 2 ? 1 : radius_;
    for (auto rest = cell_.faces(); rest != 0; rest &= rest - 1) {
      const int face = std::countr_zero(rest);
      const double squared = cell_.site(face).squaredNorm();
      double weight = measure_.weights[face];
      if (weight <= 0 && !measure_.enclosed && is_wire(face)) {
        weight = kWireWidth * unit * radius_ / std::sqrt(squared);
      }
      // An edge a millionth of the usual length ties its ends as well as a shorter one would.
      if (weight < 1e-7 * unit) continue;
      claims_.push_back({cell_.name(face), float(std::min(weight, 1e6 * unit))});
      mass_ += weight * squared / (2 * M);
    }
  }

  /// Whether a node lies well within the patch, and in its plane but for noise.
  bool is_adjacent(Node other) {
    offset_ = point(other) - point(node_);
    const double squared = offset_.squaredNorm() / (radius_ * radius_);
    const double along =
        tangent_.lazyProduct(offset_.transpose()).squaredNorm() / (radius_ * radius_);
    return squared < 0.5 && squared - along < kLow;
  }

  /// An edge that no simplex covers still conducts, if it is short, direct and along the plane.
  bool is_wire(int face) {
    const double squared = cell_.site(face).squaredNorm();
    offset_ = point(cell_.name(face)) - point(node_);
    return squared < hole_radius_ * hole_radius_ && squared < 1.5 * offset_.squaredNorm() &&
           cell_.is_direct(face);
  }

  static constexpr double kWireWidth = M == 2 ? 0.03 : 0.003;
  static constexpr double kSteep = 0.3;
  /// Squared heights, over the patch's squared radius: the most that noise may cause, and the least
  /// that marks another sheet.
  static constexpr double kLow = 0.03;
  static constexpr double kHigh = 0.3;
  static constexpr double kRound = 0.25;

  const Matrix& nodes_;
  NeighborSource source_;
  CellScale scale_;

  Node node_ = 0;
  std::vector<Neighbor> found_;
  Offsets offsets_;
  Vector weights_;
  Tangent<M, D> tangent_;
  Offset offset_;
  double radius_ = 0;
  double hole_radius_ = 0;
  Cell cell_;
  typename Cell::Measure measure_;
  std::vector<Claim> claims_;
  double mass_ = 0;
};

}  // namespace heatfold
