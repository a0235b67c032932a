#include "laplacian/multilevel/lifted_vectors.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "geometry/local_fit/local_fit.hpp"
#include "heatfold/core/parallel.hpp"
#include "laplacian/multilevel/row_sum.hpp"

namespace heatfold {
namespace {

/// For each node. More take longer to store and to rotate than they save.
constexpr Index kMostCoefficients = 256;
/// Shares are found for so many rows of a patch at once, so the solvers end with as many zeros.
constexpr int kPatchLanes = 24;

/// Adds the rows that make a landmark's polynomial, given the monomials' values.
void add_polynomial(const LiftedVectors::Layout& layout, Node landmark,
                    std::span<const float> monomials, RowSum& sum) {
  if (layout.solvers.empty()) return sum.add(landmark * Node(monomials.size()), monomials);
  using Lanes = Eigen::Array<float, kPatchLanes, 1>;
  const std::span<const Node> patch = layout.patches.neighbors(landmark);
  const float* solver = &layout.solvers[layout.patches.offsets[landmark] * monomials.size()];
  for (size_t first = 0; first < patch.size(); first += kPatchLanes) {
    Lanes shares = monomials[0] * Lanes::Map(solver + first);
    for (size_t t = 1; t < monomials.size(); ++t)
      shares += monomials[t] * Lanes::Map(solver + t * patch.size() + first);
    sum.merge(patch.subspan(first, std::min<size_t>(kPatchLanes, patch.size() - first)),
              shares.data());
  }
}

/// Sets a layout's patches and solvers from those of each landmark.
void set_fits(LiftedVectors::Layout& layout, const std::vector<std::vector<Node>>& patches,
              const std::vector<FloatMatrix>& solvers) {
  Graph& joined = layout.patches;
  for (const std::vector<Node>& patch : patches) {
    joined.targets.insert(joined.targets.end(), patch.begin(), patch.end());
    joined.offsets.push_back(Node(joined.targets.size()));
  }
  layout.solvers.resize(joined.targets.size() * solvers[0].rows() + kPatchLanes);
  float* next = layout.solvers.data();
  for (const FloatMatrix& solver : solvers) next = std::copy_n(solver.data(), solver.size(), next);
}

}  // namespace

LiftedVectors::LiftedVectors(std::shared_ptr<const Layout> layout, FloatMatrix values)
    : layout_(std::move(layout)),
      monomials_(layout_->dimension, layout_->degree),
      centres_(layout_->cloud.nodes()(layout_->landmarks.nodes, Eigen::all)),
      values_(std::move(values)) {}

std::shared_ptr<const LiftedVectors> LiftedVectors::fit(const Laplacian& fine, Landmarks landmarks,
                                                        const Laplacian& coarse,
                                                        FloatMatrix values) {
  const int m = fine.dimension();
  const int degree = m == 3 ? 2 : 3;
  const Matrix& nodes = coarse.cloud().nodes();
  Layout layout{fine.cloud(),
                std::move(landmarks),
                coarse.graph(),
                m,
                degree,
                Matrix(nodes.rows(), m * nodes.cols()),
                Vector(nodes.rows())};
  const Monomials monomials(m, degree);
  const Index terms = monomials.size();
  const bool solved =
      nodes.rows() * terms * values.cols() < kMostCoefficients * fine.cloud().size();
  FloatMatrix polynomials(solved ? nodes.rows() * terms : 0, values.cols());
  std::vector<std::vector<Node>> patches(nodes.rows());
  std::vector<FloatMatrix> solvers(nodes.rows());
  parallel_for(nodes.rows(), 128, [&](Index begin, Index end) {
    LocalFit fit;
    FloatMatrix solver;
    FloatMatrix patch;
    for (Index i = begin; i < end; ++i) {
      fit.fit(nodes, layout.graph, Node(i), monomials);
      solver = fit.solver.cast<float>();
      if (solved) {
        patch = values(fit.patch, Eigen::all);
        polynomials.middleRows(i * terms, terms).noalias() = solver * patch;
      } else {
        patches[i] = fit.patch;
        solvers[i] = solver;
      }
      layout.charts.row(i) = fit.chart.reshaped<Eigen::RowMajor>();
      const auto adjacent = Index(layout.graph.neighbors(i).size());
      const Index ring = std::min(adjacent, fit.offsets.rows() - 1);
      layout.supports[i] = 0.8 * fit.offsets.middleRows(1, ring).squaredNorm() / double(ring);
    }
  });
  if (!solved) set_fits(layout, patches, solvers);
  return std::make_shared<LiftedVectors>(std::make_shared<Layout>(std::move(layout)),
                                         std::move(solved ? polynomials : values));
}

template <int D>
void LiftedVectors::lift(std::span<const Node> nodes, FloatMatrix& result) const {
  using Point = Eigen::Matrix<double, 1, D>;
  const Layout& layout = *layout_;
  const Matrix& points = layout.cloud.nodes();
  const Index d = points.cols();
  // A first pass, in which the loads do not wait for each other, hides the cache's misses.
  Matrix gathered(nodes.size(), d);
  std::vector<Node> owners(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    Eigen::Map<Point>(&gathered(i, 0), d) = Eigen::Map<const Point>(&points(nodes[i], 0), d);
    owners[i] = layout.landmarks.owner[nodes[i]];
  }
  std::vector<std::pair<Node, float>> parts;
  std::vector<float> monomials(monomials_.size());
  thread_local RowSum kept;
  RowSum sum = std::exchange(kept, {});
  sum.reserve(layout.patches.size());
  Point offset(d);
  for (Index i = 0; i < result.rows(); ++i) {
    const Node owner = owners[i];
    if (owner == kStray) {
      result.row(i).setZero();
      continue;
    }
    const auto from = [&](Node landmark) {
      return Eigen::Map<const Point>(&gathered(i, 0), d) -
             Eigen::Map<const Point>(&centres_(landmark, 0), d);
    };
    const std::span<const Node> adjacent = layout.graph.neighbors(owner);
    parts.resize(std::max(parts.size(), adjacent.size() + 1));
    size_t count = 0;
    float total = 0;
    const auto weigh = [&](Node landmark, float least) {
      const float taper =
          std::max(least, 1 - float(from(landmark).squaredNorm() / layout.supports[landmark]));
      parts[count] = {landmark, taper * taper};
      count += size_t(taper > 0);
      total += taper * taper;
    };
    weigh(owner, 0.1F);
    for (const Node landmark : adjacent) weigh(landmark, 0);

    for (size_t j = 0; j < count; ++j) {
      const auto [landmark, weight] = parts[j];
      offset = from(landmark);
      std::array<float, 3> place{};
      for (int a = 0; a < layout.dimension; ++a) {
        place[a] = float(offset.dot(Eigen::Map<const Point>(&layout.charts(landmark, a * d), d)));
      }
      monomials_.evaluate(place.data(), monomials.data(), weight / total);
      add_polynomial(layout, landmark, monomials, sum);
    }
    sum.finish(values_, &result(i, 0));
  }
  kept = std::move(sum);
}

void LiftedVectors::rows(std::span<const Node> nodes, FloatMatrix& result) const {
  result.resize(Index(nodes.size()), columns());
  centres_.cols() == 3 ? lift<3>(nodes, result) : lift<Eigen::Dynamic>(nodes, result);
}

std::shared_ptr<const NodeVectors> LiftedVectors::times(const MatrixView& matrix) const {
  return std::make_shared<LiftedVectors>(layout_, tall_product(values_, matrix));
}

std::shared_ptr<const NodeVectors> LiftedVectors::select(const std::vector<Index>& columns) const {
  return std::make_shared<LiftedVectors>(layout_, tall_columns(values_, columns));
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
  archive.put(layout_->solvers.empty() ? "polynomials" : "values", values_);
  if (!layout_->solvers.empty()) {
    archive.put("patches", layout_->patches.save());
    archive.put("solvers", layout_->solvers);
  }
  return archive;
}

std::shared_ptr<const LiftedVectors> LiftedVectors::load(const Archive& archive,
                                                         const PointCloud& cloud) {
  Layout layout{
      cloud,
      {archive.get<std::vector<Node>>("landmarks"), archive.get<std::vector<Node>>("owners")},
      Graph::load(archive.child("graph")),
      int(archive.get<Index>("dimension")),
      int(archive.get<Index>("degree")),
      archive.get<Matrix>("charts"),
      archive.get<Vector>("supports")};
  const Index count = layout.graph.size();
  const auto all_within = [](const std::vector<Node>& nodes, Index size, Index low, Index end) {
    return Index(nodes.size()) == size && std::all_of(nodes.begin(), nodes.end(), [&](Node node) {
             return node >= low && node < end;
           });
  };
  Archive::require(all_within(layout.landmarks.nodes, count, 0, cloud.size()) &&
                       all_within(layout.landmarks.owner, cloud.size(), kStray, count),
                   "landmarks");
  Archive::require(layout.dimension >= 1 && layout.dimension <= 3 && layout.degree >= 1 &&
                       layout.degree <= 3 && layout.supports.size() == count &&
                       layout.charts.rows() == count &&
                       layout.charts.cols() == layout.dimension * cloud.nodes().cols(),
                   "the landmarks' charts");
  const Index terms = Monomials(layout.dimension, layout.degree).size();
  const bool solved = archive.has("polynomials");
  const auto& values = archive.get<FloatMatrix>(solved ? "polynomials" : "values");
  if (!solved) {
    layout.patches = Graph::load(archive.child("patches"));
    layout.solvers = archive.get<std::vector<float>>("solvers");
    Archive::require(
        layout.patches.size() == count &&
            std::ssize(layout.solvers) == std::ssize(layout.patches.targets) * terms + kPatchLanes,
        "the landmarks' fits");
  }
  Archive::require(values.rows() == count * (solved ? terms : 1), "the landmarks' polynomials");
  return std::make_shared<LiftedVectors>(std::make_shared<Layout>(std::move(layout)), values);
}

}  // namespace heatfold
