#include <cmath>
#include <cstdio>

#include "heatfold/core/error.hpp"
#include "heatfold/core/progress.hpp"
#include "heatfold/core/random.hpp"
#include "laplacian/block_operator.hpp"
#include "laplacian/solvers.hpp"

namespace heatfold {
namespace {

/// The most that one round may amplify the lowest mode over the highest. Single precision must
/// still tell the columns apart afterwards, and random ones all contain much of every mode.
constexpr double kFirstGain = 200;
constexpr double kLaterGain = 5000;
constexpr int kMostRounds = 40;

FloatMatrix random_block(const Laplacian& laplacian, Index columns) {
  FloatMatrix block(laplacian.cloud().size(), columns);
  // Any start will do, so a window slides over one short random sequence.
  Random random(1);
  Eigen::RowVectorXf sequence(64 * columns + 8191);
  for (float& value : sequence) value = float(random.uniform() - 0.5);
  const double typical = laplacian.volume() / double(block.rows());
  for (Index i = 0; i < block.rows(); ++i) {
    const auto start = Index(random.uniform() * double(sequence.size() - columns));
    const double mass = laplacian.mass()[i];
    block.row(i) =
        sequence.segment(start, columns) * float(mass > 0 ? std::sqrt(typical / mass) : 0);
  }
  return block;
}

}  // namespace

std::optional<Modes> chebyshev_modes(const Laplacian& laplacian, Index count, double tolerance,
                                     int most_sweeps) {
  const Index columns = block_size(count);
  if (laplacian.cloud().size() < 4 * columns) return {};
  const BlockOperator op(laplacian);
  const auto degree_for = [&](double gain, double cut) {
    return 1 + int(std::min(1e8, std::acosh(gain) /
                                     std::acosh((op.ceiling() + cut) / (op.ceiling() - cut))));
  };
  // Weyl's law overestimates on a coarse graph, and the first round needs only a rough cut.
  double cut = std::min(weyl_eigenvalue(laplacian, columns), op.ceiling() / 4);
  if (std::getenv("V"))
    fprintf(stderr, "chebyshev n %ld degree %d\n", laplacian.cloud().size(),
            degree_for(kLaterGain, cut));
  if (4.0 * degree_for(kLaterGain, cut) > most_sweeps) return {};

  FloatMatrix block = random_block(laplacian, columns);
  Vector eigenvalues = Vector::Zero(columns);
  int sweeps = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    const int degree = degree_for(round == 0 ? kFirstGain : kLaterGain, cut);
    if (sweeps += degree; sweeps > 3 * most_sweeps) break;
    op.filter(block, eigenvalues, cut, degree);
    const DenseVectors filtered(std::move(block));
    Eigenpairs pairs;
    try {
      pairs = rayleigh_ritz(laplacian, filtered);
    } catch (const NumericalError&) {
      break;
    }
    block = tall_product(filtered.values(), pairs.vectors);
    eigenvalues = pairs.values;
    const double error =
        op.residuals(block, eigenvalues).head(count).maxCoeff() / eigenvalues[count - 1];
    if (std::getenv("V")) fprintf(stderr, " degree %d cut %g error %g\n", degree, cut, error);
    if (error < tolerance)
      return Modes{eigenvalues, std::make_shared<DenseVectors>(std::move(block))};
    report_progress(std::clamp(std::log(error) / std::log(tolerance), 0.0, 1.0));
    cut = std::min(std::max(eigenvalues[columns - 1], 1.1 * eigenvalues[count - 1]),
                   0.9 * op.ceiling());
  }
  return {};
}

}  // namespace heatfold
