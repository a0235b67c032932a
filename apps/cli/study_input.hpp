#pragma once

#include "command.hpp"
#include "heatfold/analysis/study.hpp"

namespace heatfold::cli {

/// The arguments that `rates` and `curve` share, all but the manifold.
struct StudyInput {
  StudyOptions given;
  std::vector<std::string> filters;
  std::vector<double> orders;
  std::optional<double> iterations;
  bool gradient = false;
  bool curved = false;

  void declare(Options& options);
  StudyOptions options() const;
};

/// The study's rows, its slopes if it has any, and its notes.
Summary summary_of(const StudyOptions& options, const Study& study);

}  // namespace heatfold::cli
