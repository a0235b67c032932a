#include <heatfold/analysis/compare.hpp>
#include <heatfold/kernel/weights.hpp>
#include <heatfold/laplacian/learnt_spectrum.hpp>
#include <heatfold/manifolds/heat_kernel.hpp>
#include <heatfold/report/results.hpp>
#include <iostream>

using namespace heatfold;

int main() try {
  const Matrix cloud = sample("sphere", {.points = 4000}).points;
  const LearntSpectrum spectrum = learn_spectrum(PointCloud(cloud), {.modes = 49});

  const Matrix x = cloud.topRows(500);
  const Matrix learnt =
      spectrum.kernel(level_weights(Heat{0.25}, spectrum), x, x) / spectrum.volume();
  const Matrix exact = heat_kernel(Manifold::named("sphere"), 0.25, x, x);
  std::cout << "relative error " << (learnt - exact).norm() / exact.norm() << '\n';

  const Comparison table = compare("sphere", {}, {.points = {2000, 4000, 8000}, .times = {0.25}});
  write_html("compare.html", comparison_report(table));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
