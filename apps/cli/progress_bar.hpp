#pragma once

#include <chrono>
#include <string_view>

#include "heatfold/core/progress.hpp"

namespace heatfold::cli {

/// While it lives, shows the library's progress on one line of standard error.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();

 private:
  using Clock = std::chrono::steady_clock;

  void draw(std::string_view stage, double fraction);

  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_ = started_;
  ProgressListener listener_;
};

}  // namespace heatfold::cli
