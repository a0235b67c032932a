#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "heatfold/core/error.hpp"
#include "heatfold/io/file.hpp"

namespace heatfold::testing {

using namespace ::testing;  // This namespace would otherwise hide GoogleTest's.

/// An empty folder that is removed with this object.
class Scratch {
 public:
  Scratch() : folder_(::testing::TempDir() + "heatfold-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
  }
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string path(const std::string& name = "") const { return folder_ + "/" + name; }
  void write(const std::string& name, std::string_view bytes) const {
    write_file(path(name), bytes);
  }
  std::string read(const std::string& name) const {
    return std::string(InputFile(path(name)).bytes());
  }
  bool has(const std::string& name) const { return std::filesystem::exists(path(name)); }
  auto files() const { return std::distance(std::filesystem::directory_iterator(folder_), {}); }

 private:
  std::string folder_;
};

/// The message of the InputError that `work` throws.
template <class Work>
std::string refusal(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

}  // namespace heatfold::testing
