#pragma once

#include <cstddef>

namespace saltmill {

// Of glibc's heap, which must be the only one (M_ARENA_MAX).
struct HeapSize {
  size_t in_use;
  size_t resident;  // With the holes between the blocks in use.

  // Walks the free lists, for up to a millisecond.
  static HeapSize Measure();
};

}  // namespace saltmill
