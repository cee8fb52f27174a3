#pragma once

#include <cstddef>
#include <optional>

#include "server/io/descriptor.h"

namespace saltmill {

// Reads this process's resident size. It keeps its file open, so it is quick, and works when
// descriptors have run out. Thread-safe.
class ResidentMemory {
 public:
  ResidentMemory();

  // Empty if /proc is not mounted.
  std::optional<size_t> Bytes() const;

 private:
  const Descriptor statm_;
};

}  // namespace saltmill
