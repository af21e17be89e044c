#pragma once

// Which slots of the VM stack are roots.

namespace tercel {

// Passes each slot that may yet be read to Heap::consider.
void scan_live_slots();

}  // namespace tercel
