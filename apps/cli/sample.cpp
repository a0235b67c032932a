#include "cloud_input.hpp"
#include "sample_input.hpp"

namespace heatfold::cli {
namespace {

std::vector<std::string> coordinate_names(Index count) {
  if (count > 3) return numbered("x", count);
  const std::vector<std::string> names = {"x", "y", "z"};
  return {names.begin(), names.begin() + count};
}

class SampleCommand final : public Command {
 public:
  void declare(Options& options) override {
    input_.declare(options,
                   "circle, sphere, torus (flat), ball, hemisphere, swiss-roll, embedded-torus or "
                   "spiral");
    options.add("--points N", input_.given.points, "Number of points (default 1000)");
    options.output("-o,--output FILE", output_, "The cloud").required();
  }

  Summary run() const override {
    const Sample cloud = sample(input_.shape, input_.options());
    const std::vector<std::string> names = coordinate_names(cloud.points.cols());
    write_table(output_, Table::of(cloud.points, names), cloud.points);
    return Summary()
        .add("points", cloud.points.rows())
        .add("dimension", cloud.dimension)
        .add("ambient", cloud.points.cols());
  }

 private:
  SampleInput input_;
  std::string output_;
};

const Register<SampleCommand> kSample("sample", "Draw a seeded cloud on a known shape");

}  // namespace
}  // namespace heatfold::cli
