#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "cli/program.hpp"

namespace heatfold::testing {
namespace {

using std::numbers::pi;
using ExactCommands = Program;

TEST_F(ExactCommands, KernelGivesTheLogarithmOfAValueThatUnderflows) {
  const auto result = json("kernel circle --time 1e-4 --distance 2");
  EXPECT_EQ(result["value"], 0);
  EXPECT_NEAR(result["log_value"], -1e4 - std::log(4e-4 * pi) / 2, 1e-9);
}

TEST_F(ExactCommands, KernelTakesPointsInEitherForm) {
  const double product =
      double(json("kernel circle --time 0.3 --distance 1.5707963267948966")["value"]) *
      double(json("kernel circle --time 0.3 --from=-1 --to=-1")["value"]);
  EXPECT_NEAR(json("kernel torus --time 0.3 --from -1,0 --to -1,1.5707963267948966")["value"],
              product, 1e-14);
  EXPECT_NEAR(json("kernel torus --time 0.3 --from 1,0,1,0 --to 1,0,0,-1")["value"], product,
              1e-14);
  refused("kernel torus --time 1 --distance 1");
  refused("kernel sphere --time 1");
  EXPECT_THAT(refused("kernel ball --time 1 --from 0,0 --to 1,1"), ::testing::HasSubstr("--to"));
}

TEST_F(ExactCommands, ASampleIsRefinedAndCompared) {
  json("sample sphere --points 3000 --radius 2 --ambient 7 -o cloud.npy");
  const auto spectrum = json("spectrum cloud.npy --modes 9 --refine");
  EXPECT_EQ(spectrum["refined"], true);
  EXPECT_NEAR(spectrum["eigenvalues"][8], 1.5, 1e-5);
  const auto rows = json(
      "compare sphere --cloud cloud.npy --points 1500,3000 --time 2 --modes 36 --refine")["rows"];
  ASSERT_EQ(rows.size(), 2);
  EXPECT_LT(rows[1]["heat_error"], 2e-4);
  refused("compare torus --dim 2 --cloud cloud.npy");
}

TEST_F(ExactCommands, SpectrumSaysWhenItCannotRefine) {
  json("sample hemisphere -o cloud.csv");
  const auto result = json("spectrum cloud.csv --modes 5 --refine");
  EXPECT_EQ(result["refined"], false);
  EXPECT_THAT(result["warnings"].dump(), ::testing::HasSubstr("boundary"));
  EXPECT_EQ(result["eigenvalues"], json("spectrum cloud.csv --modes 5")["eigenvalues"]);
}

TEST_F(ExactCommands, FitUsesEachExactKernel) {
  json("sample sphere --points 150 --radius 3 -o cloud.csv");
  const Matrix labelled = load("cloud.csv", {"x", "y", "z", "z"});
  save("train.csv", labelled, {"x", "y", "z", "height"});
  write("query.csv", "x,y,z\n3,0,0\n");
  for (const std::string kernel :
       {"auto", "matern", "power-law --exponent 4", "relu-tangent", "laplace --length 6"}) {
    json("fit train.csv --target height --manifold sphere -o model --kernel " + kernel);
    json("predict model query.csv --gradient -o out.csv");
    EXPECT_LT((load("out.csv", {"prediction", "grad_x", "grad_z"}) - Matrix{{0, 0, 1}}).norm(), 0.1)
        << kernel;
  }
  refused("fit train.csv --target height --kernel laplace -o model");
  refused("fit train.csv --target height --manifold ball -o model");
}

}  // namespace
}  // namespace heatfold::testing
