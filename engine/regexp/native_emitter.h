// An x86-64 assembler that knows subjects and sets of characters: the parts that native_compiler.cpp builds
// instructions from. Tables and vector constants follow the code, and all addresses in them and on the stack
// of choices are 32-bit offsets from the first table.
#pragma once

#include <asmjit/x86.h>

#include <bitset>
#include <functional>
#include <map>
#include <unordered_map>

#include "engine/regexp/native.h"

namespace tercel::regexp {

namespace x86 = asmjit::x86;
using asmjit::Label;

// What the registers hold for the whole of a search. Any step may overwrite rax, rcx and r14.
inline constexpr x86::Gpq kCall = x86::rdi;
inline constexpr x86::Gpq kSubject = x86::rsi;
inline constexpr x86::Gpd kAt = x86::edx;
inline constexpr x86::Gpd kLength = x86::r8d;
inline constexpr x86::Gpq kRegisters = x86::r9;
inline constexpr x86::Gpq kTop = x86::r10;
inline constexpr x86::Gpq kInterrupt = x86::r11;
inline constexpr x86::Gpd kAttempt = x86::ebx;
inline constexpr x86::Gpq kTables = x86::rbp;
// These two last for one instruction of the program.
inline constexpr x86::Gpd kShortest = x86::r12d;
inline constexpr x86::Gpd kLimit = x86::r13d;

// How many positions one step of a scan looks at.
inline constexpr uint32_t kScanStep = 16;

// What may come next: some code units, and perhaps the end of the subject.
struct Lookahead {
  CharSet units;
  bool at_end = false;
};

// Which answer of a test takes the jump.
enum class When : uint8_t { kIn, kNotIn };

// A guess at the share of ordinary text that a set's members make up.
double likely_share(const CharSet& set);

class Emitter : public x86::Assembler {
 public:
  Emitter(asmjit::CodeHolder& holder, bool wide);

  bool is_wide() const { return wide_; }
  // All the values that a code unit can have.
  Range all_units() const { return {0, wide_ ? kMaxCodeUnit : kMaxLatin1}; }
  CharSet other_units(const CharSet& set) const { return set.complement().intersect({0, all_units().last}); }

  // The memory at `offset` units from a position.
  x86::Mem unit_at(const x86::Gpd& position, int32_t offset = 0, uint32_t size = 0) const;
  // Reads a unit into eax.
  void load_unit(const x86::Gpd& position, int32_t offset = 0) { movzx(x86::eax, unit_at(position, offset)); }

  // Tests the character in eax, which lies in `domain` and is preserved.
  void jump(When when, const CharSet& set, Range domain, const Label& target);
  void jump(When when, const CharSet& set, const Label& target) { jump(when, set, all_units(), target); }
  // Tests what comes at kAt.
  void jump(When when, const Lookahead& next, const Label& target);
  void jump_if_splits_pair(const x86::Gpd& position, const Label& target);

  // Whether match_lanes reports nothing but members of this set.
  bool has_exact_lanes(const CharSet& set) const;
  // Sets byte n of `result` to all ones if unit `offset + n` from the position may be a member, else to zero.
  // It overwrites xmm2 to xmm5.
  void match_lanes(const x86::Xmm& result, const CharSet& set, const x86::Gpd& position, int32_t offset);

  // Stores a label's address in the form that jump_to_address takes. It is never zero.
  void store_address(const x86::Mem& destination, const Label& label);
  void jump_to_address(const x86::Mem& address);
  // Jumps to the target whose index is in rax.
  void jump_through_table(std::span<const Label> targets);

  // Emits rare code later, out of the way.
  Label out_of_line(std::function<void()> emit);
  void load_tables() { lea(kTables, x86::ptr(tables_)); }
  // Empty if there is no executable memory.
  CodeMemory finish();

 private:
  struct AddressUse {
    size_t offset;
    Label label;
  };

  void jump_on_range(When when, Range range, const Label& target);
  void jump_by_bitmap(When when, const CharSet& members, const Label& target);
  void jump_by_search(When when, const CharSet& members, const Label& target);
  void match_ranges(const x86::Xmm& result, const CharSet& set, const x86::Mem& units);
  void match_nibbles(const x86::Xmm& result, const CharSet& set, const x86::Gpd& position, int32_t offset);
  int32_t add_table(size_t size);
  x86::Mem vector_constant(const std::array<uint8_t, 16>& bytes);
  x86::Mem splat(uint32_t value, size_t lane_size);

  bool wide_;
  Label tables_;
  Label search_;
  std::vector<uint8_t> data_;
  std::vector<AddressUse> addresses_in_code_;
  std::vector<AddressUse> addresses_in_data_;
  std::vector<std::function<void()>> deferred_;
  // Eight sets of Latin-1 characters share a table. Each is known by the table's offset and its own bit.
  std::unordered_map<std::bitset<256>, std::pair<int32_t, uint8_t>> bitmaps_;
  int32_t open_bitmap_ = 0;
  std::map<CharSet, int32_t> boundaries_;
  std::map<std::array<uint8_t, 16>, int32_t> constants_;
};

}  // namespace tercel::regexp
