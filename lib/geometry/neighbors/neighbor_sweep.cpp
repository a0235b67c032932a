#include "geometry/neighbors/neighbor_sweep.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "geometry/neighbors/nearest_first.hpp"

namespace heatfold {
namespace {

constexpr Index kShortestRun = 4;
constexpr Index kLongestRun = 96;
constexpr int kPoolLanes = 32;
/// More than single precision can get a distance wrong by, in units of the pool's radius.
constexpr double kPoolRounding = 1e-4;

}  // namespace

void NeighborSweep::nearest(Index row, Index count, std::vector<Neighbor>& found) {
  if (found.size() > 1 && count > 0) {
    if (row >= run_end_) {
      start_run(row, std::sqrt(found.back().squared_distance), Index(found.size()));
    }
    if (!pool_.empty() && scan_pool(row, count, guessed_bound(found, count), found)) return;
  }
  index_.nearest(queries_.row(row).data(), count, found);
}

/// The query before found `count` neighbours within `reach`.
void NeighborSweep::start_run(Index row, double reach, Index count) {
  const Index last = std::min(row + kLongestRun, queries_.rows());
  run_end_ = row + 1;
  while (run_end_ < last &&
         (queries_.row(run_end_) - queries_.row(row)).squaredNorm() < 4 * reach * reach) {
    ++run_end_;
  }
  if (run_end_ - row < kShortestRun) return;
  const auto run = queries_.middleRows(row, run_end_ - row);
  centre_.setZero(run.cols());
  for (const auto& query : run.rowwise()) centre_ += query / double(run.rows());
  // The more neighbours, the less their reach varies from query to query.
  radius_ = std::sqrt((run.rowwise() - centre_).rowwise().squaredNorm().maxCoeff()) +
            reach * (1 + std::min(0.3, 8 / double(count)));
  // With each further coordinate, a search of the tree looks at about twice as many points.
  const Index most = (4 * count << std::clamp<Index>(run.cols(), 3, 7)) + 128;
  if (!std::isnormal(radius_ * radius_) || !index_.within(centre_.data(), radius_, most, pool_)) {
    return pool_.clear();
  }
  const auto size = Index(pool_.size());
  const Index padded = (size + kPoolLanes - 1) / kPoolLanes * kPoolLanes;
  places_.resize(centre_.size(), padded);
  places_.rightCols(padded - size).setConstant(4);  // Outside the pool.
  for (Index j = 0; j < size; ++j) {
    places_.col(j) = ((index_.points().row(pool_[j].node) - centre_) * (1 / radius_)).cast<float>();
  }
  squared_distances_.resize(padded);
  chosen_.resize(padded);
}

/// Returns false if the pool may lack some of the neighbours.
bool NeighborSweep::scan_pool(Index row, Index count, double guess, std::vector<Neighbor>& found) {
  using Lanes = Eigen::Array<float, 1, kPoolLanes>;
  const auto query = queries_.row(row);
  const double unit = 1 / radius_;
  const double covered = 1 - (query - centre_).norm() * unit;
  if (!(covered > 0) || count > Index(pool_.size())) return false;
  for (Index first = 0; first < places_.cols(); first += kPoolLanes) {
    Lanes sum = Lanes::Zero();
    for (Index a = 0; a < places_.rows(); ++a) {
      const auto place = float((query[a] - centre_[a]) * unit);
      sum += (places_.row(a).segment<kPoolLanes>(first).array() - place).square();
    }
    squared_distances_.segment<kPoolLanes>(first) = sum;
  }

  // Counting is far quicker than sorting, so first find a bound that few more than enough meet.
  const auto widest = float(covered * covered);
  float bound = std::min(widest, float(guess * unit * unit));
  for (int attempt = 0; attempt < 4; ++attempt) {
    int within = 0;
    for (const float squared : squared_distances_) within += int(squared < bound);
    if (within < count && bound == widest) return false;
    if (within >= count && (2 * within <= 3 * count + 8 || attempt > 0)) break;
    bound = std::min(widest, bound * (1.25F * float(count) + 2) / float(within + 1));
  }
  size_t size = 0;
  for (Index first = 0; first < places_.cols(); first += kPoolLanes) {
    std::uint32_t near = 0;
#pragma omp simd reduction(| : near)
    for (int j = 0; j < kPoolLanes; ++j)
      near |= std::uint32_t(squared_distances_.data()[first + j] < bound) << j;
    for (; near != 0; near &= near - 1)
      chosen_[size++] = pool_[first + std::countr_zero(near)].node;
  }
  if (Index(size) < count) return false;
  index_.measure(query.data(), std::span(chosen_).first(size), found);
  keep_nearest(found, count);
  return std::sqrt(found.back().squared_distance) * unit + kPoolRounding < std::sqrt(bound);
}

}  // namespace heatfold
