#include "heatfold/io/columns.hpp"

#include <cmath>
#include <numbers>

#include "scratch.hpp"

namespace heatfold::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

Table table_named(const Words& names) {
  const auto columns = Index(names.size());
  return Table::of(Vector::LinSpaced(4 * columns, 0.1, 0.9).reshaped(4, columns), names);
}

Schema chosen(const Words& names, const ColumnChoice& choice = {}) {
  Words warnings;
  return choose_columns(table_named(names), choice, warnings);
}

TEST(Columns, CoordinatesAreChosenInTheStatedOrder) {
  EXPECT_THAT(chosen({"x", "y", "z", "Longitude", "lat_deg"}).coordinates,
              ElementsAre("lat_deg", "Longitude"));
  EXPECT_THAT(chosen({"w", "Z", "Y", "X"}).coordinates, ElementsAre("X", "Y", "Z"));
  EXPECT_THAT(chosen({"w", "x", "y", "z"}, {.targets = {"y"}}).coordinates,
              ElementsAre("w", "x", "z"));
  EXPECT_THAT(
      chosen({"Unnamed: 0", "pointID", "index", "grid", "refractive_index", "w"}, {.others = {"w"}})
          .coordinates,
      ElementsAre("grid", "refractive_index"));
  EXPECT_THAT(chosen({"id", "a", "b"}, {.coordinates = {"B", "id"}}).coordinates,
              ElementsAre("b", "id"));
  EXPECT_THAT(refusal([] {
                chosen({"a", "b"}, {.coordinates = {"a", "b"}, .targets = {"b"}});
              }),
              HasSubstr("two uses"));
  EXPECT_THAT(refusal([] { chosen({"id", "b"}, {.targets = {"b"}}); }), HasSubstr("--coords"));
}

TEST(Columns, OnlyLatitudeAndLongitudeAloneGoOnTheSphere) {
  EXPECT_TRUE(chosen({"lon", "lat", "depth"}, {.coordinates = {"lon", "lat"}}).geographic);
  EXPECT_FALSE(
      chosen({"lon", "lat", "depth"}, {.coordinates = {"lon", "lat", "depth"}}).geographic);
  EXPECT_FALSE(chosen({"lon", "lat"}, {.planar = true}).geographic);
  EXPECT_FALSE(chosen({"latency", "length"}).geographic);
  const Table swapped = Table::of(Matrix{{120, 10}}, {"lat", "lon"});
  EXPECT_THAT(refusal([&] { points_of(swapped, chosen({"lat", "lon"})); }), HasSubstr("-90 to 90"));
}

TEST(Columns, AModelFindsItsCoordinatesInAnotherTable) {
  const Matrix row{{1.5, 2.5, 3.5}};
  const Schema named{.coordinates = {"a", "b c"}};
  EXPECT_EQ(points_of(Table::of(row, {"B_C", "t", "A"}), named), (Matrix{{3.5, 1.5}}));
  EXPECT_EQ(points_of(Table::of(row.leftCols(2)), named), row.leftCols(2));
  EXPECT_THAT(refusal([&] {
                points_of(Table::of(row, {"a", "b", "c"}), named);
              }),
              HasSubstr("'b c'"));
  EXPECT_THAT(refusal([&] { points_of(Table::of(row), named); }), HasSubstr("without a header"));

  const Schema unnamed{.coordinates = {"col1", "col2"}, .targets = {"col0"}};
  EXPECT_EQ(points_of(Table::of(row), unnamed), row.rightCols(2));
  EXPECT_EQ(points_of(Table::of(row.leftCols(2)), unnamed), row.leftCols(2));
  EXPECT_EQ(points_of(Table::of(row, {"id", "p", "q"}), {}, 2), row.rightCols(2));
  EXPECT_THAT(
      match_columns(Table::of(row, {"Longitude", "t", "Latitude"}), chosen({"lat", "lon"}), 3)
          .coordinates,
      ElementsAre("Latitude", "Longitude"));
}

TEST(Columns, APlainMatrixIsHandedOverWithoutACopy) {
  Table table = table_named({"a", "b"});
  const double* numbers = table.numbers.data();
  EXPECT_EQ(take_points(table, {.coordinates = {"a", "b"}}).data(), numbers);
  EXPECT_EQ(table.rows(), 4);
}

TEST(Columns, ClassesAreSortedAndNumbered) {
  const Table table = parse_table("a,kind,n\n.1,oak,10\n.2,NA,9\n.3,None,\n.4,oak,9\n", "t.csv");
  Words warnings;
  const Schema words = choose_columns(table, {.targets = {"kind"}, .classify = true}, warnings);
  EXPECT_THAT(words.classes, ElementsAre("None", "oak"));
  const Matrix numbers = targets_of(table, words);
  EXPECT_THAT(std::vector(numbers.data(), numbers.data() + 4),
              ElementsAre(1, ::testing::IsNan(), 0, 1));
  EXPECT_THAT(choose_columns(table, {.targets = {"n"}, .classify = true}, warnings).classes,
              ElementsAre("9", "10"));
}

TEST(Geographic, DerivativesAreEastAndNorthPerRadian) {
  const Matrix degrees{{30, 40}, {-70, 200}, {90, 15}, {0, -180}};
  const Matrix points = to_unit_sphere(degrees);
  for (Index row = 0; row < degrees.rows(); ++row) {
    const double latitude = degrees(row, 0) * std::numbers::pi / 180;
    const double longitude = degrees(row, 1) * std::numbers::pi / 180;
    // f = x = cos(latitude) cos(longitude), whose Hessian is −f times the tangent projection.
    const Eigen::RowVector3d p = points.row(row);
    const Eigen::Matrix3d projection = Eigen::Matrix3d::Identity() - p.transpose() * p;
    const Matrix gradient = geographic_gradients(p, projection.row(0));
    EXPECT_NEAR(gradient(0, 0), -std::sin(longitude), 1e-14);
    EXPECT_NEAR(gradient(0, 1), -std::sin(latitude) * std::cos(longitude), 1e-14);
    const Matrix hessian = geographic_hessians(p, Matrix(-p.x() * projection.reshaped(1, 9)));
    EXPECT_LT((hessian + p.x() * Matrix{{1, 0, 0, 1}}).norm(), 1e-14);
  }
  EXPECT_EQ(points.row(3), to_unit_sphere(Matrix{{0, 180}}));
}

TEST(Geographic, GradientErrorBarsTurnLikeACovariance) {
  const Matrix point = to_unit_sphere(Matrix{{50, 20}});
  const auto axes = east_and_north(point.row(0));
  const Eigen::Matrix3d covariance = axes.transpose() * Eigen::Matrix2d{{4, 1}, {1, 9}} * axes;
  const Matrix deviations = covariance.diagonal().cwiseSqrt().transpose();
  EXPECT_LT((geographic_gradient_std(point, deviations) - Matrix{{2, 3}}).norm(), 1e-12);
}

}  // namespace
}  // namespace heatfold::testing
