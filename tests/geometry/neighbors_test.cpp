#include "heatfold/geometry/neighbors.hpp"

#include <gtest/gtest.h>

#include "heatfold/geometry/point_cloud.hpp"
#include "shapes.hpp"

namespace heatfold {
namespace {

void expect_brute_force_answer(const Matrix& points, const Matrix& queries, Index count) {
  const NeighborTable table = NeighborIndex(points).nearest(queries, count);
  ASSERT_EQ(table.nodes.cols(), std::min(count, points.rows()));
  for (Index i = 0; i < queries.rows(); ++i) {
    const Vector distances = (points.rowwise() - queries.row(i)).rowwise().squaredNorm();
    const Vector nearest = shapes::lowest({distances.begin(), distances.end()}, table.nodes.cols());
    ASSERT_TRUE(table.squared_distances.row(i).transpose().isApprox(nearest, 1e-12)) << i;
    ASSERT_TRUE(distances(table.nodes.row(i)).isApprox(nearest, 1e-12)) << i;
  }
}

TEST(Neighbors, MatchBruteForceInAnyDimension) {
  for (const Index coordinates : {1, 2, 3, 4, 7, 60}) {
    for (const Index count : {1, 5, 24, 70, 300}) {
      SCOPED_TRACE(::testing::Message() << coordinates << " coordinates, " << count);
      expect_brute_force_answer(shapes::normal(1500, coordinates, 1),
                                shapes::normal(40, coordinates, 2), count);
    }
  }
}

// Queries in spatial order share pools of points, and a large cloud has a tree for each thread.
TEST(Neighbors, MatchBruteForceAlongASortedCloudWhoseDensityJumps) {
  for (const Index coordinates : {3, 12, 40}) {
    Matrix points = shapes::lifted(shapes::sphere(40'000), coordinates);
    points.topRows(10'000) = (1e-7 * points.topRows(10'000)).rowwise() + RowVector(points.row(0));
    const PointCloud cloud(points, Merging::kCopies);
    for (const Index first : {0, 9'900, 19'900, 29'900}) {
      for (const Index count : {2, 24}) {
        expect_brute_force_answer(cloud.nodes(), cloud.nodes().middleRows(first, 200), count);
      }
    }
  }
}

TEST(Neighbors, SettleTiesTheSameWayWhateverWasAskedBefore) {
  const Matrix points = shapes::grid(17, 17);
  expect_brute_force_answer(points, points, 11);
  const NeighborIndex index(points);
  const NeighborTable table = index.nearest(points, 11);
  for (Index i = 0; i < points.rows(); ++i) {
    EXPECT_EQ(index.nearest(points.row(i), 11).nodes.row(0), table.nodes.row(i));
  }
}

TEST(Neighbors, GiveAllPointsWhenAskedForMore) {
  expect_brute_force_answer(shapes::normal(6, 3, 1), shapes::normal(5, 3, 2), 10);
}

TEST(Neighbors, KeepTheirDigitsInTightFarClusters) {
  Matrix points = shapes::normal(2000, 40, 1);
  points.topRows(1000).array() += 1e3;
  expect_brute_force_answer(points, points.middleRows(980, 40), 10);
}

TEST(Neighbors, ARoughSearchOfALargeCloudFindsNearlyAll) {
  Matrix points = 0.05 * shapes::normal(20'000, 256, 1);
  points.leftCols(12) += shapes::normal(20'000, 12, 2);
  const NeighborIndex index(points);
  const Matrix rough = index.nearest(points, 15, Recall::kMost).squared_distances.topRows(500);
  const Vector last = index.nearest(points.topRows(500), 15).squared_distances.col(14);
  EXPECT_GT(((rough.colwise() - last).array() <= 0).count(), 0.95 * 500 * 15);
}

}  // namespace
}  // namespace heatfold
