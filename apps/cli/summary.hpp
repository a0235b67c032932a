#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace heatfold::cli {

struct Entry;

/// What a command has to say, in order, as JSON or as readable text. A list of summaries prints as
/// a table.
class Summary {
 public:
  /// Nothing, a truth value, a number, text, a summary, or a list or Eigen vector of these.
  struct Value;

  // Defined where Entry is complete.
  Summary();
  Summary(const Summary&);
  Summary(Summary&&) noexcept;
  Summary& operator=(const Summary&);
  Summary& operator=(Summary&&) noexcept;
  ~Summary();

  Summary& add(std::string key, Value value);
  /// Sentences for standard error, and for the JSON key "warnings".
  Summary& warn(const std::vector<std::string>& warnings);

  const std::vector<Entry>& entries() const { return entries_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// One object. Infinity is written "inf", and NaN null.
  std::string json() const;
  std::string text() const;

 private:
  std::vector<Entry> entries_;
  std::vector<std::string> warnings_;
};

struct Summary::Value {
  using List = std::vector<Value>;

  Value() = default;
  Value(bool truth) : held(truth) {}
  template <std::integral Integer>
  Value(Integer integer) : held(std::ptrdiff_t(integer)) {}
  Value(double number) : held(number) {}
  Value(const char* text) : held(std::string(text)) {}
  Value(std::string text) : held(std::move(text)) {}
  Value(Summary object) : held(std::move(object)) {}
  template <class Range>
  requires requires(Range range) { range.begin(); }
  Value(const Range& range) : held(List(range.begin(), range.end())) {}

  std::variant<std::monostate, bool, std::ptrdiff_t, double, std::string, Summary, List> held;
};

struct Entry {
  std::string key;
  Summary::Value value;
};

}  // namespace heatfold::cli
