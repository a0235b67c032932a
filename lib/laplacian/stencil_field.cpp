#include "heatfold/laplacian/stencil_field.hpp"

namespace heatfold {

StencilField::StencilField(Stencil stencil, Matrix node_values)
    : stencil_(std::move(stencil)), node_values_(std::move(node_values)) {}

Evaluation StencilField::evaluate(const MatrixView& points, Derivatives wanted) const {
  return stencil_.evaluate(node_values_, points, wanted);
}

Archive StencilField::save() const {
  Archive archive;
  archive.put("type", std::string(kType));
  archive.put("stencil", stencil_.save());
  archive.put("values", node_values_);
  return archive;
}

std::shared_ptr<const StencilField> StencilField::load(const Archive& archive) {
  auto field = std::make_shared<const StencilField>(Stencil::load(archive.child("stencil")),
                                                    archive.get<Matrix>("values"));
  Archive::require(field->node_values().rows() == field->stencil().cloud().size(), "node values");
  return field;
}

}  // namespace heatfold
