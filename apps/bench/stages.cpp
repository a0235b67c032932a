// Times each feature through the C++ interface, for features.py, which makes the files:
//   heatfold_stages CLOUD.npy QUERIES.npy MODEL FEATURE...
// The cloud's last column is the target. Prints a feature and its seconds on each line.

#include <chrono>
#include <functional>
#include <iostream>
#include <map>

#include "heatfold/analysis/study.hpp"
#include "heatfold/io/table.hpp"
#include "heatfold/laplacian/diffusion.hpp"
#include "heatfold/laplacian/refine.hpp"
#include "heatfold/regression/fit.hpp"

namespace {

using namespace heatfold;

void time_features(const std::vector<std::string>& words) {
  const Matrix table = read_table(words.at(0)).numbers;
  const Matrix points = table.leftCols(table.cols() - 1);
  const Matrix targets = table.rightCols(1);
  const Matrix queries = read_table(words.at(1)).numbers;
  const std::string& path = words.at(2);
  const PointCloud cloud(points);
  const Model model = Model::read(path);

  std::map<std::string, std::function<void()>> features = {
      {"read", [&] { read_table(words[0]); }},
      {"neighbours", [&] { cloud.index().nearest(cloud.nodes(), 20); }},
      {"laplacian", [&] { Laplacian{PointCloud(points)}; }},
      {"eigenpairs", [&] { learn_spectrum(PointCloud(points)); }},
      {"refinement", [&] { refine_spectrum(Laplacian(PointCloud(points)), {.modes = 50}); }},
      {"predict", [&] { model.predict(queries); }},
      {"gradient", [&] { model.gradient(queries); }},
      {"laplacian of a fit", [&] { model.laplacian(queries); }},
      {"error bars", [&] { model.std(queries); }},
      {"diffusion", [&] { heat_flow(Laplacian(PointCloud(points)), points.leftCols(1), 0.01); }},
      {"rates", [&] { rate_study({}); }},
      {"save", [&] { model.write(path + ".copy"); }},
      {"load", [&] { Model::read(path); }}};
  for (const std::string_view kernel : kKernelNames) {
    features["fit " + std::string(kernel)] = [&, kernel] {
      fit(points, targets, {.kernel = kernel_named(kernel)});
    };
  }
  for (const std::string_view filter : kFilterNames) {
    features["filter " + std::string(filter)] = [&, filter] {
      fit(points, targets, {.kernel = KernelChoice::kHeat, .filter = filter_named(filter)});
    };
  }
  for (size_t i = 3; i < words.size(); ++i) {
    const auto start = std::chrono::steady_clock::now();
    features.at(words[i])();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::cout << words[i] << '\t' << seconds.count() << '\n';
  }
}

}  // namespace

int main(int count, char** words) {
  try {
    time_features({words + 1, words + count});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
