#include "server/metrics/resident_memory.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace saltmill {

ResidentMemory::ResidentMemory() : statm_(open("/proc/self/statm", O_RDONLY | O_CLOEXEC)) {}

std::optional<size_t> ResidentMemory::Bytes() const {
  std::array<char, 128> text{};
  const ssize_t count = pread(statm_.get(), text.data(), text.size() - 1, 0);
  if (count <= 0) return std::nullopt;
  // The second number.
  const char* const start = std::find(text.data(), text.data() + count, ' ') + 1;
  size_t pages = 0;
  std::from_chars(start, text.data() + text.size(), pages);
  return pages * getpagesize();
}

}  // namespace saltmill
