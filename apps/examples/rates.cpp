#include <heatfold/analysis/study.hpp>
#include <heatfold/report/results.hpp>
#include <iostream>

using namespace heatfold;

int main() try {
  const Study study = rate_study({.manifold = "circle", .kernel = "matern", .repeats = 3},
                                 {.labels = {500, 1000, 2000, 4000}});
  if (const auto& slopes = study.series[0].slopes) {
    std::cout << "slope " << slopes->measured << ", theory " << slopes->theory << '\n';
  }
  write_html("rates.html", study_report(study));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
