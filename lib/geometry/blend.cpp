#include "geometry/blend.hpp"

namespace heatfold {
namespace {

constexpr size_t kKeptFits = 256;
/// More than one query can blend.
constexpr size_t kFitsInUse = 2 * kMaxDimension + 4;
/// How much more a step off a node's tangent plane counts than a step along it, squared. It keeps
/// a close second sheet out of the blend.
constexpr double kHeightPenalty = 50;

}  // namespace

Node anchor_of(const PointCloud& cloud, const Graph& graph, Node node) {
  if (!graph.neighbors(node).empty()) return node;
  std::vector<Neighbor> found;
  for (Index count = 4; count < 4 * cloud.size(); count *= 4) {
    cloud.index().nearest(cloud.nodes().row(node).data(), count, found);
    for (const Neighbor& near : found) {
      if (!graph.neighbors(near.node).empty()) return near.node;
    }
  }
  return node;
}

Blend::Blend(const PointCloud& cloud, const Graph& graph, const Monomials& monomials,
             bool interpolate, const MatrixView* node_values, Need need)
    : cloud_(cloud),

      graph_(graph),
      monomials_(monomials),
      interpolate_(interpolate),
      node_values_(node_values),
      need_(need) {
  fits_.reserve(kKeptFits);
}

const Blend::Fit& Blend::fit_of(Node node) {
  std::uint16_t& slot = slot_of_[node % slot_of_.size()];
  const bool soon_overwritten =
      fits_made_ + kFitsInUse > kKeptFits && (slot - fits_made_) % kKeptFits < kFitsInUse;
  if (slot < fits_.size() && fits_[slot].node == node && !soon_overwritten) return fits_[slot];

  slot = std::uint16_t(fits_made_++ % kKeptFits);
  if (slot == fits_.size()) fits_.emplace_back();
  Fit& fit = fits_[slot];
  fit.node = node;
  fit.patch.assign(1, anchor_of(cloud_, graph_, node));
  if (!fits_polynomials()) {
    if (need_ == Need::kRadius) {
      fit.choose_patch(cloud_.nodes(), graph_, fit.patch[0], monomials_);
      fit.measure_patch(cloud_.nodes());
    }
    if (node_values_ != nullptr) fit.values = node_values_->row(fit.patch[0]);
    return fit;
  }
  fit.fit(cloud_.nodes(), graph_, fit.patch[0], monomials_);
  if (interpolate_) fit.solver.row(0).setUnit(0);
  if (node_values_ != nullptr) fit.coefficients(*node_values_, fit.values);
  if (need_ == Need::kDerivatives) fit.embedding.noalias() = fit.solver.lazyProduct(fit.offsets);
  return fit;
}

const std::vector<Blend::Part>& Blend::at(const double* query, const NeighborTable& near,
                                          Index row) {
  const Matrix& nodes = cloud_.nodes();
  const Index count = neighbors(monomials_.variables()) - 1;
  const Index found = near.nodes.cols();
  // Weights vanish at the first node left out, so none jumps when the nearest nodes change.
  const double support =
      near.squared_distances(row, found - 1) * (found > count ? 1 + 1e-9 : 4) + 1e-200;
  const double softening = (interpolate_ ? 1e-12 : 0.1) * support;
  parts_.resize(std::min(count, found));
  double total = 0;
  for (Index j = 0; j < Index(parts_.size()); ++j) {
    Part& part = parts_[j];
    part.fit = &fit_of(near.nodes(row, j));
    offset_ = Eigen::Map<const RowVector>(query, nodes.cols()) - nodes.row(part.fit->patch[0]);
    if (fits_polynomials()) part.fit->locate(offset_.data(), part.place.data());
    const double squared = offset_.squaredNorm();
    double height = interpolate_ ? 0 : squared;
    for (Index a = 0; a < part.fit->tangent.rows() && !interpolate_; ++a) {
      height -= std::pow(part.fit->tangent.row(a).dot(offset_), 2);
    }
    const double taper = 1 - near.squared_distances(row, j) / support;
    part.distance = std::sqrt(squared);
    part.weight = taper * taper * support / (squared + kHeightPenalty * height + softening);
    total += part.weight;
  }
  for (Part& part : parts_) part.weight /= total;
  return parts_;
}

}  // namespace heatfold
