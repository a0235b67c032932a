#include "heatfold/core/error.hpp"
#include "heatfold/io/columns.hpp"
#include "support.hpp"

namespace heatfold::python {
namespace {

using Names = std::vector<std::string>;

Table table_of(Matrix numbers, const Names& names) {
  Table table = Table::of(std::move(numbers), names);
  table.source = "X";
  return table;
}

Schema schema_of_columns(const Names& names, bool planar) {
  Names unheard;
  return choose_columns(table_of(Matrix(0, std::ssize(names)), names),
                        {.coordinates = names, .planar = planar}, unheard);
}

Matrix read_points(const std::filesystem::path& path, const Names& coordinates, bool planar) {
  Table table = read_table(path);
  Names unheard;
  return take_points(
      table, choose_columns(table, {.coordinates = coordinates, .planar = planar}, unheard));
}

}  // namespace

void bind_tables(nb::module_& module) {
  auto type = record<Schema>(module, "Schema", "The names by which a model finds its columns.");
  add_pickling(type);
  type.def(nb::init<>())
      .def_rw("coordinates", &Schema::coordinates)
      .def_rw("geographic", &Schema::geographic)
      .def_rw("targets", &Schema::targets)
      .def_rw("classes", &Schema::classes);

  module.def("schema_of_columns", &schema_of_columns, "names"_a, "planar"_a);
  module.def(
      "points_of",
      [](const MatrixView& numbers, const Names& names, const Schema& schema, Index count) {
        const Table table = table_of(numbers, names);
        return points_of(table, match_columns(table, schema, count));
      },
      "numbers"_a, "names"_a, "schema"_a, "count"_a);
  module.def("geographic_gradients", &geographic_gradients, "points"_a, "gradients"_a);
  module.def("geographic_gradient_std", &geographic_gradient_std, "points"_a, "std"_a);
  module.def("geographic_hessians", &geographic_hessians, "points"_a, "hessians"_a);

  module.def(
      "to_unit_sphere",
      [](const MatrixView& degrees) {
        const Names names = {"latitude", "longitude"};
        if (degrees.cols() != 2) throw InputError("the columns must be latitude and longitude");
        return points_of(table_of(degrees, names), {.coordinates = names, .geographic = true});
      },
      "degrees"_a, "Rows of latitude and longitude in degrees, as points of the unit sphere.");
  module.def(
      "read_points", &read_points, "path"_a, nb::kw_only(), "coordinates"_a = Names(),
      "planar"_a = false, kUnlocked,
      "The points of a file (CSV, NPY, PLY, LAS, ...), chosen as the command chooses them.\n\n"
      "Latitude and longitude go on the unit sphere, unless `planar`.");
}

}  // namespace heatfold::python
