// The Point Cloud Library's format, as text or plain binary.
#include <fmt/core.h>

#include "heatfold/core/limits.hpp"
#include "io/binary.hpp"
#include "io/bytes.hpp"
#include "io/formats.hpp"
#include "io/text.hpp"

namespace heatfold {
namespace {

/// Each line of the header, after its keyword.
class PcdHeader {
 public:
  explicit PcdHeader(Scanner& text) {
    while (!has("DATA")) {
      if (text.rest().empty()) throw InputError("the PCD header has no DATA line");
      Scanner line = text.line('#');
      const std::string_view keyword = line.word();
      lines_.insert_or_assign(keyword, line);
    }
  }

  bool has(std::string_view keyword) const { return lines_.contains(keyword); }
  Scanner& operator[](std::string_view keyword) {
    if (!has(keyword)) throw InputError(fmt::format("the PCD header has no {} line", keyword));
    return lines_.at(keyword);
  }

 private:
  std::map<std::string_view, Scanner> lines_;
};

/// A field with several values gives a column for each. Padding is named "_".
std::vector<RecordField> pcd_fields(PcdHeader& header) {
  std::vector<RecordField> fields;
  size_t offset = 0;
  while (!header["FIELDS"].done()) {
    const std::string name(header["FIELDS"].word().substr(0, 200));
    const std::string kind = lower_case(header["TYPE"].word());
    // PCL packs a colour's bytes into a field that it calls a float.
    const bool packed = name == "rgb" || name == "rgba";
    const Scalar type(packed ? 'u' : kind[0], header["SIZE"].count(8));
    const Index count =
        header.has("COUNT") ? header["COUNT"].count(kMaxColumns - Index(fields.size())) : 1;
    for (Index i = 0; i < count; ++i, offset += type.size()) {
      fields.push_back({count == 1 || name == "_" ? name : name + std::to_string(i), type, offset});
    }
  }
  if (fields.empty()) throw InputError("the PCD header names no fields");
  return fields;
}

Table read_pcd_text(Scanner& text, Index rows, const std::vector<RecordField>& fields) {
  ByteReader(text.rest()).take(rows, fields.size());
  std::vector<std::string> names(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) names[i] = fields[i].name;
  Matrix numbers = allocate_numbers(rows, Index(fields.size()));
  for (double& number : std::span(numbers.data(), numbers.size())) number = text.number();
  return Table::of(std::move(numbers), names);
}

/// An organised cloud marks each pixel that saw nothing with a position of NaN.
void drop_absent_points(Table& table) {
  if (table.positions.empty()) return;
  Index kept = 0;
  for (Index row = 0; row < table.rows(); ++row) {
    if (!table.numbers(row, table.positions).array().isNaN().all()) {
      table.numbers.row(kept++) = table.numbers.row(row);
    }
  }
  if (kept == table.rows()) return;
  table.warnings.push_back(
      fmt::format("{} entries without a position were left out", table.rows() - kept));
  table.numbers.conservativeResize(kept, Eigen::NoChange);
}

}  // namespace

Table parse_pcd(std::string_view bytes) {
  Scanner text(bytes);
  PcdHeader header(text);
  std::vector<RecordField> fields = pcd_fields(header);
  const size_t stride = fields.back().offset + fields.back().type.size();
  std::erase_if(fields, [](const RecordField& field) { return field.name == "_"; });
  const Index rows = header.has("POINTS")
                         ? header["POINTS"].count(kMaxPoints)
                         : header["WIDTH"].count(kMaxPoints) * header["HEIGHT"].count(kMaxPoints);
  const std::string_view encoding = header["DATA"].word();
  if (encoding != "ascii" && encoding != "binary") {
    throw InputError(
        fmt::format("PCD data of kind {} is not read; convert it: pcl_convert_pcd_ascii_binary "
                    "in.pcd out.pcd 1",
                    cited(encoding)));
  }
  Table table = encoding == "ascii" ? read_pcd_text(text, rows, fields)
                                    : decode_records(text.rest(), rows, stride, fields);
  mark_positions(table);
  drop_absent_points(table);
  return table;
}

}  // namespace heatfold
