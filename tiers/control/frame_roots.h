#pragma once

// Which slots of the VM stack are roots.

namespace tercel {

// Passes each slot that may yet be read to Heap::consider.
void scan_live_slots();
// Clears the objects that only `f.arguments` could still read, in realms where no source has named it.
void forget_unasked_arguments();

}  // namespace tercel
