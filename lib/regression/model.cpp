#include "heatfold/regression/model.hpp"

#include <fmt/format.h>

#include "geometry/spatial_order.hpp"
#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/core/parallel.hpp"
#include "heatfold/laplacian/learnt_spectrum.hpp"
#include "regression/classes.hpp"
#include "regression/domain_mesh.hpp"
#include "regression/fields/field_values.hpp"
#include "regression/model_parts.hpp"
#include "regression/tangent_spaces.hpp"

namespace heatfold {
namespace {

Prediction sized_prediction(const Model& model, Index count, const PredictOptions& wanted) {
  const Index outputs = model.outputs();
  const Index slopes = outputs * model.ambient_dimension();
  if (wanted.hessian) {
    require_memory(
        2.0 * sizeof(double) * double(count) * double(slopes * model.ambient_dimension()),
        "the Hessians");
  }
  Prediction result{Evaluation::zero(count, outputs, model.ambient_dimension(),
                                     {wanted.gradient, wanted.hessian, wanted.laplacian})};
  if (wanted.std) result.std.resize(count, outputs);
  if (wanted.latent_std) result.latent_std.resize(count, outputs);
  if (wanted.gradient_std) result.gradient_std.resize(count, slopes);
  if (wanted.divergence) result.divergence.resize(count, 1);
  if (wanted.curl) result.curl.resize(count, 1);
  return result;
}

void evaluate_field_rows(const Model::Parts& parts, const MatrixView& points,
                         std::span<const Node> rows, const PredictOptions& options,
                         Prediction& result) {
  const Prediction some = evaluate_field(parts, Matrix(points(rows, Eigen::all)), options);
  for (Matrix Prediction::*table : std::initializer_list<Matrix Prediction::*>{
           &Prediction::values, &Prediction::gradients, &Prediction::std, &Prediction::latent_std,
           &Prediction::divergence, &Prediction::curl}) {
    if ((some.*table).size() != 0) (result.*table)(rows, Eigen::all) = some.*table;
  }
}

/// An exact spectrum's functions already have their derivatives along its manifold.
bool is_curved(const Model::Parts& parts) {
  return parts.domain && (parts.schema.geographic || parts.thickness > 0);
}

/// Fills the given rows of the result.
void evaluate_rows(const Model::Parts& parts, const MatrixView& points, std::span<const Node> rows,
                   const PredictOptions& options, Prediction& result) {
  const bool second = options.hessian || options.laplacian;
  const Matrix asked = points(rows, Eigen::all);
  Queries queries = queries_at(parts, asked);
  Wanted wanted{{options.gradient || (second && parts.responses[0].variance_power > 0),
                 options.hessian, options.laplacian},
                options.std || options.latent_std,
                options.gradient_std};
  TangentSpaces spaces;
  if (is_curved(parts) && (options.gradient || options.gradient_std || second)) {
    spaces =
        parts.schema.geographic
            ? TangentSpaces::of_sphere(queries.points, second)
            : TangentSpaces::of_cloud(parts.domain->laplacian, parts.thickness, queries.points,
                                      {.hessian = options.hessian, .laplacian = options.laplacian});
    if (second) wanted.gradient = wanted.hessian = true;
    if (options.gradient_std) queries.projections = spaces.projections();
  }
  Index first = 0;
  for (const Response& response : parts.responses) {
    Vector noise;
    Answer answer = response.function(queries, asked.rightCols(asked.cols() - parts.coordinates),
                                      wanted, noise);
    spaces.restrict(answer);
    response.link(answer, noise);
    const Index outputs = answer.values.cols();
    const auto put = [&](Matrix& whole, const auto& part) {
      const Index width = whole.cols() / parts.mean.size();
      if (width > 0) whole(rows, Eigen::seqN(first * width, outputs * width)) = part;
    };
    put(result.values, answer.values);
    put(result.gradients, answer.gradients);
    put(result.hessians, answer.hessians);
    put(result.laplacians, answer.laplacians);
    put(result.latent_std, answer.variances.cwiseSqrt().replicate(1, outputs));
    put(result.gradient_std, answer.gradient_variances.cwiseSqrt().replicate(1, outputs));
    if (options.std) put(result.std, (answer.variances + noise).cwiseSqrt().replicate(1, outputs));
    first += outputs;
  }
}

}  // namespace

std::vector<std::string> support_warnings(Index far, Index unlabelled) {
  std::vector<std::string> warnings;
  if (far > 0) {
    warnings.push_back(
        fmt::format("{} of the points lie far from the cloud or outside the domain, where "
                    "predictions are extrapolations",
                    far));
  }
  if (unlabelled > 0) {
    warnings.push_back(fmt::format(
        "{} of the points lie on a piece of the cloud that has no label, where predictions rest on "
        "the other pieces",
        unlabelled));
  }
  return warnings;
}

Model::Model(Parts parts) {
  for (const Response& response : parts.responses) {
    const Mixture& mixture = response.mixture;
    parts.mean.conservativeResize(parts.mean.size() + mixture.mean.size());
    parts.mean.tail(mixture.mean.size()) = mixture.mean;
  }
  if (parts.field && !parts.field->flat()) parts.mean.setZero(parts.field->parts());
  parts_ = std::make_shared<const Parts>(std::move(parts));
}

Index Model::ambient_dimension() const { return parts_->coordinates; }
Index Model::outputs() const { return parts_->mean.size(); }
bool Model::is_classifier() const { return parts_->sharpness.has_value(); }
bool Model::is_vector_field() const { return parts_->field != nullptr; }
const Schema& Model::schema() const { return parts_->schema; }
const FitSummary& Model::summary() const { return parts_->summary; }
const Labels& Model::labels() const { return parts_->labels; }
const RowVector& Model::prior_mean() const { return parts_->mean; }

RowVector Model::mean_covariates() const {
  const std::optional<Trend>& trend = parts_->responses[0].trend;
  return trend ? trend->centre : RowVector();
}

void require_queries(const Model::Parts& parts, const MatrixView& points) {
  const std::optional<Trend>& trend = parts.responses[0].trend;
  const Index covariates = trend ? trend->centre.size() : 0;
  if (points.cols() != parts.coordinates + covariates) {
    throw InputError(fmt::format("the points have {} coordinates, but the model has {}{}",
                                 points.cols(), parts.coordinates,
                                 trend ? fmt::format(", and then {} covariates", covariates) : ""));
  }
  require_finite(points, "points");
}

Queries queries_at(const Model::Parts& parts, const MatrixView& points) {
  const MatrixView places = points.leftCols(parts.coordinates);
  if (parts.domain && parts.domain->mesh) return parts.domain->mesh->locate(places).queries;
  return {places};
}

std::vector<std::vector<Node>> neighborly_blocks(const MatrixView& points, Index size) {
  const std::vector<Node> order = spatial_order(points.cwiseMax(-1e100).cwiseMin(1e100));
  std::vector<std::vector<Node>> blocks;
  for (Index first = 0; first < points.rows(); first += size)
    blocks.emplace_back(order.begin() + first,
                        order.begin() + std::min(first + size, points.rows()));
  return blocks;
}

Prediction Model::evaluate(const MatrixView& points, const PredictOptions& wanted) const {
  require_queries(*parts_, points);
  require_available(*parts_, wanted);
  Prediction result = sized_prediction(*this, points.rows(), wanted);
  if (points.rows() == 0) return result;
  // Blocks are as large as their derivatives allow, since their queries share patches.
  constexpr Index kBlockNumbers = 1 << 22;
  const Index d = ambient_dimension();
  const bool second = wanted.hessian || parts_->field || (wanted.laplacian && is_curved(*parts_));
  const bool bent = is_curved(*parts_) && (wanted.hessian || parts_->field);
  const Index width = second                ? d * d * std::max(outputs(), bent ? d : 1)
                      : wanted.gradient_std ? d * std::max(d, outputs())
                                            : d * outputs();
  const auto blocks = neighborly_blocks(points.leftCols(d), 1 + kBlockNumbers / (width + 16));
  const auto evaluate_block = [&](Index block) {
    (parts_->field ? evaluate_field_rows : evaluate_rows)(*parts_, points, blocks[block], wanted,
                                                          result);
  };
  // The first block has all threads for what the posteriors set up once.
  evaluate_block(0);
  parallel_for(std::ssize(blocks) - 1, 1, [&](Index /*begin*/, Index end) { evaluate_block(end); });
  if (wanted.support) {
    result.support = parts_->domain ? parts_->domain->support(points.leftCols(ambient_dimension()))
                                    : std::vector(points.rows(), Support::kLabels);
  }
  return result;
}

Matrix Model::predict(const MatrixView& points) const { return evaluate(points).values; }

Matrix Model::gradient(const MatrixView& points) const {
  return evaluate(points, {.gradient = true}).gradients;
}

Matrix Model::hessian(const MatrixView& points) const {
  return evaluate(points, {.hessian = true}).hessians;
}

Matrix Model::laplacian(const MatrixView& points) const {
  return evaluate(points, {.laplacian = true}).laplacians;
}

Matrix Model::std(const MatrixView& points) const { return evaluate(points, {.std = true}).std; }

Matrix Model::gradient_std(const MatrixView& points) const {
  return evaluate(points, {.gradient_std = true}).gradient_std;
}

Matrix Model::arrows(const MatrixView& points) const {
  if (!parts_->field) return gradient(points);
  return Bundle::embed(points, schema().geographic, predict(points));
}

Matrix Model::probabilities(const MatrixView& points) const {
  return probabilities_of_scores(predict(points));
}

Matrix Model::probabilities_of_scores(const MatrixView& scores) const {
  if (!parts_->sharpness) throw InputError("the model is not a classifier");
  return softmax(*parts_->sharpness * scores);
}

std::vector<Index> Model::classify(const MatrixView& points) const {
  const Matrix chances = probabilities(points);
  std::vector<Index> classes(chances.rows());
  for (Index i = 0; i < chances.rows(); ++i) chances.row(i).maxCoeff(&classes[i]);
  return classes;
}

bool Model::has_manifold_kernel() const { return !parts_->records.empty(); }

ManifoldKernel Model::manifold_kernel(Index modes, Index output) const {
  const std::vector<KernelRecord>& records = parts_->records;
  if (records.empty()) throw InputError("the model has no heat or Matérn kernel on a manifold");
  require_range("output", double(output), 0, double(outputs() - 1));
  const auto record_of = [&](Index t) -> const KernelRecord& {
    return records[std::min(t, std::ssize(records) - 1)];
  };
  ManifoldKernel result{
      parts_->spectrum, record_of(output).kernel, record_of(output).level_weights, parts_->filter,
      Vector::NullaryExpr(outputs(), [&](Index t) { return record_of(t).regularization; })};
  if (!result.spectrum) {
    result.spectrum = std::make_shared<LearntSpectrum>(
        learn_spectrum(parts_->domain->laplacian, {.modes = modes}));
  }
  if (result.kernel) result.weights = level_weights(*result.kernel, *result.spectrum);
  return result;
}

}  // namespace heatfold
