#include "regression/prior/graph_kernel.hpp"

#include <fmt/format.h>

#include <numbers>

#include "heatfold/core/error.hpp"
#include "heatfold/core/parallel.hpp"
#include "laplacian/eigensolvers/spectral_bound.hpp"
#include "regression/policy.hpp"

namespace heatfold {
namespace {

constexpr Index kMostTerms = 500;

/// The expansion in one variable, if it takes at most so many terms.
std::optional<GraphKernel::Expansion> expansion_in(double shift, bool solves, KernelShape shape,
                                                   double floor, double bound, Index most_terms) {
  // Between so many Chebyshev points, no polynomial of that degree strays far from its samples.
  const Eigen::ArrayXd along =
      Eigen::ArrayXd::LinSpaced(4 * kMostTerms, 0, std::numbers::pi / 2).sin().square();
  const double end = std::pow(1 + bound / shift, solves ? -1 : 1);
  const Eigen::ArrayXd points = (1 - along) + along * end;
  const Eigen::ArrayXd weights =
      shape.weights(shift * ((solves ? points.inverse().eval() : points) - 1).max(0));
  const Eigen::ArrayXd scales = weights + floor;
  constexpr double kTolerance = policy::kKernelTolerance;
  // The excess keeps the polynomial positive where g has vanished.
  const auto kernel = OperatorSeries::fit(points, weights + 2 * kTolerance * floor,
                                          kTolerance * scales, most_terms);
  if (!kernel) return std::nullopt;
  const auto root =
      OperatorSeries::fit(points, weights.sqrt(), kTolerance * scales.sqrt(), kMostTerms);
  if (!root) return std::nullopt;
  return GraphKernel::Expansion{shift, solves, *kernel, *root};
}

GraphKernel::Expansion cheapest_expansion(const Laplacian& laplacian, KernelShape shape,
                                          double floor) {
  const double bound = std::max(spectral_bound(laplacian), shape.shift);
  std::optional<GraphKernel::Expansion> best;
  Index terms = kMostTerms;
  for (int doublings = 0; doublings < 24; ++doublings) {
    const double shift = std::ldexp(shape.shift, doublings);
    if (auto found = expansion_in(shift, true, shape, floor, bound, terms - 1)) {
      best = std::move(found);
      terms = best->kernel.terms();
    }
  }
  const Index price = is_planar(laplacian) ? policy::kPlanarSolve : policy::kSolidSolve;
  const auto products =
      expansion_in(bound, false, shape, floor, bound, std::min(price * terms, kMostTerms));
  if (products || best) return products ? *products : *best;
  throw NumericalError(
      fmt::format("the kernel is too long for this cloud: {} terms do not give it; shorten it, or "
                  "ask for modes",
                  kMostTerms));
}

}  // namespace

bool is_planar(const Laplacian& laplacian) {
  return laplacian.dimension() <= 2 && is_tessellation(laplacian.weighting());
}

GraphKernel::GraphKernel(const Laplacian& laplacian, KernelShape shape)
    : GraphKernel(laplacian,
                  Expansion{shape.shift, true, OperatorSeries(int(shape.order)),
                            OperatorSeries(int(shape.order + 1) / 2), int(shape.order) % 2 == 1}) {}

GraphKernel::GraphKernel(const Laplacian& laplacian, KernelShape shape, double floor)
    : GraphKernel(laplacian, cheapest_expansion(laplacian, shape, floor)) {}

GraphKernel::GraphKernel(const Laplacian& laplacian, Expansion expansion)
    : expansion_(std::move(expansion)), operator_(laplacian, expansion_.shift) {
  if (expansion_.solves) factor_ = std::make_unique<SparseCholesky>(operator_.shifted());
}

std::vector<Matrix> GraphKernel::grams(const std::vector<Node>& nodes, int more) const {
  const auto count = Index(nodes.size());
  std::vector<Matrix> result(more + 1, Matrix(count, count));
  parallel_for(count, kColumnsTogether, [&](Index begin, Index end) {
    Matrix columns = Matrix::Zero(operator_.size(), end - begin);
    for (Index j = begin; j < end; ++j)
      columns(nodes[j], j - begin) = 1 / operator_.mass()[nodes[j]];
    columns = expansion_.kernel.apply([&](const Matrix& u) { return step(u); }, std::move(columns));
    for (int done = 0; done <= more; ++done) {
      if (done > 0) columns = step(columns);
      result[done].middleCols(begin, end - begin) = columns(nodes, Eigen::all);
    }
  });
  return result;
}

Matrix GraphKernel::sum(const std::vector<Node>& nodes, const Matrix& coefficients) const {
  return smoothed(expansion_.kernel, coefficients.cols(), [&](Index begin, Index end) {
    return gathered(operator_.size(), nodes, coefficients.middleCols(begin, end - begin));
  });
}

Matrix GraphKernel::draws(Index count, Random& random) const {
  const auto seed = std::uint64_t(random.uniform() * 0x1p48);
  return smoothed(expansion_.root, count, [&](Index begin, Index end) {
    Random own(seed + begin);
    return operator_.precision_noise(int(expansion_.odd), end - begin, own);
  });
}

Matrix GraphKernel::step(const Matrix& functions) const {
  if (factor_) return factor_->solve(operator_.mass().asDiagonal() * functions);
  return operator_.mass().cwiseInverse().asDiagonal() * Matrix(operator_.shifted() * functions);
}

Matrix GraphKernel::smoothed(const OperatorSeries& series, Index count,
                             const std::function<Matrix(Index, Index)>& sources) const {
  Matrix result(operator_.size(), count);
  parallel_for(count, kColumnsTogether, [&](Index begin, Index end) {
    result.middleCols(begin, end - begin) =
        series.apply([&](const Matrix& u) { return step(u); },
                     operator_.mass().cwiseInverse().asDiagonal() * sources(begin, end));
  });
  return result;
}

}  // namespace heatfold
