#include <heatfold/io/columns.hpp>
#include <heatfold/regression/fit.hpp>
#include <heatfold/report/results.hpp>
#include <iostream>

using namespace heatfold;

int main() try {
  const Schema schema{.coordinates = {"lat", "lon"}, .geographic = true, .targets = {"y"}};
  const Table train = read_table("data/levitus_1000m/train.csv");
  const Matrix cloud = points_of(train, schema);
  const Model model = fit(cloud, targets_of(train, schema), {.schema = schema});  // NaN: no label

  const Table test = read_table("data/levitus_1000m/test.csv");
  const Prediction at = model.evaluate(points_of(test, schema), {.gradient = true, .std = true});
  const Matrix errors = at.values - targets_of(test, schema);
  std::cout << "test RMSE " << std::sqrt(errors.array().square().mean()) << '\n';

  model.write("ocean.model");
  write_html("ocean.html", fit_report(model, cloud));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
