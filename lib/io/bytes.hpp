#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>

#include "heatfold/core/error.hpp"

namespace heatfold {

static_assert(std::endian::native == std::endian::little, "files are read as memory images");

template <class T>
std::string_view bytes_of(const T* values, size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

template <class T>
T load_scalar(const char* start, bool big_endian = false) {
  T value;
  if (big_endian) {
    std::reverse_copy(start, start + sizeof(T), reinterpret_cast<char*>(&value));
  } else {
    std::memcpy(&value, start, sizeof(T));
  }
  return value;
}

/// Takes binary data from the front, and never past the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  /// The bytes of `count` items of `size` bytes each.
  std::string_view take(size_t count, size_t size = 1) {
    if (size != 0 && count > rest_.size() / size) {
      throw InputError(
          "the file ends before the data that it promises; it is cut short or damaged");
    }
    const std::string_view taken = rest_.substr(0, count * size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class T>
  T scalar() {
    return load_scalar<T>(take(sizeof(T)).data());
  }

 private:
  std::string_view rest_;
};

}  // namespace heatfold
