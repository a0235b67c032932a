#include <gmock/gmock.h>

#include "heatfold/core/error.hpp"
#include "heatfold/laplacian/learnt_spectrum.hpp"
#include "heatfold/manifolds/exact_spectrum.hpp"
#include "heatfold/regression/sums.hpp"
#include "regression/examples.hpp"

namespace heatfold {
namespace {

constexpr PredictOptions kEverything{true, true, true, true, true, true};

/// Every way to a model of the wave on the sphere.
class EveryModel : public testing::TestWithParam<std::string> {
 protected:
  static Model make(const std::string& way, const Example& data) {
    if (way == "learnt") {
      return fit(std::make_shared<LearntSpectrum>(learn_spectrum(PointCloud(data.points), {64})),
                 data.points, data.targets);
    }
    if (way == "primal" || way == "dual") {
      return fit(std::make_shared<ExactSpectrum>(Manifold::named("sphere"), way == "dual" ? 20 : 9),
                 data.points, data.targets);
    }
    return fit(data.points, data.targets, {.kernel = kernel_named(way)});
  }

  Matrix queries = sphere_points(400, 9);
};

TEST_P(EveryModel, DerivativesAgreeWithDifferencesAlongGreatCircles) {
  const Model model = make(GetParam(), wave_on_sphere(2500, 250, 0.05));
  const Prediction result = model.evaluate(queries, kEverything);
  const double step = 0.02;
  Matrix along = sphere_points(400, 10);
  along -= Vector(along.cwiseProduct(queries).rowwise().sum()).asDiagonal() * queries;
  along.rowwise().normalize();
  const Matrix ahead = model.predict(std::cos(step) * queries + std::sin(step) * along);
  const Matrix behind = model.predict(std::cos(step) * queries - std::sin(step) * along);
  EXPECT_LT(
      rms(result.gradients.cwiseProduct(along).rowwise().sum() - (ahead - behind) / (2 * step)),
      0.03);
  EXPECT_LT(rms(result.gradients.cwiseProduct(queries).rowwise().sum()), 0.01);

  Matrix bends(400, 1);
  for (Index i = 0; i < 400; ++i) {
    const Matrix hessian = result.hessians.row(i).reshaped(3, 3);
    bends(i, 0) = along.row(i).dot(along.row(i) * hessian);
    EXPECT_NEAR(hessian.trace(), result.laplacians(i, 0), 1e-9);
  }
  EXPECT_LT(rms(model.laplacian(queries) - result.laplacians), 1e-8);
  EXPECT_LT(rms(bends - (ahead + behind - 2 * result.values) / (step * step)), 0.3 * rms(bends));
}

TEST_P(EveryModel, ErrorBarsCoverValuesAndGradients) {
  // One fit's errors have few degrees of freedom, so pool several draws of the noise.
  constexpr Index kDraws = 8;
  Example data = wave_on_sphere(3000, 250, 0);
  data.targets = Matrix(data.targets.replicate(1, kDraws) +
                        noise(3000 * kDraws, 0.05, 3).reshaped(3000, kDraws));
  const Prediction result =
      make(GetParam(), data)
          .evaluate(queries, {.gradient = true, .std = true, .gradient_std = true});
  const Matrix errors = result.values - wave(queries).replicate(1, kDraws) +
                        noise(400 * kDraws, 0.05, 7).reshaped(400, kDraws);
  EXPECT_NEAR(coverage(errors, result.std), 0.95, 0.03);
  const Matrix slope_errors = result.gradients - wave_gradient(queries).replicate(1, kDraws);
  EXPECT_GT(coverage(slope_errors, result.gradient_std), 0.85);
  EXPECT_LT(rms(result.gradient_std), 3 * rms(slope_errors));
}

TEST_P(EveryModel, PredictsIdenticallyOnceSavedAndLoaded) {
  const Model model = make(GetParam(), wave_on_sphere(600, 250, 0.05));
  const Prediction result = model.evaluate(queries, kEverything);
  const Model loaded = Model::load(Archive::from_bytes(model.save().to_bytes("model"), "model"));
  const Prediction again = loaded.evaluate(queries, kEverything);
  EXPECT_TRUE(again.values == result.values && again.gradients == result.gradients &&
              again.hessians == result.hessians && again.std == result.std &&
              again.gradient_std == result.gradient_std);
  EXPECT_EQ(loaded.summary().verdict, model.summary().verdict);
  EXPECT_EQ(loaded.labels().size(), 250);
  if (GetParam() == "ambient") {
    EXPECT_THROW(loaded.manifold_kernel(), InputError);
  } else {
    EXPECT_NEAR(loaded.manifold_kernel(9).spectrum->eigenvalues()[1], 2, 0.05);
  }
}

TEST_P(EveryModel, DrawsCovarianceAndMeansAgreeWithTheLatentDeviation) {
  const Model model = make(GetParam(), wave_on_sphere(600, 100, 0.1));
  const Matrix some = queries.topRows(50);
  const Prediction at = model.evaluate(some, {.std = true, .latent_std = true});
  EXPECT_TRUE((at.latent_std.array() < at.std.array()).all());
  const Matrix covariance = model.covariance(some);
  EXPECT_TRUE(covariance.diagonal().cwiseSqrt().isApprox(at.latent_std.col(0), 1e-9));
  const Matrix errors = model.samples(some, 2000, 5).colwise() - at.values.col(0);
  EXPECT_LT((errors * errors.transpose() / 2000 - covariance).norm(), 0.2 * covariance.norm());
  EXPECT_NE(model.samples(some, 1, 5), model.samples(some, 1, 6));
  const GroupMeans all = model.mean_by(some, std::vector<Index>(50, 0));
  EXPECT_NEAR(all.values(0, 0), at.values.mean(), 1e-12);
  EXPECT_NEAR(all.latent_std(0, 0), std::sqrt(covariance.mean()), 1e-9);
}

INSTANTIATE_TEST_SUITE_P(Model, EveryModel,
                         testing::Values("auto", "heat", "matern", "ambient", "learnt", "primal",
                                         "dual"),
                         [](const auto& way) { return way.param; });

/// Waves of every length, with no noise: a fit interpolates them, and its labels have no variance.
Matrix rough(const Matrix& points) {
  Random random(5);
  Matrix sum = Matrix::Zero(points.rows(), 1);
  for (int wave = 0; wave < 200; ++wave) {
    const double frequency = std::exp(4 * random.uniform());
    const Vector direction = Vector::NullaryExpr(points.cols(), [&] { return random.normal(); });
    sum.array() +=
        (frequency * (points * direction).array() + wave).cos() / std::pow(frequency, 0.6);
  }
  return sum;
}

TEST(Model, ErrorBarsHoldBetweenLabelsThatHaveNoNoise) {
  const Matrix queries = sphere_points(2000, 9);
  for (const auto& [points, labels] : {std::pair{1000, 1000}, {8000, 8000}, {8000, 4000}}) {
    const Matrix cloud = sphere_points(points, 1);
    Matrix targets = rough(cloud);
    targets.bottomRows(points - labels).setConstant(NAN);
    const Prediction result =
        fit(cloud, targets, {.kernel = KernelChoice::kMatern}).evaluate(queries, {.std = true});
    EXPECT_NEAR(coverage(result.values - rough(queries), result.std), 0.945, 0.04) << labels;
  }
}

TEST(Model, ErrorBarsHoldAtTheNodesThatAThinnedGraphLeavesOut) {
  const Matrix cloud = sphere_points(20'000, 1);
  Matrix targets = rough(cloud);
  targets.bottomRows(19'000).setConstant(NAN);
  const Prediction result =
      fit(cloud, targets, {.kernel = KernelChoice::kMatern}).evaluate(cloud, {.std = true});
  const Matrix errors = result.values - rough(cloud);
  EXPECT_NEAR(coverage(errors, result.std), 0.945, 0.04);
  EXPECT_LT(errors.cwiseQuotient(result.std).cwiseAbs().maxCoeff(), 8);
}

TEST(Model, FlagsFarQueriesAndUnlabelledPiecesAndAdmitsItsDoubt) {
  Example data = wave_on_sphere(1600, 200, 0.05);
  data.points.bottomRows(600).col(0).array() += 50;
  data.points.row(300) << 1e6, 0, 0;
  const Model model = fit(data.points, data.targets);
  Matrix queries(4, 3);
  queries << 0, 0, 1, 50, 0, 1, 0, 0, 1e4, 1e200, 0, 0;
  const Prediction result = model.evaluate(queries, kEverything);
  EXPECT_THAT(result.support, testing::ElementsAre(Support::kLabels, Support::kUnlabelled,
                                                   Support::kFar, Support::kFar));
  EXPECT_NEAR(result.values(0, 0), 0, 0.1);
  EXPECT_NEAR(result.values(1, 0), model.prior_mean()[0], 0.05);
  EXPECT_LT((result.values.bottomRows(2).array() - model.prior_mean()[0]).abs().maxCoeff(), 1e-12);
  EXPECT_TRUE(result.gradients.bottomRows(2).isZero(1e-12));
  EXPECT_LT(result.std(0, 0), 0.1);
  EXPECT_TRUE((result.std.bottomRows(3).array() > 0.7).all());
  EXPECT_THAT(model.summary().warnings, testing::Contains(testing::HasSubstr("no label on 1")));
}

TEST(Model, ClassProbabilitiesAreCalibrated) {
  const Matrix points = sphere_points(3000, 1);
  const Matrix chance = (1 + (-4 * wave(points)).array().exp()).inverse();
  Random random(5);
  Matrix classes = chance.unaryExpr([&](double p) { return double(random.uniform() < p); });
  classes.bottomRows(2400).setConstant(NAN);
  const Model model = fit(points, classes, {.classify = true});
  const Matrix probabilities = model.probabilities(points);
  EXPECT_TRUE(probabilities.rowwise().sum().isOnes(1e-12));
  EXPECT_LT(rms(probabilities.col(1) - chance), 0.08);
  EXPECT_EQ(model.classify(points)[0], Index(probabilities(0, 1) > 0.5));
  EXPECT_GT(model.summary().validation_accuracy.value_or(0), 0.8);
}

TEST(Model, OneLabelAClassClaimsItsWholeCluster) {
  const auto clusters = [](Index count, std::uint64_t seed) {
    Example data{noise(6 * count, 1, seed).reshaped(count, 6), Matrix(count, 1)};
    for (Index i = 0; i < count; ++i) {
      data.targets(i, 0) = double(i % 3);
      data.points(i, i % 3) += 7;
    }
    return data;
  };
  Example data = clusters(450, 1);
  data.targets.bottomRows(447).setConstant(NAN);
  const Model model = Model::load(fit(data.points, data.targets, {.classify = true}).save());
  const Example truth = clusters(150, 2);
  const Matrix probabilities = model.probabilities(truth.points);
  double right = 0;
  for (Index i = 0; i < 150; ++i) right += probabilities(i, i % 3) / 150;
  EXPECT_GT(right, 0.9);
}

TEST(LabelSums, MergedBatchesEqualOneFit) {
  Example data = wave_on_sphere(900, 800, 0.1);
  data.targets.array() += 1e6;
  const Vector weights = Vector::LinSpaced(900, 1, 2);
  const auto basis = std::make_shared<ExactSpectrum>(Manifold::named("sphere"), 9);
  LabelSums sums;
  for (const Index first : {800, 0, 500, 100, 200, 700, 300, 600, 400}) {
    const LabelSums batch(*basis, data.points.middleRows(first, 100),
                          data.targets.middleRows(first, 100), weights.segment(first, 100));
    sums += LabelSums::load(batch.save());
  }
  const Model merged = Model::load(fit(basis, sums).save());
  const Model whole = fit(basis, data.points, data.targets, {.weights = weights});
  const Matrix queries = sphere_points(100, 9);
  EXPECT_EQ(sums.labels(), 800);
  EXPECT_LT(rms(merged.predict(queries) - whole.predict(queries)), 1e-8);
  EXPECT_NEAR(merged.summary().validation_rmse[0], whole.summary().validation_rmse[0], 0.003);
  EXPECT_TRUE(merged.std(queries).isApprox(whole.std(queries), 0.05));
  const ExactSpectrum other(Manifold::named("sphere"), 3);
  EXPECT_THROW(sums += LabelSums(other, data.points, data.targets), InputError);
}

}  // namespace
}  // namespace heatfold
