#pragma once

// What only a processor's own instructions can do. tiers/assembler defines these for each.

namespace tercel {

// The second is true only if the thread had the default floating-point mode at the first. They are much
// quicker than the C library, and quicker still with other work between them.
void read_float_mode();
bool has_read_default_float_mode();
// For a thread that had the default mode a moment ago: true only if it has that now. Where writing the mode
// is quicker than reading it, this undoes a change that did not go through the C library.
bool keep_default_float_mode();
// Tells the processor that this thread is spinning.
void pause_processor();
// Lets this thread run the machine code that others have published. A processor may have fetched the old
// bytes ahead of time, and only it can drop them.
#if defined(TERCEL_INCOHERENT_FETCH)
void synchronize_code();
#else
inline void synchronize_code() {}
#endif

}  // namespace tercel
