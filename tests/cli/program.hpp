#pragma once

#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "heatfold/io/columns.hpp"
#include "scratch.hpp"

namespace heatfold::testing {

struct Outcome {
  int status;
  std::string output;
  std::string errors;
};

/// Runs the heatfold program in an empty folder of the test's own.
class Program : public ::testing::Test, public Scratch {
 protected:
  /// A shell command, in which heatfold is the program under test.
  Outcome shell(const std::string& command) const {
    const Scratch streams;
    const std::string line = "cd '" + path() + "' && PATH='" HEATFOLD_PROGRAM_DIR "':$PATH && { " +
                             command + "; } </dev/null >'" + streams.path("out") + "' 2>'" +
                             streams.path("err") + "'";
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), streams.read("out"), streams.read("err")};
  }

  Outcome run(const std::string& arguments) const { return shell("heatfold " + arguments); }

  /// The summary of a run that must succeed.
  nlohmann::json json(const std::string& arguments) const {
    const Outcome outcome = run(arguments + " --json");
    if (outcome.status != 0) throw std::runtime_error(arguments + " failed: " + outcome.errors);
    return nlohmann::json::parse(outcome.output);
  }

  /// The message of a run that must end with the status of bad input.
  std::string refused(const std::string& arguments) const {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments << ": " << outcome.errors;
    return outcome.errors;
  }

  void save(const std::string& name, const Matrix& numbers,
            const std::vector<std::string>& names) const {
    write_table(path(name), Table::of(numbers, names), numbers);
  }

  Matrix load(const std::string& name, const std::vector<std::string>& columns) const {
    return numeric_columns(read_table(path(name)), columns);
  }
};

}  // namespace heatfold::testing
