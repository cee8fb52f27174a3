#pragma once

namespace saltmill {

// Lets go of the program's and its libraries' read-only pages. Loading and start-up touch many that
// serving never does, and the rest come back from the page cache as they are used.
void ReleaseStartUpPages();

}  // namespace saltmill
