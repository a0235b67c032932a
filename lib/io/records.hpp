#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "heatfold/core/types.hpp"

namespace heatfold {

/// How a delimited text is spelt.
struct Dialect {
  char separator = ',';  ///< A space stands for any run of spaces and tabs.
  char decimal_mark = '.';
  char newline = '\n';
};

/// Steps through the records of a delimited text (RFC 4180, with any separator), past blank ones
/// and comments. A copy resumes at the same place, so threads can share the work.
class Records {
 public:
  Records(std::string_view text, Dialect dialect) : rest_(text), dialect_(dialect) {}

  /// Moves to the next record; false at the end. Throws InputError for a quote that never closes.
  bool next();
  /// The current record's cells, unquoted and trimmed. They last until the next call.
  const std::vector<std::string_view>& cells();

  std::string_view record() const { return record_; }
  std::string_view rest() const { return rest_; }
  Index line() const { return line_; }
  /// The last comment line before the current record, without its mark.
  std::string_view comment() const { return comment_; }

 private:
  bool separates(char c) const;
  size_t cell_end(std::string_view text, size_t start) const;
  bool is_comment(std::string_view line) const;
  std::string_view unquoted(std::string_view cell);

  std::string_view rest_;
  Dialect dialect_;
  std::string_view record_;
  std::string_view comment_;
  bool quoted_ = false;
  Index line_ = 0;
  Index next_line_ = 1;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;
};

}  // namespace heatfold
