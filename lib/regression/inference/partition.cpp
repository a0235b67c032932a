#include "regression/inference/partition.hpp"

#include <algorithm>
#include <numeric>

#include "core/parallel_sort.hpp"

namespace heatfold {
namespace {

constexpr Index kBlendedSites = 6;
/// A site counts while its squared distance is within this factor of the nearest one's.
constexpr double kOverlap = 1.5;

/// The patches of each query, in kBlendedSites slots, of which the unused have no weight.
struct Cover {
  std::vector<Node> patches;
  Vector weights;
  Matrix gradients;
};

/// Weights (T − d²)³, where T is the lesser of kOverlap d₀² and the d² of the first site left out.
Cover cover_of(const Partition& partition, const Matrix& places, const NeighborTable& near,
               bool gradient) {
  const Index slots = places.rows() * kBlendedSites;
  const Matrix& sites = partition.sites().places();
  Cover cover{std::vector<Node>(slots), Vector::Zero(slots),
              Matrix::Zero(slots, gradient ? places.cols() : 0)};
  const Index count = std::min(near.nodes.cols(), kBlendedSites);
  parallel_for(places.rows(), 2048, [&](Index begin, Index end) {
    RowVector total_gradient;
    for (Index i = begin; i < end; ++i) {
      const auto squares = near.squared_distances.row(i);
      const bool crowded = squares.size() > count && squares[count] < kOverlap * squares[0];
      const Index bound = crowded ? count : 0;
      const double stretch = crowded ? 1 + 1e-9 : kOverlap;
      const double limit = stretch * squares[bound] + 1e-300;
      const double span = limit - squares[0];
      const auto offset = [&](Index j) { return places.row(i) - sites.row(near.nodes(i, j)); };
      const Index first = i * kBlendedSites;
      Index used = first;
      for (Index j = 0; j < count && squares[j] < limit; ++j) {
        const Node patch = partition.patch_of_site()[near.nodes(i, j)];
        const Index slot = std::find(&cover.patches[first], cover.patches.data() + used, patch) -
                           cover.patches.data();
        if (slot == used) cover.patches[used++] = patch;
        const double room = (limit - squares[j]) / span;
        cover.weights[slot] += room * room * room;
        if (!gradient || squares.size() == 1 || squares[1] >= limit) continue;
        cover.gradients.row(slot) += 6 * room * room / span * (stretch * offset(bound) - offset(j));
      }
      auto weights = cover.weights.segment(first, used - first);
      auto gradients = cover.gradients.middleRows(first, used - first);
      const double total = weights.sum();
      weights /= total;
      if (!gradient) continue;
      total_gradient = gradients.colwise().sum();
      gradients = (gradients - weights.lazyProduct(total_gradient)) / total;
    }
  });
  if (gradient) cover.gradients = partition.sites().metric().pull_back(cover.gradients);
  return cover;
}

/// A mesh's hat functions. Their gradients jump, so the patches' own gradients are only averaged.
Cover cover_by_corners(const Partition& partition, const Queries& queries, bool gradient) {
  const Index slots = queries.size() * kBlendedSites;
  Cover cover{std::vector<Node>(slots), Vector::Zero(slots),
              Matrix::Zero(slots, gradient ? queries.points.cols() : 0)};
  for (Index i = 0; i < queries.size(); ++i) {
    for (Index k = 0; k < queries.corners.cols(); ++k) {
      cover.patches[i * kBlendedSites + k] = partition.patch_of_site()[queries.corners(i, k)];
      cover.weights[i * kBlendedSites + k] = queries.corner_weights(i, k);
    }
  }
  return cover;
}

}  // namespace

Fade::Fade(const Matrix& offsets, double reach)
    : kept(Vector::Ones(offsets.rows())), gradients(Matrix::Zero(offsets.rows(), offsets.cols())) {
  for (Index i = 0; i < offsets.rows(); ++i) {
    const double distance = offsets.row(i).norm();
    if (distance <= reach) continue;
    const double beyond = std::min(distance / reach - 1, 1.0);
    kept[i] = 1 - beyond * beyond * (3 - 2 * beyond);
    gradients.row(i) = -6 * beyond * (1 - beyond) / (reach * distance) * offsets.row(i);
  }
}

Fade::Fade(const PointSet& points, const Matrix& places, const NeighborTable& near, double reach)
    : Fade(places - points.places()(near.nodes.col(0), Eigen::all), reach) {
  gradients = points.metric().pull_back(gradients);
}

Partition::Partition(const MatrixView& sites, Metric metric, std::vector<Node> patch_of_site)
    : sites_(sites, std::move(metric)), patch_of_site_(std::move(patch_of_site)) {}

Answer Partition::evaluate(const Queries& queries, bool gradient, const Local& local,
                           double reach) const {
  const Matrix places = sites_.place(queries.points);
  const NeighborTable near = sites_.nearest(places, kBlendedSites + 1);
  const bool meshed = std::isfinite(reach) && queries.corners.size() != 0;
  const Cover cover =
      meshed ? cover_by_corners(*this, queries, gradient) : cover_of(*this, places, near, gradient);

  std::vector<std::pair<Node, Index>> uses;
  for (Index slot = 0; slot < cover.weights.size(); ++slot) {
    if (cover.weights[slot] > 0) uses.emplace_back(cover.patches[slot], slot);
  }
  parallel_sort(std::span(uses));
  std::vector<Index> starts;
  for (Index i = 0; i < std::ssize(uses); ++i) {
    if (i == 0 || uses[i].first != uses[i - 1].first) starts.push_back(i);
  }
  const Index patches = std::ssize(starts);
  starts.push_back(std::ssize(uses));

  // The sums are taken in the patches' order, so that they do not depend on the threads.
  Answer sum;
  parallel_for_ordered(
      patches, std::clamp<Index>(patches / 64, 1, 64), [&](Index begin, Index end) {
        std::vector<Answer> parts;
        std::vector<Index> rows;
        for (Index p = begin; p < end; ++p) {
          rows.clear();
          for (Index i = starts[p]; i < starts[p + 1]; ++i) {
            rows.push_back(uses[i].second / kBlendedSites);
          }
          parts.push_back(local(uses[starts[p]].first, queries.select(rows)));
        }
        return [&, begin, end, parts = std::move(parts)] {
          if (begin == 0) sum = Answer::zero(queries.size(), parts[0]);
          for (Index p = begin; p < end; ++p) {
            for (Index i = starts[p]; i < starts[p + 1]; ++i) {
              const Index slot = uses[i].second;
              sum.add(slot / kBlendedSites, parts[p - begin], i - starts[p], cover.weights[slot],
                      cover.gradients.data() + slot * cover.gradients.cols());
            }
          }
        };
      });
  if (meshed || sum.presence.size() == 0) return sum;
  const Fade fade(sites_, places, near, reach);
  if (gradient) {
    sum.presence_gradients = fade.kept.asDiagonal() * sum.presence_gradients +
                             sum.presence.col(0).asDiagonal() * fade.gradients;
  }
  sum.presence.array() *= fade.kept.array();
  return sum;
}

}  // namespace heatfold
