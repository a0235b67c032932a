#pragma once

#include "heatfold/geometry/stencil.hpp"
#include "heatfold/kernel/field.hpp"

namespace heatfold {

/// Functions known at a cloud's nodes, and extended by its stencil.
class StencilField final : public Field {
 public:
  static constexpr const char* kType = "stencil field";

  StencilField(Stencil stencil, Matrix node_values);

  const Stencil& stencil() const { return stencil_; }
  const Matrix& node_values() const { return node_values_; }

  Evaluation evaluate(const MatrixView& points, Derivatives wanted) const override;

  Archive save() const override;
  static std::shared_ptr<const StencilField> load(const Archive& archive);

 private:
  Stencil stencil_;
  Matrix node_values_;
};

}  // namespace heatfold
