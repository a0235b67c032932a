#pragma once

#include <string>
#include <vector>

#include "io/formats.hpp"

namespace heatfold {

/// A number as a binary file stores it.
class Scalar {
 public:
  /// `kind` is 'i' (signed), 'u' (unsigned) or 'f'. Throws InputError for an unknown type.
  Scalar(char kind, size_t size, bool big_endian = false);

  size_t size() const { return size_; }
  double operator()(const char* start) const { return read_(start, big_endian_); }

 private:
  double (*read_)(const char*, bool);
  size_t size_;
  bool big_endian_;
};

/// A number at a fixed place in every record.
struct RecordField {
  std::string name;
  Scalar type;
  size_t offset;
};

/// `rows` records that start `stride` bytes apart, as a column for each field. Throws InputError,
/// before taking memory, if `bytes` do not hold them.
Table decode_records(std::string_view bytes, Index rows, size_t stride,
                     const std::vector<RecordField>& fields);
/// The next part of them.
Table decode_records(std::string_view bytes, Index rows, size_t stride,
                     const std::vector<RecordField>& fields, Cursor& cursor);

}  // namespace heatfold
