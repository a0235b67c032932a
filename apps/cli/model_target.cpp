#include "model_target.hpp"

#include "heatfold/core/error.hpp"
#include "heatfold/io/columns.hpp"

namespace heatfold::cli {

Index output_named(const Model& model, const std::string& name) {
  const std::vector<std::string>& targets = model.schema().targets;
  if (model.outputs() == 1 || model.is_classifier()) return 0;
  const Index output = find_column(Table::of(Matrix(0, model.outputs()), targets), name);
  if (output >= 0) return output;
  std::string names;
  for (const std::string& target : targets) names += " '" + target + "'";
  throw InputError("the model has several targets; name one with --target:" + names);
}

}  // namespace heatfold::cli
