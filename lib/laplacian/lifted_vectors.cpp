#include "laplacian/lifted_vectors.hpp"

#include <algorithm>
#include <array>

#include "geometry/local_fit.hpp"
#include "heatfold/core/parallel.hpp"

namespace heatfold {
namespace {

/// out[0, W) = Σ_j Σ_t shares(j, t) × polynomial j's row t, with the sums held in registers.
template <int W>
void blend_columns(std::span<const float* const> polynomials, const float* shares, Index terms,
                   Index stride, Index first, float* out) {
  using Lanes = Eigen::Array<float, W, 1>;
  Lanes sum = Lanes::Zero();
  for (const float* polynomial : polynomials) {
    for (Index t = 0; t < terms; ++t) {
      sum += *shares++ * Eigen::Map<const Lanes>(polynomial + t * stride + first);
    }
  }
  Eigen::Map<Lanes>(out + first) = sum;
}

/// The last block overlaps the one before it, so that no columns are left to do one by one.
template <int W>
void blend_row(std::span<const float* const> polynomials, const float* shares, Index terms,
               Index columns, float* out) {
  for (Index first = 0; first < columns; first += W) {
    blend_columns<W>(polynomials, shares, terms, columns, std::min(first, columns - W), out);
  }
}

}  // namespace

LiftedVectors::LiftedVectors(std::shared_ptr<const Layout> layout, FloatMatrix polynomials)
    : layout_(std::move(layout)),
      monomials_(layout_->dimension, layout_->degree),
      polynomials_(std::move(polynomials)) {}

std::shared_ptr<const LiftedVectors> LiftedVectors::fit(const Laplacian& fine, Landmarks landmarks,
                                                        const Laplacian& coarse,
                                                        const FloatMatrix& values) {
  const int m = fine.dimension();
  const Matrix& nodes = coarse.cloud().nodes();
  Layout layout{fine.cloud(), std::move(landmarks), coarse.graph(), m, m == 3 ? 2 : 3,
                Matrix(nodes.rows(), m * nodes.cols()), Vector(nodes.rows())};
  const Monomials monomials(m, layout.degree);
  const Index terms = monomials.size();
  FloatMatrix polynomials(nodes.rows() * terms, values.cols());
  parallel_for(nodes.rows(), 128, [&](Index begin, Index end) {
    LocalFit fit;
    FloatMatrix solver;
    FloatMatrix patch;
    for (Index i = begin; i < end; ++i) {
      fit.fit(nodes, layout.graph, Node(i), monomials);
      solver = fit.solver.cast<float>();
      patch = values(fit.patch, Eigen::all);
      polynomials.middleRows(i * terms, terms).noalias() = solver * patch;
      layout.charts.row(i) = fit.chart.reshaped<Eigen::RowMajor>();
      const auto adjacent = Index(layout.graph.neighbors(i).size());
      const Index ring = std::min(adjacent, fit.offsets.rows() - 1);
      layout.supports[i] = 0.8 * fit.offsets.middleRows(1, ring).squaredNorm() / double(ring);
    }
  });
  return std::make_shared<LiftedVectors>(std::make_shared<Layout>(std::move(layout)),
                                         std::move(polynomials));
}

void LiftedVectors::rows(std::span<const Node> nodes, FloatMatrix& result) const {
  const Layout& layout = *layout_;
  const Matrix& points = layout.cloud.nodes();
  const Index d = points.cols();
  const Index terms = monomials_.size();
  const auto blend = columns() >= 64   ? blend_row<64>
                     : columns() >= 16 ? blend_row<16>
                                       : blend_row<1>;
  result.resize(Index(nodes.size()), columns());
  std::vector<const float*> polynomials;
  std::vector<float> shares;
  for (Index i = 0; i < result.rows(); ++i) {
    const Node owner = layout.landmarks.owner[nodes[i]];
    if (owner == kStray) {
      result.row(i).setZero();
      continue;
    }
    const std::span<const Node> adjacent = layout.graph.neighbors(owner);
    shares.resize(std::max(shares.size(), (adjacent.size() + 1) * terms));
    polynomials.clear();
    const double* x = points.row(nodes[i]).data();
    float total = 0;
    const auto add = [&](Node landmark, double least_weight) {
      const double* centre = points.row(layout.landmarks.nodes[landmark]).data();
      double squared = 0;
      for (Index c = 0; c < d; ++c) squared += (x[c] - centre[c]) * (x[c] - centre[c]);
      const double taper = std::max(least_weight, 1 - squared / layout.supports[landmark]);
      if (taper <= 0) return;
      std::array<float, 3> place{};
      const double* chart = layout.charts.row(landmark).data();
      for (int a = 0; a < layout.dimension; ++a) {
        double sum = 0;
        for (Index c = 0; c < d; ++c) sum += chart[a * d + c] * (x[c] - centre[c]);
        place[a] = float(sum);
      }
      const auto weight = float(taper * taper);
      monomials_.evaluate(place.data(), &shares[polynomials.size() * terms], weight);
      polynomials.push_back(polynomials_.row(landmark * terms).data());
      total += weight;
    };
    add(owner, 0.1);
    for (const Node landmark : adjacent) add(landmark, 0);
    blend(polynomials, shares.data(), terms, columns(), result.row(i).data());
    result.row(i) *= 1 / total;
  }
}

std::shared_ptr<const NodeVectors> LiftedVectors::times(const MatrixView& matrix) const {
  return std::make_shared<LiftedVectors>(layout_, tall_product(polynomials_, matrix));
}

std::shared_ptr<const NodeVectors> LiftedVectors::select(const std::vector<Index>& columns) const {
  return std::make_shared<LiftedVectors>(layout_, polynomials_(Eigen::all, columns));
}

Archive LiftedVectors::save() const {
  Archive archive;
  archive.put("landmarks", layout_->landmarks.nodes);
  archive.put("owners", layout_->landmarks.owner);
  archive.put("graph", layout_->graph.save());
  archive.put("dimension", Index(layout_->dimension));
  archive.put("degree", Index(layout_->degree));
  archive.put("charts", layout_->charts);
  archive.put("supports", layout_->supports);
  archive.put("polynomials", polynomials_);
  return archive;
}

std::shared_ptr<const LiftedVectors> LiftedVectors::load(const Archive& archive,
                                                         const PointCloud& cloud) {
  Layout layout{cloud,
                {archive.get<std::vector<Node>>("landmarks"), archive.get<std::vector<Node>>("owners")},
                Graph::load(archive.child("graph")),
                int(archive.get<Index>("dimension")),
                int(archive.get<Index>("degree")),
                archive.get<Matrix>("charts"),
                archive.get<Vector>("supports")};
  const auto& polynomials = archive.get<FloatMatrix>("polynomials");
  const Index count = layout.graph.size();
  const auto all_within = [](const std::vector<Node>& nodes, Index size, Index low, Index end) {
    return Index(nodes.size()) == size &&
           std::all_of(nodes.begin(), nodes.end(), [&](Node node) { return node >= low && node < end; });
  };
  Archive::require(all_within(layout.landmarks.nodes, count, 0, cloud.size()) &&
                       all_within(layout.landmarks.owner, cloud.size(), kStray, count),
                   "landmarks");
  Archive::require(layout.dimension >= 1 && layout.dimension <= 3 && layout.degree >= 1 &&
                       layout.degree <= 3 && layout.supports.size() == count &&
                       layout.charts.rows() == count &&
                       layout.charts.cols() == layout.dimension * cloud.nodes().cols() &&
                       polynomials.rows() == count * Monomials(layout.dimension, layout.degree).size(),
                   "the landmarks' polynomials");
  return std::make_shared<LiftedVectors>(std::make_shared<Layout>(std::move(layout)), polynomials);
}

}  // namespace heatfold
