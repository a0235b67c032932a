#include "regression/selection/vecchia.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "geometry/sampling.hpp"
#include "heatfold/core/dense.hpp"
#include "heatfold/core/error.hpp"
#include "heatfold/core/parallel.hpp"

namespace heatfold {
namespace {

ScoredBlock block_of(const Observations& observations, const std::vector<Node>& labels,
                     Index scored) {
  return {Matrix(observations.points(labels, Eigen::all)), observations.values(labels, Eigen::all),
          (double(observations.size()) * observations.shares(labels)).cwiseInverse(), scored,
          observations.dipoles.select(labels)};
}

/// Blocks for about `terms` of the labels whose ranks are from `first` to twice that. The
/// `whole` likelihood conditions on all predecessors. A sample of its terms conditions on the
/// coarser scales alone, so that the finest detail does not drown the rest.
std::vector<ScoredBlock> blocks_of_scale(const Observations& observations, const Layout& layout,
                                         Index first, Index terms, bool whole) {
  const bool short_runs = observations.points.cols() <= policy::kTurnedAxes &&
                          observations.size() > policy::kLongRunLabels;
  const Index run = (short_runs ? 1 : 2) * policy::kRun;
  const Index given = 3 * run;
  const std::vector<Node>& ranked = layout.coarse_to_fine();
  // Within the scale, labels follow the tree, so that a run lies together.
  std::vector<Node> ordered(ranked.begin(),
                            ranked.begin() + std::min(2 * first, observations.size()));
  std::sort(ordered.begin() + first, ordered.end(),
            [&](Node a, Node b) { return layout.position()[a] < layout.position()[b]; });
  const Matrix places = layout.places()(ordered, Eigen::all);
  const NeighborIndex index(places);
  std::vector<ScoredBlock> blocks;
  for (const Node chosen :
       probe_nodes(chunk_count(places.rows() - first, run), chunk_count(terms, run))) {
    const Index begin = first + chosen * run;
    const Index count = std::min(run, places.rows() - begin);
    const auto near = index.nearest(places.middleRows(begin, count), 3 * given).nodes;
    std::vector<Node> labels;
    // Each scored label's nearest predecessor, then each one's second nearest, and so on.
    for (Index k = 0; k < near.size() && std::ssize(labels) < given; ++k) {
      const Node place = near(k % count, k / count);
      if (place < (whole ? begin : first) &&
          std::count(labels.begin(), labels.end(), ordered[place]) == 0)
        labels.push_back(ordered[place]);
    }
    labels.insert(labels.end(), ordered.begin() + begin, ordered.begin() + begin + count);
    blocks.push_back(block_of(observations, labels, count));
  }
  return blocks;
}

}  // namespace

Vecchia::Vecchia(const Observations& observations, const Layout& layout, Index terms) {
  const Index labels = observations.size();
  if (observations.known_noise) known_noise_ = *observations.known_noise * double(labels);
  const Index exact = std::min(labels, policy::kExactTerms);
  const std::vector<Node>& ranked = layout.coarse_to_fine();
  blocks_.push_back(block_of(observations, {ranked.begin(), ranked.begin() + exact}, exact));
  // What a coarse scale cannot use of its part goes to the finer ones.
  const bool all = terms >= labels - exact;
  std::vector<Index> counts;
  for (Index first = exact; first < labels; first *= 2) {
    const auto root_of = [&](Index rank) { return std::sqrt(std::min(rank, labels - rank)); };
    double roots = 0;
    for (Index rank = first; rank < labels; rank *= 2) roots += root_of(rank);
    const Index part = all ? first : 1 + Index(double(terms) * root_of(first) / roots);
    counts.push_back(std::min({first, labels - first, part}));
    terms -= counts.back();
  }
  std::vector<std::vector<ScoredBlock>> scales(counts.size());
  parallel_for(std::ssize(scales), 1, [&](Index step, Index /*end*/) {
    const Index k = std::ssize(scales) - 1 - step;  // The finest takes longest.
    scales[k] = blocks_of_scale(observations, layout, exact << k, counts[k], all);
  });
  for (std::vector<ScoredBlock>& blocks : scales)
    std::ranges::move(blocks, std::back_inserter(blocks_));
}

Matrix Vecchia::products(const Covariance& covariance, double nugget) const {
  const Index columns = blocks_[0].values.cols();
  Matrix sum = Matrix::Zero(columns, columns);
  for (const ScoredBlock& block : blocks_) {
    sum += cross_product(FactoredBlock(block, covariance, nugget, false).innovations());
  }
  return sum;
}

Index Vecchia::terms() const {
  Index count = 0;
  for (const ScoredBlock& block : blocks_) count += block.scored;
  return count;
}

Vector Vecchia::flatten(const Covariance& covariance, double nugget) {
  std::vector<double> numbers{nugget};
  for (const MaternTerm& term : covariance.terms) {
    const Matrix& map = term.metric.map;
    numbers.push_back(term.share);
    numbers.insert(numbers.end(), map.data(), map.data() + map.size());
  }
  return Eigen::Map<Vector>(numbers.data(), std::ssize(numbers));
}

Vecchia::Value Vecchia::evaluate(const Covariance& covariance, double nugget, bool slopes) const {
  const Index count = slopes ? flatten(covariance, nugget).size() : 0;
  const auto each_block = [&](const auto& visit) {
    parallel_for(std::ssize(blocks_), 1 + std::ssize(blocks_) / 64, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) visit(i);
    });
  };
  std::vector<std::optional<FactoredBlock>> factored(blocks_.size());
  try {
    each_block([&](Index i) { factored[i].emplace(blocks_[i], covariance, nugget, slopes); });
  } catch (const NumericalError&) {
    return {HUGE_VAL, 0, Vector::Zero(count), Matrix::Zero(count, count)};
  }
  double log_determinant = 0;
  double squares = 0;
  std::vector<Index> first_terms{0};
  for (const std::optional<FactoredBlock>& block : factored) {
    first_terms.push_back(first_terms.back() + block->innovations().rows());
    log_determinant += block->log_determinant();
    squares += block->innovations().squaredNorm();
  }
  const auto n = double(terms());
  const auto outputs = double(blocks_[0].values.cols());
  const double likeliest = squares / n / outputs;
  const double amplitude = known_noise_ ? *known_noise_ / nugget : likeliest + 1e-300;
  Value value{(n * (std::log(amplitude) + likeliest / amplitude - 1) + log_determinant) / 2,
              known_noise_ ? amplitude : likeliest};
  if (!slopes) return value;
  Matrix parts(blocks_.size(), count);
  // The last column is the sensitivity to the amplitude's logarithm.
  Matrix rows(terms(), count + 1);
  each_block([&](Index i) {
    const auto [own_slopes, sensitivities] = factored[i]->derivatives(1 / (amplitude * outputs));
    parts.row(i) = own_slopes;
    rows.middleRows(first_terms[i], blocks_[i].scored) << sensitivities,
        factored[i]->innovations().col(0) / std::numbers::sqrt2;
  });
  value.slopes = parts.colwise().sum() / 2;
  // The amplitude follows the other numbers: it stays the likeliest, or keeps the noise as known.
  const Matrix products = cross_product(rows);
  const double own = products(count, count) + 1e-300;
  Matrix follows = Matrix::Identity(count + 1, count);
  if (known_noise_) {
    value.slopes[0] += n * (likeliest / amplitude - 1) / (2 * nugget);
    follows(count, 0) = -1 / nugget;
  } else {
    follows.row(count) = -products.row(count).head(count) / own;
  }
  value.information = n / 2 * follows.transpose() * Matrix(products / own * follows);
  return value;
}

}  // namespace heatfold
