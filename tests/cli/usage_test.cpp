#include "cli/program.hpp"

namespace heatfold::testing {
namespace {

using ::testing::HasSubstr;
using Usage = Program;

TEST_F(Usage, HelpAndVersionSucceed) {
  const Outcome help = run("--help");
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.output, HasSubstr("--threads"));
  EXPECT_THAT(run("--version").output, ::testing::StartsWith("heatfold "));
}

TEST_F(Usage, ACommandIsRequired) {
  EXPECT_THAT(refused(""), HasSubstr("name a command"));
  EXPECT_THAT(refused("fitt"), HasSubstr("fitt"));
}

}  // namespace
}  // namespace heatfold::testing
