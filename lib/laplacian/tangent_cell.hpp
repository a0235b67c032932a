#pragma once

#include <algorithm>

#include "geometry/tangent.hpp"
#include "laplacian/voronoi_cell.hpp"
#include "laplacian/weights.hpp"

namespace heatfold {

inline double tune(const char* name, double value) { const char* s = std::getenv(name); return s ? std::atof(s) : value; }

/// Builds one node's Voronoi cell in its tangent plane, for dimension M in D coordinates.
template <int M, int D>
class TangentCell {
 public:
  /// `hole_ratio`: an empty ball this many times as wide as a node's neighbourhood is a hole.
  TangentCell(const Matrix& nodes, NeighborSource source, Index widest, double hole_ratio)
      : nodes_(nodes),
        source_(std::move(source)),
        widest_(widest),
        hole_ratio_(hole_ratio),
        tangent_(M, nodes.cols()),
        offset_(nodes.cols()) {}

  void build(Node node) {
    node_ = node;
    fetch(kFirstFetch);
    const bool spread = find_tangent();
    hole_radius_ = hole_ratio_ * radius_;
    cell_.reset(1.01 * hole_radius_);
    if (!spread) {
      // A wire among sheets, or a sheet among solids: only the nearest nodes are linked.
      for (size_t j = 1; j < std::min(found_.size(), kPatch); ++j) cut_by(found_[j]);
    } else {
      complete_cell();
    }
    cell_.measure(spread ? hole_radius_ : 0, measure_);
    collect_claims();
  }

  const std::vector<Claim>& claims() const { return claims_; }
  double mass() const { return mass_; }
  bool enclosed() const { return measure_.enclosed; }
  /// The distance of the farthest corner, over the radius of the neighbourhood.
  double extent() const { return std::sqrt(cell_.squared_radius()) / radius_; }

 private:
  using Cell = VoronoiCell<M>;
  using Offsets = Tangent<Eigen::Dynamic, D>;
  using Offset = Eigen::Matrix<double, 1, D>;
  static constexpr size_t kPatch = M == 3 ? 32 : 16;
  static constexpr Index kFirstFetch = M == 1 ? 16 : M == 2 ? 24 : 64;

  Eigen::Map<const Offset> point(Node node) const {
    return {nodes_.data() + node * offset_.size(), offset_.size()};
  }

  /// Returns whether there were more nodes to fetch.
  bool fetch(Index count) {
    source_(node_, count, found_);
    const bool full = Index(found_.size()) == count;
    return full;
  }

  /// Widens the neighbourhood until it extends in M directions, as on scan lines at first it does
  /// not. Returns whether it came to.
  bool find_tangent() {
    for (size_t patch = kPatch;; patch *= 2) {
      if (patch > found_.size()) fetch(Index(patch));
      if (fit_patch(std::min(patch, found_.size()))) return true;
      if (patch > found_.size() || Index(patch) >= widest_) break;
    }
    fit_patch(std::min(kPatch, found_.size()));
    return false;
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
      weights_[j] = (1.05 * squared_radius - near.squared_distance) /
                    (near.squared_distance + 0.1 * squared_radius + 1e-300);
    }
    if (nodes_.cols() == M) {
      tangent_.setIdentity();
    } else {
      fit_tangent(offsets_, weights_, 2, tangent_);
    }
    Eigen::Matrix<double, M, M> spread = Eigen::Matrix<double, M, M>::Zero();
    for (Index j = 0; j < offsets_.rows(); ++j) {
      const typename Cell::Point place = tangent_.lazyProduct(offsets_.row(j).transpose());
      spread += place * place.transpose();
    }
    // 1 for a round patch, 0 for a flat one.
    return (spread * (M / spread.trace())).determinant() > kRound;
  }

  /// Places a neighbour in the tangent plane, in the direction of its projection. At an angle θ
  /// off the plane its distance is the chord × (1 − sin²θ / 3) / cos θ. For small θ that is the
  /// arc; for steep θ it recedes, as the bisector in space does, so other sheets cut nothing.
  void cut_by(const Neighbor& near) {
    offset_ = point(near.node) - point(node_);
    const typename Cell::Point place = tangent_.lazyProduct(offset_.transpose());
    const double squared = place.squaredNorm();
    if (!(squared > 1e-6 * near.squared_distance)) return;
    cell_.cut(place * ((2 * near.squared_distance / squared + 1) / 3), near.node);
  }

  void complete_cell() {
    const auto reach = [&] { return 4 * std::min(cell_.squared_radius(), hole_radius_ * hole_radius_); };
    for (size_t next = 1;;) {
      for (; next < found_.size(); ++next) {
        if (found_[next].squared_distance > reach()) return;
        cut_by(found_[next]);
      }
      if (Index(next) >= 2 * widest_) return;
      const double done = found_.back().squared_distance;
      fetch(2 * Index(next));
      if (found_.size() <= next) return;
      // Nodes at the same distance may have changed places; a second cut by one changes nothing.
      while (next > 1 && found_[next - 1].squared_distance >= done) --next;
    }
  }

  void collect_claims() {
    claims_.clear();
    mass_ = measure_.volume;
    double clamped_mass = 0;
    const double unit = M == 1 ? 1 / radius_ : M == 2 ? 1 : radius_;
    for (auto rest = cell_.faces(); rest != 0; rest &= rest - 1) {
      const int face = std::countr_zero(rest);
      const double squared = cell_.site(face).squaredNorm();
      double weight = measure_.weights[face];
      if (!measure_.enclosed && is_wire(face)) {
        weight = std::max(weight, kWireWidth * unit * radius_ / std::sqrt(squared));
      }
      // An edge a millionth of the usual length ties its ends as well as a shorter one would.
      if (weight < 1e-7 * unit) continue;
      claims_.push_back({cell_.name(face), float(std::min(weight, 1e6 * unit))});
      clamped_mass += weight * squared / (2 * M);
    }
    if (!measure_.enclosed) mass_ = std::max(mass_, kLeast * clamped_mass);
  }

  /// An edge that no simplex covers still conducts, if it is short, direct and along the plane.
  bool is_wire(int face) {
    const double squared = cell_.site(face).squaredNorm();
    offset_ = point(cell_.name(face)) - point(node_);
    return squared < hole_radius_ * hole_radius_ && squared < 1.5 * offset_.squaredNorm() &&
           cell_.is_direct(face);
  }

  static constexpr double kWireWidth = M == 2 ? 0.03 : 0.003;
  const double kRound = tune("ROUND", 0.25);
  const double kLeast = tune("LEAST", 0.3);

  const Matrix& nodes_;
  NeighborSource source_;
  Index widest_;
  double hole_ratio_;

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
