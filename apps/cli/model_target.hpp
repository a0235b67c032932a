#pragma once

#include <string>

#include "heatfold/regression/model.hpp"

namespace heatfold::cli {

/// The number of the model's target of that name. A model with one target takes any name.
Index output_named(const Model& model, const std::string& name);

}  // namespace heatfold::cli
