// An assembler that knows subjects and sets of characters: the parts that native_compiler.cpp builds
// instructions from. Tables follow the code, and the addresses on the stack of choices are 32-bit offsets
// from the first table.
#pragma once

#include <bitset>
#include <functional>
#include <map>
#include <unordered_map>

#include "engine/regexp/native.h"
#include "tiers/assembler/vectors.h"

namespace tercel::regexp {

using masm::Address;
using masm::at;
using masm::FloatReg;
using masm::Label;
using masm::Reg;
using masm::Shift;
using Lanes = masm::Vectors::Lanes;
using enum masm::Condition;

// What the registers hold for the whole of a search. The first three are the arguments of what it calls.
constexpr Reg kCall = masm::kArguments[0];
constexpr Reg kSubject = masm::kArguments[1];
constexpr Reg kAt = masm::kArguments[2].narrow();
constexpr Reg kInterrupt = masm::kArguments[3];
constexpr Reg kLength = masm::kArguments[4].narrow();
constexpr Reg kRegisters = masm::kArguments[5];
constexpr Reg kAttempt = masm::kKept[0].narrow();
constexpr Reg kTop = masm::kKept[1];
constexpr Reg kTables = masm::kFramePointer;
// These two last for one instruction of the program.
constexpr Reg kShortest = masm::kEntryFrame.narrow();
constexpr Reg kLimit = masm::kHeapBase.narrow();
// Any step may overwrite these, and kScratch.
constexpr Reg kUnit = masm::kResult.narrow();
constexpr Reg kSpare = masm::kSecondScratch.narrow();
// What a scan has found, at one offset and at another.
constexpr FloatReg kFound{0};
constexpr FloatReg kAlsoFound{1};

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

class Emitter : public masm::MacroAssembler {
 public:
  explicit Emitter(bool wide) : wide_(wide) {}

  masm::Vectors vectors() { return masm::Vectors(*this); }

  bool is_wide() const { return wide_; }
  // All the values that a code unit can have.
  Range all_units() const { return {0, wide_ ? kMaxCodeUnit : kMaxLatin1}; }
  CharSet other_units(const CharSet& set) const { return set.complement().intersect({0, all_units().last}); }

  // The memory at `offset` units from a position.
  Address unit_at(Reg position, int32_t offset = 0, uint32_t size = 0) const;
  // Reads a unit into kUnit.
  void load_unit(Reg position, int32_t offset = 0) { move(kUnit, unit_at(position, offset)); }

  // Tests the character in kUnit, which lies in `domain` and is preserved.
  void jump_on(When when, const CharSet& set, Range domain, Label target);
  void jump_on(When when, const CharSet& set, Label target) { jump_on(when, set, all_units(), target); }
  // Tests what comes at kAt.
  void jump_on(When when, const Lookahead& next, Label target);
  void jump_if_splits_pair(Reg position, Label target);

  // Whether match_lanes reports nothing but members of this set.
  bool has_exact_lanes(const CharSet& set) const;
  // Sets byte n of `result` to all ones if unit `offset + n` from the position may be a member, else to zero.
  // It overwrites all vectors but kFound and kAlsoFound.
  void match_lanes(FloatReg result, const CharSet& set, Reg position, int32_t offset);

  // Stores a label's address in the form that jump_to_address takes. It is never zero.
  void store_address(Address destination, Label label) { store_distance(destination, label, tables_); }
  void jump_to_address(Address address);

  // Emits rare code later, out of the way.
  Label out_of_line(std::function<void()> emit);
  // Gives the offset of a copy of the bytes from kTables.
  int32_t add_table(std::span<const std::byte> bytes);
  void load_tables() { load_address(kTables, tables_); }
  // Empty if there is no executable memory.
  CodeMemory finish_with_tables();

 private:
  void jump_on_range(When when, Range range, Label target);
  void jump_by_bitmap(When when, const CharSet& members, Label target);
  void jump_by_search(When when, const CharSet& members, Label target);
  void match_ranges(FloatReg result, const CharSet& set, Address units);
  void match_nibbles(FloatReg result, const CharSet& set, Reg position, int32_t offset);
  int32_t add_table(size_t size);
  Address vector_constant(const std::array<uint8_t, 16>& bytes);
  Address splat(uint32_t value, Lanes lanes);

  bool wide_;
  Label tables_ = new_label();
  Label search_;
  std::vector<uint8_t> data_;
  std::vector<std::function<void()>> deferred_;
  // Eight sets of Latin-1 characters share a table. Each is known by the table's offset and its own bit.
  std::unordered_map<std::bitset<256>, std::pair<int32_t, uint8_t>> bitmaps_;
  int32_t open_bitmap_ = 0;
  std::map<CharSet, int32_t> boundaries_;
  std::map<std::array<uint8_t, 16>, Address> constants_;
};

}  // namespace tercel::regexp
