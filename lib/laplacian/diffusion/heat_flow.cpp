// exp(−tL) for L = M⁻¹S, as a Chebyshev series: in L itself while that is short, and otherwise in
// (I + γtL)⁻¹, which takes one factorisation and the same few terms for every t.
#include "heatfold/laplacian/heat_flow.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/core/parallel.hpp"
#include "heatfold/core/progress.hpp"
#include "heatfold/laplacian/sparse_cholesky.hpp"
#include "laplacian/diffusion/scaled_stiffness.hpp"
#include "laplacian/eigensolvers/spectral_bound.hpp"

namespace heatfold {
namespace {

constexpr Index kFlowGrain = 1 << 13;

/// f(A)u from `terms` Chebyshev terms, for an operator A whose eigenvalues lie in [0, 1].
/// apply(x, image) sets the image to Ax.
Matrix chebyshev_series(const std::function<double(double)>& f, Index terms,
                        const std::function<void(const Matrix&, Matrix&)>& apply, Matrix u) {
  const Eigen::ArrayXd angles = (Eigen::ArrayXd::LinSpaced(terms, 0, double(terms - 1)) + 0.5) *
                                std::numbers::pi / double(terms);
  const Eigen::ArrayXd samples = (angles / 2).cos().square().unaryExpr(f) * 2 / double(terms);
  Matrix sum = samples.sum() / 2 * u;
  Matrix previous = Matrix::Zero(u.rows(), u.cols());
  Matrix image(u.rows(), u.cols());
  for (Index k = 1; k < terms; ++k) {
    report_progress(double(k) / double(terms));
    const ProgressListener whole_series_only([](std::string_view, double) {});
    apply(u, image);
    const double coefficient = (samples * (double(k) * angles).cos()).sum();
    parallel_for(u.size(), kFlowGrain, [&](Index begin, Index end) {
      const auto part = [&](Matrix& x) {
        return Eigen::Map<Vector>(x.data() + begin, end - begin);
      };
      part(previous) = (k == 1 ? 1 : 2) * (2 * part(image) - part(u)) - part(previous);
      part(sum) += coefficient * part(previous);
    });
    u.swap(previous);
  }
  return sum;
}

Matrix flow_by_products(const Laplacian& laplacian, double bound, Index terms, double time,
                        Matrix u) {
  const ScaledStiffness scaled(laplacian, inverse_mass(laplacian) / bound);
  const auto apply = [&](const Matrix& x, Matrix& image) { scaled.apply(x, image); };
  return chebyshev_series([&](double x) { return std::exp(-time * bound * x); }, terms, apply,
                          std::move(u));
}

Matrix flow_by_solves(const Laplacian& laplacian, double time, Matrix u) {
  // With γ = √2/terms the error falls like (√2 − 1)^terms, here to about 1e-11.
  constexpr Index kTerms = 28;
  constexpr double kGamma = std::numbers::sqrt2 / kTerms;
  const Vector shift = laplacian.mass() / (kGamma * time);
  const SparseCholesky factor = [&] {
    SparseMatrix system = laplacian.stiffness();
    parallel_for(system.rows(), kFlowGrain, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        // The few ulps keep the matrix definite when the time is so long that the shift rounds
        // away.
        double& diagonal = system.coeffRef(i, i);
        diagonal = diagonal == 0 && shift[i] == 0 ? 1 : diagonal * (1 + 2e-15) + shift[i];
      }
    });
    return SparseCholesky(system);
  }();
  const auto apply = [&](const Matrix& x, Matrix& image) {
    parallel_for(x.rows(), kFlowGrain, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        for (Index c = 0; c < x.cols(); ++c) image(i, c) = shift[i] * x(i, c);
      }
    });
    image = factor.solve(image);
  };
  return chebyshev_series([](double x) { return std::exp((1 - 1 / x) / kGamma); }, kTerms, apply,
                          std::move(u));
}

/// At each node, the mean over its piece.
Matrix piece_means(const Laplacian& laplacian, const Matrix& u) {
  const std::vector<Node>& piece = laplacian.piece_of_node();
  Matrix sums = Matrix::Zero(laplacian.components(), u.cols());
  Vector volumes = Vector::Zero(sums.rows());
  for (Index i = 0; i < u.rows(); ++i) {
    if (piece[i] == kStray) continue;
    sums.row(piece[i]) += laplacian.mass()[i] * u.row(i);
    volumes[piece[i]] += laplacian.mass()[i];
  }
  Matrix means = u;
  for (Index i = 0; i < u.rows(); ++i) {
    if (piece[i] != kStray) means.row(i) = sums.row(piece[i]) / volumes[piece[i]];
  }
  return means;
}

/// A stray takes the values of the nearest piece.
void fill_strays(const Laplacian& laplacian, Matrix& u) {
  std::vector<Index> strays;
  for (Index i = 0; i < u.rows(); ++i) {
    if (laplacian.piece_of_node()[i] == kStray) strays.push_back(i);
  }
  if (strays.empty()) return;
  const PointCloud& cloud = laplacian.cloud();
  const Matrix places = cloud.frame().to_file(cloud.nodes()(strays, Eigen::all));
  u(strays, Eigen::all) = laplacian.stencil(0).evaluate(u, places, {}).values;
}

/// From values at the nodes to the flowed values at the rows.
Matrix flow_from_nodes(const Laplacian& laplacian, Matrix u, double time) {
  if (!(time >= 0) || std::isinf(time)) {
    throw InputError(fmt::format("time is {}; it must be finite and not negative", time));
  }
  const Stage stage("heat flow");
  const double bound = spectral_bound(laplacian);
  const double terms = 8 + std::sqrt(28 * time * bound);  // Term k is near exp(−k²/(t × bound)).
  // A factor is cheap on curves and surfaces, but fills in beyond them.
  const double most_products = laplacian.dimension() <= 2 ? 600 : 10'000;
  if (time * bound > 0) {
    // Each piece keeps its mean exactly, whatever rounding does to the series.
    const Matrix means = piece_means(laplacian, u);
    u = terms <= most_products ? flow_by_products(laplacian, bound, Index(terms), time, u - means)
                               : flow_by_solves(laplacian, time, u - means);
    u += means - piece_means(laplacian, u);
  }
  fill_strays(laplacian, u);
  return u(laplacian.cloud().node_of_row(), Eigen::all);
}

void require_flow_memory(const Laplacian& laplacian, Index columns) {
  require_memory(8.0 * sizeof(double) * double(laplacian.cloud().rows()) * double(columns),
                 "the heat flow");
}

}  // namespace

Matrix heat_flow(const Laplacian& laplacian, const MatrixView& values, double time) {
  const PointCloud& cloud = laplacian.cloud();
  if (values.rows() != cloud.rows()) {
    throw InputError(
        fmt::format("there are {} rows of values for {} points", values.rows(), cloud.rows()));
  }
  require_finite(values, "the values to diffuse");
  require_flow_memory(laplacian, values.cols());
  Matrix sums = Matrix::Zero(cloud.size(), values.cols());
  const Vector mass = laplacian.row_mass();
  for (Index row = 0; row < cloud.rows(); ++row) {
    sums.row(cloud.node_of_row()[row]) += mass[row] * values.row(row);
  }
  return flow_from_nodes(laplacian, inverse_mass(laplacian).asDiagonal() * sums, time);
}

Matrix heat_from(const Laplacian& laplacian, const MatrixView& sources, double time) {
  const PointCloud& cloud = laplacian.cloud();
  if (sources.cols() != cloud.ambient_dimension()) {
    throw InputError(fmt::format("a source has {} coordinates, but the cloud has {}",
                                 sources.cols(), cloud.ambient_dimension()));
  }
  require_finite(sources, "the sources");
  require_flow_memory(laplacian, sources.rows());
  // A source on a node heats that node alone; the stencil shares out any other.
  constexpr double kCoincident = 1e-20;
  const NeighborTable nearest = cloud.index().nearest(cloud.frame().to_own(sources), 1);
  Matrix shares = laplacian.stencil().matrix(sources).transpose();
  for (Index source = 0; source < sources.rows(); ++source) {
    const Node node = nearest.nodes(source, 0);
    if (nearest.squared_distances(source, 0) < kCoincident && laplacian.mass()[node] > 0) {
      shares.col(source) = Vector::Unit(cloud.size(), node);
    }
  }
  return flow_from_nodes(laplacian, inverse_mass(laplacian).asDiagonal() * shares, time);
}

double spacing_time(const Laplacian& laplacian) {
  return std::pow(laplacian.volume() / double(laplacian.cloud().size()),
                  2.0 / laplacian.dimension());
}

}  // namespace heatfold
