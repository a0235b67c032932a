#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "heatfold/core/types.hpp"

namespace heatfold {

/// A tree of named values, stored in a versioned, checksummed file: models and spectra.
class Archive {
 public:
  /// Files store each type by its place in this list, so a new one goes last.
  using Value =
      std::variant<Index, double, std::string, std::vector<std::string>, std::vector<Node>,
                   std::vector<float>, Vector, Matrix, FloatMatrix, std::shared_ptr<const Archive>>;

  void put(const std::string& key, Value value);
  void put(const std::string& key, Archive child);

  bool has(const std::string& key) const { return entries_.contains(key); }

  /// Throws InputError if the key is absent or holds another type.
  template <class T>
  const T& get(const std::string& key) const {
    const T* value = has(key) ? std::get_if<T>(&entries_.at(key)) : nullptr;
    require(value != nullptr, key);
    return *value;
  }
  const Archive& child(const std::string& key) const {
    return *get<std::shared_ptr<const Archive>>(key);
  }

  /// For loaders, which must check every size and index: throws InputError, naming `what` as
  /// damaged, unless `sound`.
  static void require(bool sound, std::string_view what);

  /// `kind` ("model", "spectrum") is stored, and checked on reading.
  std::string to_bytes(std::string_view kind) const;
  static Archive from_bytes(std::string_view bytes, std::string_view kind);

  /// The file appears whole or not at all.
  void write(const std::filesystem::path& path, std::string_view kind) const;
  static Archive read(const std::filesystem::path& path, std::string_view kind);

 private:
  class Encoder;
  class Decoder;
  std::map<std::string, Value> entries_;
};

}  // namespace heatfold
