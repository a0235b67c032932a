#include "heatfold/io/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>
#include <utility>

#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"

namespace heatfold {
namespace {

namespace fs = std::filesystem;

/// The drafts being written, where a signal handler can read them without a lock.
std::array<std::atomic<const char*>, 16> open_drafts;

void replace_draft(const char* before, const char* after) {
  for (auto& slot : open_drafts) {
    const char* expected = before;
    if (slot.compare_exchange_strong(expected, after)) return;
  }
}

[[noreturn]] void refuse_path(std::string_view action, const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw InputError(fmt::format("{}: cannot {}: {}", path.string(), action, cause));
}

/// Lets all but the start of a large file pass through the same few pages of the system's cache.
/// In a virtual machine, fresh pages can cost ten times as much as the writing.
void recycle_pages([[maybe_unused]] int descriptor, [[maybe_unused]] std::size_t written) {
#ifdef POSIX_FADV_DONTNEED
  constexpr off_t kKept = 16 << 20;
  if (off_t(written) > kKept) posix_fadvise(descriptor, kKept, 0, POSIX_FADV_DONTNEED);
#endif
}

[[noreturn]] void fail_to_write(const fs::path& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), path.string() + ": cannot write");
}

}  // namespace

InputFile::InputFile(const fs::path& path) {
  const auto close = [](std::FILE* opened) { return opened == stdin ? 0 : std::fclose(opened); };
  const std::unique_ptr<std::FILE, decltype(close)> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close);
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) refuse_path("read", path);

  if (path != "-" && S_ISREG(status.st_mode) && status.st_size > 0) {
    void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
    if (start == MAP_FAILED) refuse_path("read", path);  // NOLINT(performance-no-int-to-ptr)
    mapped_ = {static_cast<const char*>(start), size_t(status.st_size)};
    return;
  }
  std::array<char, 1 << 16> block;
  while (const size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    require_memory(3 * double(streamed_.size()), path.native());  // A string doubles as it grows.
    streamed_.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) refuse_path("read", path);
}

InputFile::~InputFile() {
  if (!mapped_.empty()) munmap(const_cast<char*>(mapped_.data()), mapped_.size());
}

void InputFile::release_pages() const {
  if (!mapped_.empty()) madvise(const_cast<char*>(mapped_.data()), mapped_.size(), MADV_DONTNEED);
}

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  struct stat earlier {};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (path == "-") {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (exists && !S_ISREG(earlier.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (exists && access(path.c_str(), W_OK) != 0) refuse_path("write", path);
    if (exists) path_ = fs::canonical(path);  // A link keeps pointing at the file.
    draft_ = path_.parent_path() / fmt::format(".heatfold-{:08x}.part", std::random_device()());
    const mode_t mode = exists ? earlier.st_mode & 0777 : 0666;
    descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  }
  if (descriptor_ < 0) refuse_path("write", path);
  if (!draft_.empty()) replace_draft(nullptr, draft_.c_str());
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (draft_.empty()) return;
  unlink(draft_.c_str());
  replace_draft(draft_.c_str(), nullptr);
}

void OutputFile::write(std::string_view bytes) {
  constexpr std::size_t kStep = 4 << 20;
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), kStep - written_ % kStep);
    const ssize_t count = ::write(descriptor_, bytes.data(), size);
    if (count < 0 && errno != EINTR) fail_to_write(path_);
    if (count <= 0) continue;
    bytes.remove_prefix(count);
    written_ += count;
    if (written_ % kStep == 0) recycle_pages(descriptor_, written_);
  }
}

void OutputFile::rewind() {
  if (lseek(descriptor_, 0, SEEK_SET) != 0) fail_to_write(path_);
}

void OutputFile::commit() {
  if (close(std::exchange(descriptor_, -1)) != 0) fail_to_write(path_);
  if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) fail_to_write(path_);
}

void OutputFile::discard_drafts() {
  for (const auto& slot : open_drafts) {
    if (const char* draft = slot.load()) unlink(draft);
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace heatfold
