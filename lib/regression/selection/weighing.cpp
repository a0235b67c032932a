#include "regression/selection/weighing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "geometry/sampling.hpp"
#include "heatfold/core/dense.hpp"
#include "regression/policy.hpp"

namespace heatfold {
namespace {

/// Minimises wᵀCw over weights that are not negative and sum to 1, by trading between pairs.
Vector least_on_simplex(const Matrix& products, Vector weights) {
  constexpr int kSweeps = 200;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (Index i = 0; i < weights.size(); ++i) {
      for (Index j = 0; j < i; ++j) {
        const double bend = products(i, i) + products(j, j) - 2 * products(i, j);
        if (!(bend > 1e-12 * products(i, i))) continue;
        const double slope = (products.row(i) - products.row(j)).dot(weights);
        const double moved = std::clamp(-slope / bend, -weights[i], weights[j]);
        weights[i] += moved;
        weights[j] -= moved;
      }
    }
  }
  return weights;
}

/// Drops the slightest weight until none is slight. The others share it out anew each time, so
/// that many like priors do not all go at once.
Vector without_slight(const Matrix& products, Vector weights) {
  std::vector<Index> kept(weights.size());
  std::iota(kept.begin(), kept.end(), 0);
  for (Index place = 0; Vector(weights(kept)).minCoeff(&place) < policy::kLeastWeight;) {
    weights[kept[place]] = 0;
    kept.erase(kept.begin() + place);
    weights(kept) = least_on_simplex(products(kept, kept), weights(kept) / weights.sum());
  }
  return weights;
}

/// The value below which the given share of the weight lies.
double weighted_quantile(const Vector& values, const Vector& weights, double share) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) { return values[a] < values[b]; });
  for (const Index i : order) {
    if ((share -= weights[i]) <= 0) return values[i];
  }
  return values[order.back()];
}

}  // namespace

Trials::Trials(const Observations& observations, const Holes& holes,
               const std::vector<Inference>& inferences, const Gaps& gaps)
    : observations_(observations),
      holes_(holes),
      inferences_(inferences),
      gaps_(gaps),
      steps_(holes.rim.squared_distances.col(0).unaryExpr([&](double squared) {
        return std::isfinite(squared) ? std::max(gaps.step(squared), 0.0) : 0;
      })),
      sizes_(1 + std::lround(quantile({steps_.begin(), steps_.end()}, 0.98))) {}

Vector Trials::closeness(Index size) const {
  constexpr double kWidth = 0.6;
  const Eigen::ArrayXd exponents = ((steps_.array() - double(size)) / kWidth).square() / 2;
  const Vector weights = (exponents.minCoeff() - exponents).max(-50).exp();
  return weights / weights.sum();
}

// At a given gap, a query is likelier to lie in a small hole than at the edge of a large one.
Vector Trials::relevance(Index size) const {
  Vector weights = closeness(size);
  for (const Holes::Hole& hole : holes_.holes) {
    weights.segment(hole.first_trial, hole.scored) *= std::exp2(-hole.level);
  }
  return weights / weights.sum();
}

Vector Trials::leverages(const Inference& inference) const {
  const Eigen::ArrayXd variances = inference.held_out.variances;
  return variances /
         (variances + observations_.noise(inference.regularization)(holes_.labels).array());
}

// The square of a normal residual has a mean square of 3 times its squared mean.
double Trials::effective_count(const Vector& terms) const {
  const double total = terms.sum();
  if (!(total > 0)) return 1;
  double squares = 0;
  for (const Holes::Hole& hole : holes_.holes) {
    squares += std::pow(terms.segment(hole.first_trial, hole.scored).sum() / total, 2);
  }
  return 3 / squares;
}

Matrix Trials::weights(const Vector& first) const {
  std::vector<Index> allowed;
  for (Index k = 0; k < first.size(); ++k) {
    if (first[k] >= 0) allowed.push_back(k);
  }
  const Index outputs = observations_.outputs();
  const Vector shares = observations_.shares_of_new()(holes_.labels);
  Matrix table = Matrix::Zero(sizes_, first.size());
  Vector last = first(allowed) / first(allowed).sum();
  for (Index size = 0; size < sizes_; ++size) {
    // Holes of every size count alike here, since single labels flatter a kernel of fine detail.
    const Vector roots = closeness(size).cwiseProduct(shares).cwiseSqrt();
    Matrix residuals(roots.size() * outputs, last.size());
    for (Index k = 0; k < last.size(); ++k) {
      residuals.col(k) =
          (roots.asDiagonal() * inferences_[allowed[k]].held_out.residuals).reshaped();
    }
    Matrix products = cross_product(residuals);
    // What held at small gaps says ever less about large ones. There the safest guess is to mix all
    // priors that do about as well.
    const double doubt = std::clamp(double(size - policy::kTrustedDoublings) / 2, 0.0, 1.0);
    const Eigen::ArrayXd errors = products.diagonal().array() + 1e-300;
    const Vector merits = (errors.minCoeff() / errors).square();
    last = (1 - doubt) * last + doubt / merits.sum() * merits;
    const Vector losses = Vector((residuals * least_on_simplex(products, last)).cwiseAbs2())
                              .reshaped(roots.size(), outputs)
                              .rowwise()
                              .sum();
    // A normal prior about the last weights, beside a likelihood of so many trials. Where noise
    // rules the residuals, a rough prior would win weight by chance, and spoil the derivatives.
    Index leader = 0;
    last.maxCoeff(&leader);
    const double spread =
        policy::kWeightSpread / (size == 0 ? 1 : 2) *
        std::max(relevance(size).dot(leverages(inferences_[allowed[leader]])), 1e-3);
    const double pull = losses.sum() / (effective_count(losses) * 2 * spread * spread);
    const Matrix moves = Matrix::Identity(last.size(), last.size()).colwise() - last;
    products += pull * cross_product(moves);
    last = least_on_simplex(products, last);
    table(size, allowed) = without_slight(products, last).transpose();
  }
  return table;
}

HeldOut Trials::mixed(const Matrix& weights) const {
  const GapTable table{weights};
  const double largest = policy::kLargestVariance * observations_.trusted_variance();
  HeldOut result{Matrix::Zero(holes_.trials(), observations_.outputs()),
                 Vector::Zero(holes_.trials())};
  for (Index i = 0; i < holes_.trials(); ++i) {
    const RowVector own = table.weights_at(table.place(steps_[i]));
    for (Index k = 0; k < own.size(); ++k) {
      result.residuals.row(i) += own[k] * inferences_[k].held_out.residuals.row(i);
    }
    for (Index k = 0; k < own.size(); ++k) {
      const Inference& one = inferences_[k];
      result.variances[i] +=
          own[k] *
          (std::min(one.amplitude * one.held_out.variances[i], largest) +
           one.amplitude * one.regularization / observations_.shares_of_new()[holes_.labels[i]] +
           (one.held_out.residuals.row(i) - result.residuals.row(i)).cwiseAbs2().mean());
    }
  }
  return result;
}

GapTable Trials::calibrated(Matrix weights) const {
  const HeldOut held_out = mixed(weights);
  const Eigen::ArrayXd squares = held_out.residuals.cwiseAbs2().rowwise().mean();
  const Eigen::ArrayXd ratios =
      (held_out.variances.array() > 0).select(squares / held_out.variances.array(), 0);
  // The nearest labels' own residuals echo the trial's, as they will not echo a new point's.
  const Index skipped = holes_.rim.nodes.cols() / 8;
  Eigen::Matrix<double, Eigen::Dynamic, 2, Eigen::RowMajor> roughness(holes_.trials(), 2);
  for (Index i = 0; i < holes_.trials(); ++i)
    roughness.row(i) = gaps_.roughness(holes_.rim, i, skipped);
  const auto scaled_by = [&](const Roughness& exponents) -> Vector {
    return ratios * (-roughness.lazyProduct(exponents.transpose())).array().exp();
  };
  GapTable table{std::move(weights), Vector(sizes_), Matrix::Zero(sizes_, 2)};
  // The last size's scale counts as a few trials.
  constexpr double kPriorTrials = 6;
  double last = 1;
  for (Index size = 0; size < sizes_; ++size) {
    const Vector shares = relevance(size);
    const double count = effective_count(shares) / 3;
    const Roughness usual = shares.transpose().lazyProduct(roughness);
    // Error bars follow each sign of roughness as far as that raises the held-out likelihood.
    // That is Laplace's, which a few wild trials cannot sway.
    double least = HUGE_VAL;
    for (const double of_residuals : policy::kRoughnessExponents) {
      for (const double of_values : policy::kRoughnessExponents) {
        const Roughness exponents(of_residuals, of_values);
        if (exponents.sum() > 1) continue;
        const double size_of_errors = shares.dot(scaled_by(exponents).cwiseSqrt()) + 1e-300;
        const double cost =
            count * (std::log(size_of_errors) + usual.dot(exponents) / 2) +
            double((exponents.array() > 0).count()) * policy::chance_difference(Index(count)) / 2;
        if (!(cost < least)) continue;
        least = cost;
        table.exponents.row(size).head<2>() = exponents;
      }
    }
    const Vector scaled = scaled_by(table.exponents.row(size).head<2>());
    const double allowance = policy::allowance(count + kPriorTrials, observations_.size());
    const double by_mean = shares.dot(scaled);
    // Heavy tails make the quantile less sure than the allowance takes it to be, so its level too
    // is raised, by half a standard error.
    const double level = std::min(0.95 + std::sqrt(0.95 * 0.05 / count) / 2, 0.975);
    const double by_tail = weighted_quantile(scaled, shares, level) / (1.96 * 1.96 * allowance);
    last = (count * std::max(by_mean, by_tail) + kPriorTrials * last) / (count + kPriorTrials);
    table.scales[size] = last * allowance;
  }
  return table;
}

}  // namespace heatfold
