#include "heatfold/core/progress.hpp"

#include <utility>

namespace heatfold {
namespace {

thread_local const ProgressListener::Callback* listener = nullptr;
thread_local std::string_view stage;

}  // namespace

ProgressListener::ProgressListener(Callback callback)
    : callback_(std::move(callback)), outer_(std::exchange(listener, &callback_)) {}

ProgressListener::~ProgressListener() { listener = outer_; }

Stage::Stage(std::string_view name) : outer_(stage) {
  if (listener != nullptr) (*listener)(name, 0);
  stage = name;
}

Stage::~Stage() { stage = outer_; }

void report_progress(double fraction) {
  if (listener != nullptr) (*listener)(stage, fraction);
}

}  // namespace heatfold
