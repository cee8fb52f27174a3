#include "server/rpc/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace saltmill {

HeapSize HeapSize::Measure() {
  const struct mallinfo2 heap = mallinfo2();
  // The heap ends at the break. Its largest blocks are mapped apart, and have no holes.
  const size_t page = getpagesize();
  std::byte* end = static_cast<std::byte*>(sbrk(0));
  end -= reinterpret_cast<uintptr_t>(end) % page;
  std::vector<unsigned char> pages(heap.arena / page);
  const size_t length = pages.size() * page;
  // If this fails, as when another thread has just shrunk the heap, no page is counted.
  mincore(end - length, length, pages.data());
  const size_t resident = std::ranges::count_if(pages, [](unsigned char bits) { return bits & 1; });
  return {.in_use = heap.uordblks + heap.hblkhd, .resident = resident * page + heap.hblkhd};
}

}  // namespace saltmill
