// engine/base/processor.h on AArch64, and what makes new code visible.
//
// Instruction fetch does not see stores by itself. The thread that wrote the code must clean the data cache
// and invalidate the instruction cache, which reaches every core. But a core may also hold instructions that
// it has fetched ahead, and only an `isb` of its own drops those. So each publication is counted, and a
// thread that takes up a runtime or a finished compile runs an `isb` if the count has moved. Whatever handed
// it the code has also ordered the count before that.

#include "engine/base/processor.h"

#include <arm_acle.h>
#include <sys/auxv.h>

#include <atomic>
#include <bit>
#include <cstring>

#include "tiers/assembler/macro_assembler.h"

namespace tercel {

namespace {

std::atomic<uint64_t> publications;
[[gnu::tls_model("initial-exec")]] constinit thread_local uint64_t seen_publications = 0;

}  // namespace

// The register is quick to read, so that is left to the question.
void read_float_mode() {}

// What has happened is recorded in another register, so all of this one is the mode.
bool has_read_default_float_mode() { return __arm_rsr64("fpcr") == 0; }

bool keep_default_float_mode() { return has_read_default_float_mode(); }

void pause_processor() { __yield(); }

void synchronize_code() {
  const uint64_t count = publications.load(std::memory_order_acquire);
  if (count == seen_publications) return;
  seen_publications = count;
  asm volatile("isb" ::: "memory");
}

// A data cache works by physical address, so cleaning it through this view covers the writable one. The
// builtin ends with `dsb ish` and `isb`.
void publish_code(const void* executable, size_t size) {
  auto* const start = static_cast<char*>(const_cast<void*>(executable));
  __builtin___clear_cache(start, start + size);
  publications.fetch_add(1, std::memory_order_release);
}

bool can_replace_code(uint8_t* writable, const uint8_t* executable) {
  const auto gives = [&](int number) {
    masm::MacroAssembler masm;
    masm.move(masm::kResult, number);
    masm.return_to_caller();
    const std::vector<uint8_t> code = masm.finish_as_bytes();
    std::memcpy(writable, code.data(), code.size());
    publish_code(executable, code.size());
    return std::bit_cast<int (*)()>(executable)() == number;
  };
  return gives(1) && gives(2);
}

bool masm::has_wrapping_conversion() { return (getauxval(AT_HWCAP) & HWCAP_JSCVT) != 0; }

}  // namespace tercel
