// Any bytes must give an InputError, or a table that holds together and can be used.
#include <cstdint>
#include <cstdlib>

#include "heatfold/core/error.hpp"
#include "heatfold/io/columns.hpp"

#ifndef FUZZED_NAME
#define FUZZED_NAME "input.csv"
#endif

namespace {

void use_table(const heatfold::Table& table, bool labelled, bool classify) {
  using namespace heatfold;
  if (Index(table.columns.size()) != table.numbers.cols()) std::abort();
  for (const Node corner : table.faces.corners) {
    if (corner < 0 || corner >= table.rows()) std::abort();
  }
  write_table("/dev/null", table, Matrix());

  ColumnChoice choice{.classify = labelled && classify};
  if (labelled) choice.targets = {"-1"};
  std::vector<std::string> warnings;
  const Schema schema = choose_columns(table, choice, warnings);
  if (!points_of(table, schema).allFinite()) std::abort();
  targets_of(table, schema);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  try {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    use_table(heatfold::parse_table(bytes, FUZZED_NAME), size % 2 == 0, size % 4 == 0);
  } catch (const heatfold::InputError&) {
    return 0;
  }
  return 0;
}
