#include "laplacian/eigensolvers/chebyshev.hpp"

#include <cmath>

#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/core/parallel.hpp"
#include "heatfold/core/progress.hpp"
#include "heatfold/core/random.hpp"
#include "heatfold/laplacian/sparse_cholesky.hpp"
#include "laplacian/eigensolvers/block_operator.hpp"
#include "laplacian/eigensolvers/rayleigh_ritz.hpp"
#include "laplacian/eigensolvers/solvers.hpp"

namespace heatfold {
namespace {

/// The most that one round may amplify the lowest mode over the highest. Single precision must
/// still tell the columns apart afterwards. Random ones all contain much of every mode, but after a
/// projection the high ones hold little more of the low modes than rounding puts there.
constexpr double kFirstGain = 2000;
constexpr double kLaterGain = 1e6;
constexpr int kMostRounds = 25;
/// More rounds mean a cluster of eigenvalues that the block's end cuts through. Its vectors part
/// only slowly, and any mixture of them is nearly as good, so the tolerance is then eased.
constexpr int kUsualRounds = 4;

/// The degree at which a Chebyshev polynomial reaches `gain` at t > 1.
int degree_for(double gain, double t) {
  return std::max(1, int(std::min(1e8, std::acosh(gain) / std::acosh(t) + 0.5)));
}

FloatMatrix random_block(const Laplacian& laplacian, Index columns) {
  require_memory(16.0 * double(laplacian.cloud().size()) * double(columns), "this many modes");
  FloatMatrix block(laplacian.cloud().size(), columns);
  // Any start will do, so a window slides over one short random sequence.
  Random random(1);
  Eigen::RowVectorXf sequence(64 * columns + 8191);
  for (float& value : sequence) value = float(random.uniform() - 0.5);
  const double typical = laplacian.volume() / double(block.rows());
  std::vector<Index> starts(block.rows());
  for (Index& start : starts) start = Index(random.uniform() * double(sequence.size() - columns));
  parallel_for(block.rows(), 4096, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const double mass = laplacian.mass()[i];
      block.row(i) =
          sequence.segment(starts[i], columns) * float(mass > 0 ? std::sqrt(typical / mass) : 0);
    }
  });
  return block;
}

/// Damps, in place, what each column holds above `cut`. Returns false to give up.
using BlockFilter =
    std::function<bool(FloatMatrix& block, const Vector& eigenvalues, double cut, double gain)>;
/// The error of new pairs, given the eigenvalues of the round before.
using BlockError = std::function<double(const FloatMatrix& block, const Vector& eigenvalues,
                                        const Vector& before)>;

/// Filters a block and projects on it, in turns. A block, unlike a Lanczos vector, sees every copy
/// of a repeated eigenvalue.
std::optional<Modes> iterate(const Laplacian& laplacian, Index count, double tolerance,
                             const char* solver, const BlockFilter& filter,
                             const BlockError& error_of) {
  const Index columns = block_size(count, laplacian.dimension());
  FloatMatrix block = random_block(laplacian, columns);
  Vector eigenvalues = Vector::Zero(columns);
  const double estimate = weyl_eigenvalue(laplacian, columns);
  double cut = estimate;
  double gain = kFirstGain;
  for (int round = 0; round < kMostRounds; ++round) {
    if (!filter(block, eigenvalues, cut, gain)) break;
    const DenseVectors filtered(std::move(block));
    Eigenpairs pairs;
    try {
      pairs = rayleigh_ritz(laplacian, filtered);
    } catch (const NumericalError&) {
      break;
    }
    block = tall_product(filtered.values(), pairs.vectors);
    const double error = error_of(block, pairs.values, eigenvalues);
    eigenvalues = pairs.values;
    if (error < tolerance * std::clamp(std::exp2(round - kUsualRounds), 1.0, 10.0))
      return Modes{eigenvalues, std::make_shared<DenseVectors>(std::move(block)), solver};
    report_progress(std::clamp(std::log(error) / std::log(tolerance), 0.0, 1.0));
    cut = std::max(eigenvalues[columns - 1], 1.03 * eigenvalues[count - 1]);
    // After one round the highest columns are still mostly noise.
    if (round == 0) cut = std::min(cut, 1.2 * estimate);
    // The last mode gains about this power of what the lowest does. Ten times enough will do.
    const double power = std::sqrt(std::max(0.0, 1 - eigenvalues[count - 1] / cut));
    gain = std::min(kLaterGain, std::pow(10 * error / tolerance, 1 / power));
  }
  return {};
}

}  // namespace

std::optional<Modes> chebyshev_modes(const Laplacian& laplacian, Index count, double tolerance,
                                     int most_sweeps) {
  if (laplacian.cloud().size() < 2 * block_size(count, laplacian.dimension())) return {};
  const BlockOperator op(laplacian);
  const auto degree = [&](double gain, double cut) {
    return degree_for(gain, (op.ceiling() + cut) / (op.ceiling() - cut));
  };
  const auto bounded = [&](double cut) { return std::min(cut, 0.8 * op.ceiling()); };
  if (2.55 * degree(kLaterGain,
                    bounded(weyl_eigenvalue(laplacian, block_size(count, laplacian.dimension())))) >
      most_sweeps)
    return {};
  Index sweeps_left = 3 * Index(most_sweeps);
  return iterate(
      laplacian, count, tolerance, "chebyshev",
      [&](FloatMatrix& block, const Vector& eigenvalues, double cut, double gain) {
        sweeps_left -= degree(gain, bounded(cut));
        if (sweeps_left >= 0)
          op.filter(block, eigenvalues, bounded(cut), degree(gain, bounded(cut)));
        return sweeps_left >= 0;
      },
      [&](const FloatMatrix& block, const Vector& eigenvalues, const Vector& /*before*/) {
        return op.residuals(block, eigenvalues).head(count).maxCoeff() / eigenvalues[count - 1];
      });
}

std::optional<Modes> inverse_chebyshev_modes(const Laplacian& laplacian, Index count) {
  if (laplacian.cloud().size() < 2 * block_size(count, laplacian.dimension())) return {};
  const double shift = weyl_eigenvalue(laplacian, count);
  const SparseCholesky factor(shifted_stiffness(laplacian, shift));
  const Vector mass = laplacian.mass() / laplacian.volume();
  // The operator σ(S + σM)⁻¹M has the eigenvalues σ / (ℓ + σ); t maps those above the cut to [−1,
  // 1].
  const auto filter = [&](FloatMatrix& block, const Vector& eigenvalues, double cut, double gain) {
    const double stretch = 2 * (cut + shift) / shift;
    const int degree = degree_for(gain, stretch - 1);
    parallel_for(block.cols(), 16, [&](Index begin, Index end) {
      Matrix x = block.middleCols(begin, end - begin).cast<double>();
      Matrix previous = Matrix::Zero(x.rows(), x.cols());
      for (int step = 0; step < degree; ++step) {
        previous =
            (step == 0 ? 1 : 2) * (stretch * factor.solve(mass.asDiagonal() * x) - x) - previous;
        x.swap(previous);
      }
      const RowVector growth = eigenvalues.segment(begin, end - begin).unaryExpr([&](double value) {
        return std::cosh(degree * std::acosh(std::max(1.0, stretch * shift / (value + shift) - 1)));
      });
      block.middleCols(begin, end - begin) = (x.array().rowwise() / growth.array()).cast<float>();
    });
    return true;
  };
  // Rounding at very short edges swamps the residuals, so sum the changes that are still to come.
  double last_change = 0;
  const auto error = [&](const FloatMatrix& /*block*/, const Vector& eigenvalues,
                         const Vector& before) {
    const double change =
        (eigenvalues - before).head(count).cwiseAbs().maxCoeff() / eigenvalues[count - 1];
    const double ratio = std::clamp(change / (last_change + 1e-30), 0.01, 0.5);
    last_change = change;
    return change * ratio / (1 - ratio);
  };
  return iterate(laplacian, count, 3e-6, "inverse-chebyshev", filter, error);
}

}  // namespace heatfold
