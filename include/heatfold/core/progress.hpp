#pragma once

#include <functional>
#include <string_view>

namespace heatfold {

/// While it lives, hears of the work that its own thread starts, and is called on that thread
/// alone. A callback that throws cancels the work: the exception reaches the caller.
class ProgressListener {
 public:
  using Callback = std::function<void(std::string_view stage, double fraction)>;

  explicit ProgressListener(Callback callback);
  ~ProgressListener();
  ProgressListener(const ProgressListener&) = delete;
  ProgressListener& operator=(const ProgressListener&) = delete;

 private:
  Callback callback_;
  const Callback* outer_;
};

/// Names the work in its scope. `name` must outlive it.
class Stage {
 public:
  explicit Stage(std::string_view name);
  ~Stage();
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

 private:
  std::string_view outer_;
};

/// Tells the listener how far the open Stage is, and so gives it a chance to cancel.
void report_progress(double fraction);

}  // namespace heatfold
