#pragma once

#include <algorithm>
#include <chrono>

#include "server/pool/demand.h"

namespace saltmill {

// When a loop that read its sockets at `last_read` must read them again. While every worker has a
// backlog no new call could start at once, and a batch of calls costs the workers far less than an
// interruption for each.
inline Time DozeEnd(Time last_read, const Backlog& backlog) {
  // The workers never run out of work meanwhile.
  constexpr int kBacklogToDoze = 16;
  constexpr Duration kLongestDoze = std::chrono::milliseconds(30);
  // No job runs for longer with its cancellation unread. That must act within 20 ms, of which a
  // scheduler tick may take 4 and the job's next poll about 2.
  constexpr Duration kLongestUnheard = std::chrono::milliseconds(13);
  return std::min(last_read + std::min(backlog.work / kBacklogToDoze, kLongestDoze),
                  std::max(last_read, backlog.oldest_start) + kLongestUnheard);
}

}  // namespace saltmill
