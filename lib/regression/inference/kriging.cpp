#include "regression/inference/kriging.hpp"

#include <map>

#include "heatfold/regression/path.hpp"
#include "regression/archive/filter_archive.hpp"
#include "regression/inference/partition.hpp"
#include "regression/inference/patch.hpp"
#include "regression/inference/surroundings.hpp"
#include "regression/policy.hpp"

namespace heatfold {
namespace {

constexpr Index kBinsOfASite = 20;

std::vector<Index> rows_below(const Vector& values, double bound) {
  std::vector<Index> rows;
  for (Index i = 0; i < values.size(); ++i) {
    if (values[i] < bound) rows.push_back(i);
  }
  return rows;
}

/// Spacings are measured in the unit of the kernel's first term.
Metric nearness_of(const Kriging::Kernel& kernel, Index coordinates) {
  const auto size = [&](const Metric& metric) {
    return std::sqrt(metric.squared_scales(coordinates).sum());
  };
  return {kernel.nearness.map * (size(kernel.covariance.terms[0].metric) / size(kernel.nearness))};
}

}  // namespace

/// The posterior from patches of one size, or from all bins at once if they are no more.
class Kriging::Patches {
 public:
  Patches(const Kernel& kernel, const Surroundings& surroundings, Index size)
      : kernel_(kernel),
        surroundings_(surroundings),
        size_(size),
        spacing_(surroundings.bins().spacing()) {
    const PointSet& bins = surroundings.bins();
    if (bins.places().rows() <= size) {
      whole_ = std::make_unique<Solved>(kernel, surroundings.whole());
      return;
    }
    // A patch serves the inner half of its near bins. Queries find it through sites among those,
    // so that it is the patch of the labels nearest to them, however few they are.
    const PointSet::Net patches = bins.net(Surroundings::near_bins(size) / 2);
    const std::vector<Node> sites = bins.net(kBinsOfASite).centres;
    centres_ = surroundings.bin_points()(patches.centres, Eigen::all);
    summaries_ = std::vector<Summary>(centres_.rows());
    std::vector<Node> patch_of_site = sites;
    for (Node& site : patch_of_site) site = patches.owner[site];
    partition_ = std::make_unique<Partition>(Matrix(surroundings.bin_points()(sites, Eigen::all)),
                                             bins.metric(), std::move(patch_of_site));
  }

  /// `waves` are given if the factor is wanted.
  Answer evaluate(const Queries& queries, const Wanted& wanted,
                  const Covariance::Waves* waves) const {
    const auto answer_of = [&](const Solved& solved, const Queries& some) {
      Answer answer = solved.patch.evaluate(solved.coefficients, some, wanted, spacing_);
      if (waves != nullptr) answer.factor = error_waves(solved, some, *waves);
      return answer;
    };
    if (whole_) return answer_of(*whole_, queries);
    return partition_->evaluate(queries, wanted.gradient, [&](Node patch, const Queries& some) {
      return answer_of(Solved(kernel_, surroundings_.around(centres_.row(patch), size_)), some);
    });
  }

  /// The variances of `all`, which is one whole patch, through its summaries on these patches.
  Answer variances_of(const Patches& all, const Queries& queries, const Wanted& wanted) const {
    return partition_->evaluate(queries, false, [&](Node patch, const Queries& some) {
      Summary& summary = summaries_[patch];
      std::call_once(summary.made, [&] {
        const Matrix points = surroundings_.around(centres_.row(patch), size_).points;
        summary.patch.emplace(all.whole_->patch.summary(points));
      });
      return summary.patch->evaluate(Matrix::Zero(summary.patch->size(), 1), some, wanted,
                                     spacing_);
    });
  }

 private:
  struct Solved {
    Solved(const Kernel& kernel, Digest its_digest)
        : digest(std::move(its_digest)), patch(kernel.covariance, digest.points, digest.noise) {
      if (std::holds_alternative<Ridge>(kernel.filter)) {
        coefficients = patch.solve(digest.values);
        return;
      }
      const Vector shares = kernel.regularization / digest.noise.array();
      coefficients = Path::from_gram(patch.gram(), digest.values, shares)
                         .coefficients(kernel.filter, kernel.filter_regularization);
    }

    Digest digest;
    Patch patch;
    Matrix coefficients;
  };

  struct Summary {
    std::once_flag made;
    std::optional<Patch> patch;
  };

  /// Matheron's rule: a draw from the prior, less the fit to its noisy labels, is a draw of the
  /// posterior's error.
  Matrix error_waves(const Solved& solved, const Queries& queries,
                     const Covariance::Waves& waves) const {
    const Digest& digest = solved.digest;
    const RowVector origin = surroundings_.bin_points().row(0);
    const Matrix offsets = digest.points.rowwise() - origin;
    const Matrix asked = queries.points.rowwise() - origin;
    const Matrix labels = waves(offsets) + digest.noise.cwiseSqrt().asDiagonal() *
                                               Covariance::Waves::noise(digest.cells);
    return waves(asked) -
           solved.patch.solve(kernel_.covariance(offsets, asked)).transpose() * labels;
  }

  const Kernel& kernel_;
  const Surroundings& surroundings_;
  Index size_;
  double spacing_;
  std::unique_ptr<const Solved> whole_;
  Matrix centres_;
  std::unique_ptr<const Partition> partition_;
  mutable std::vector<Summary> summaries_;
};

/// Among the labels small patches will do. The mean in a gap depends on all of the gap's rim, and
/// passes smoothly to large ones. Its variance does not need them.
class Kriging::Solver {
 public:
  Solver(const Observations& observations, const Kernel& kernel)
      : kernel_(kernel),
        surroundings_(std::make_shared<Layout>(observations.points,
                                               nearness_of(kernel, observations.points.cols())),
                      observations, kernel.covariance, kernel.regularization),
        spacing_(surroundings_.bins().spacing() + 1e-100),
        bins_(surroundings_.bin_points().rows()),
        size_(bins_ <= policy::kDenseLabels
                  ? bins_
                  : std::max(policy::kSmallestPatch,
                             Index(std::sqrt(policy::kPatchWork / double(bins_))))) {}

  Answer evaluate(const Queries& queries, const Wanted& wanted) const {
    std::optional<Covariance::Waves> waves;
    if (wanted.factor) waves.emplace(kernel_.covariance, queries.points.cols(), spacing_);
    const Covariance::Waves* drawn = waves ? &*waves : nullptr;
    const Wanted means{wanted, false, false, wanted.factor};
    const bool summarized = is_summarized(queries, wanted);
    Answer usual = patches(size_).evaluate(queries, summarized ? means : wanted, drawn);
    if (!summarized && size_ >= std::min(bins_, policy::kGapPatch)) return usual;

    const PointSet& bins = surroundings_.bins();
    const Matrix places = bins.place(queries.points);
    const Fade fade(bins, places, bins.nearest(places, 1), policy::kGapSpacings * spacing_);
    if (summarized) {
      take_variances(summarized_variances(queries, wanted, rows_below(fade.kept, 0.5)), usual);
      return usual;
    }
    const std::vector<Index> rows = rows_below(fade.kept, 1);
    if (rows.empty()) return usual;
    const Answer large = patches(policy::kGapPatch).evaluate(queries.select(rows), means, drawn);
    Answer sum = Answer::zero(queries.size(), large);
    for (Index i = 0; i < queries.size(); ++i)
      sum.add(i, usual, i, fade.kept[i], &fade.gradients(i, 0));
    const Matrix opposite = -fade.gradients;
    for (Index j = 0; const Index i : rows)
      sum.add(i, large, j++, 1 - fade.kept[i], &opposite(i, 0));
    take_variances(std::move(usual), sum);
    return sum;
  }

 private:
  static void take_variances(Answer from, Answer& to) {
    to.variances = std::move(from.variances);
    to.gradient_variances = std::move(from.gradient_variances);
  }

  /// Whether one large patch would spend more on the queries' variances than on its summaries.
  bool is_summarized(const Queries& queries, const Wanted& wanted) const {
    return (wanted.variance || wanted.gradient_variance) && size_ == bins_ &&
           bins_ > 3 * policy::kSmallestPatch && queries.points.cols() <= policy::kFewCoordinates &&
           queries.size() > policy::kQueriesALabel * bins_;
  }

  /// Summaries do not reach across gaps, so the queries there get the exact variances.
  Answer summarized_variances(const Queries& queries, const Wanted& wanted,
                              const std::vector<Index>& in_gaps) const {
    const Wanted only{{}, wanted.variance, wanted.gradient_variance};
    Answer answer = patches(policy::kSmallestPatch).variances_of(patches(size_), queries, only);
    if (in_gaps.empty()) return answer;
    const Answer exact = patches(size_).evaluate(queries.select(in_gaps), only, nullptr);
    if (only.variance) answer.variances(in_gaps, Eigen::all) = exact.variances;
    if (only.gradient_variance)
      answer.gradient_variances(in_gaps, Eigen::all) = exact.gradient_variances;
    return answer;
  }

  const Patches& patches(Index size) const {
    const std::lock_guard lock(guard_);
    return patches_.try_emplace(size, kernel_, surroundings_, size).first->second;
  }

  const Kernel& kernel_;
  Surroundings surroundings_;
  double spacing_;
  Index bins_;
  Index size_;
  mutable std::mutex guard_;
  mutable std::map<Index, Patches> patches_;
};

Kriging::Kriging(Observations observations, Kernel kernel)
    : observations_(std::move(observations)), kernel_(std::move(kernel)) {}

Kriging::~Kriging() = default;

Answer Kriging::evaluate(const Queries& queries, const Wanted& wanted) const {
  {
    const std::lock_guard lock(guard_);
    if (!solver_) solver_ = std::make_unique<Solver>(observations_, kernel_);
  }
  Answer answer = solver_->evaluate(queries, wanted);
  answer.variances = kernel_.amplitude * answer.variances.array() + kernel_.least_variance;
  answer.gradient_variances *= kernel_.amplitude;
  return answer;
}

Archive Kriging::save() const {
  Archive archive;
  archive.put("type", std::string(kType));
  archive.put("points", observations_.points);
  archive.put("values", observations_.values);
  archive.put("shares", observations_.shares);
  archive.put("covariance", kernel_.covariance.save());
  archive.put("regularization", kernel_.regularization);
  archive.put("amplitude", kernel_.amplitude);
  archive.put("filter", save_filter(kernel_.filter));
  archive.put("filter regularization", kernel_.filter_regularization);
  archive.put("least variance", kernel_.least_variance);
  archive.put("metric", kernel_.nearness.map);
  return archive;
}

SharedPosterior Kriging::load(const Archive& archive, Index coordinates, Index outputs) {
  Observations observations{archive.get<Matrix>("points"), archive.get<Matrix>("values"),
                            archive.get<Vector>("shares")};
  const Index count = observations.shares.size();
  Archive::require(count > 0 && has_shape(observations.points, count, coordinates) &&
                       has_shape(observations.values, count, outputs) &&
                       observations.points.allFinite() && (observations.shares.array() > 0).all(),
                   "kriged labels");
  return std::make_shared<Kriging>(
      std::move(observations),
      Kernel{Covariance::load(archive.child("covariance"), coordinates),
             archive.get<double>("regularization"), archive.get<double>("amplitude"),
             load_filter(archive.child("filter")), archive.get<double>("filter regularization"),
             archive.get<double>("least variance"), Metric::load(archive, coordinates)});
}

}  // namespace heatfold
