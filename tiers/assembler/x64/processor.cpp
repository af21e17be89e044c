// engine/base/processor.h on x86-64, whose instruction fetch sees every store.

#include "engine/base/processor.h"

#include "tiers/assembler/code_memory.h"

namespace tercel {

#if defined(__x86_64__)
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local uint32_t last_mxcsr = 0;

}  // namespace

// On AMD's processors this takes some 15 cycles, and as many again if its result is loaded at once.
void read_float_mode() { asm volatile("stmxcsr %0" : "=m"(last_mxcsr)); }

bool has_read_default_float_mode() {
  // The low bits of MXCSR only record what has happened.
  constexpr uint32_t kDefaultControl = 0x1F80;
  return (last_mxcsr & ~0x3FU) == kDefaultControl;
}

// The C library changes the control word of the x87 along with MXCSR, and that one is quick to read.
bool keep_default_float_mode() {
  constexpr uint16_t kDefaultX87Control = 0x37F;
  uint16_t x87_control;
  asm volatile("fnstcw %0" : "=m"(x87_control));
  if (x87_control != kDefaultX87Control || !has_read_default_float_mode()) return false;
  asm volatile("ldmxcsr %0" : : "m"(last_mxcsr));
  return true;
}

void pause_processor() { __builtin_ia32_pause(); }
#else
// Any other processor has only the interpreter.
void read_float_mode() {}

bool has_read_default_float_mode() { return false; }

bool keep_default_float_mode() { return false; }

void pause_processor() {}
#endif

void publish_code(const void*, size_t) {}

bool can_replace_code(uint8_t*, const uint8_t*) { return true; }

}  // namespace tercel
