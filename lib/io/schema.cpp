#include "heatfold/io/schema.hpp"

namespace heatfold {

Archive Schema::save() const {
  Archive archive;
  archive.put("coordinates", coordinates);
  archive.put("geographic", Index(geographic));
  archive.put("targets", targets);
  archive.put("classes", classes);
  return archive;
}

Schema Schema::load(const Archive& archive) {
  using Names = std::vector<std::string>;
  Schema schema{archive.get<Names>("coordinates"), archive.get<Index>("geographic") != 0,
                archive.get<Names>("targets"), archive.get<Names>("classes")};
  Archive::require(!schema.geographic || schema.coordinates.size() == 2, "the schema");
  return schema;
}

}  // namespace heatfold
