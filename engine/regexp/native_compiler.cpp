// Translates a program to x86-64 code, one instruction at a time; matcher.cpp says what each one means.
//
// The code keeps its choices on the matcher's stack, in the same layout. Only a loop can make that stack grow
// without bound, so only loops test for room, and the matcher leaves enough for the longest path between two.
// The interrupt flag is tested wherever control goes backwards.

#include <cpuid.h>

#include <algorithm>
#include <bit>

#include "engine/regexp/native_emitter.h"
#include "engine/regexp/subject.h"
#include "engine/regexp/tree.h"
#include "gc/check.h"

namespace tercel::regexp {
namespace {

using namespace asmjit::x86;

// Larger programs stay bytecode: their machine code would take megabytes, and fit no cache.
constexpr size_t kMaxSteps = 1 << 15;

// A scan by vectors pays where it is likely to pass over several units before it stops.
constexpr double kMaxScanStopShare = 0.12;

// The search tests this many units of a place before it tries to match there.
constexpr size_t kMaxFilteredOffsets = 3;

constexpr uint32_t kMaxUnrolledRun = 4;

constexpr Gpq kSavedRegisters[] = {rbx, rbp, r12, r13, r14};
// With the return address and the registers above, these keep the native stack aligned for a call.
constexpr Gpq kRegistersSavedForCalls[] = {rdi, rsi, rdx, r8, r9, r10, r11};

#define CALL_FIELD(name) ptr(kCall, offsetof(NativeCall, name))
#define CHOICE_FIELD(name) dword_ptr(kTop, offsetof(Choice, name))

Mem register_at(uint32_t index) {
  return dword_ptr(kRegisters, static_cast<int32_t>(index * sizeof(int32_t)));
}

// The units whose slots have one of `bits` set.
CharSet units_with(const std::array<uint8_t, kSlotCount>& slots, uint8_t bits) {
  std::vector<Range> ranges;
  for (char32_t slot = 0; slot <= kWideSlot; ++slot) {
    if ((slots[slot] & bits) == 0) continue;
    if (slot == 0 || (slots[slot - 1] & bits) == 0) ranges.push_back({slot, slot});
    ranges.back().last = slot == kWideSlot ? kMaxCodeUnit : slot;
  }
  return CharSet(std::move(ranges));
}

Lookahead way_of(const Guard& guard, uint8_t way) {
  return {units_with(guard, way), (guard[kEndSlot] & way) != 0};
}

CharSet members_of(const CharClass& members) {
  std::array<uint8_t, kSlotCount> slots{};
  std::ranges::copy(members.latin1, slots.begin());
  std::vector<Range> ranges = units_with(slots, 1).ranges();
  members.wide.append_to(ranges);
  return CharSet(std::move(ranges));
}

CharSet line_terminators() { return CharSet({{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}}); }

CharSet word_characters(CaseMode mode) {
  std::vector<Range> ranges = {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
  if (mode == CaseMode::kFolded) ranges.insert(ranges.end(), {{kLongS, kLongS}, {kKelvinSign, kKelvinSign}});
  return CharSet(std::move(ranges));
}

// The most choices that one execution of an instruction leaves.
uint32_t choices_left_by(const Program& program, const Instruction& instruction) {
  switch (instruction.op) {
    case Op::kFork: return std::ranges::count(program.guards[instruction.a], kFirstWay | kSecondWay) != 0;
    case Op::kClear: return instruction.b - instruction.a;
    case Op::kGreedyRun:
    case Op::kLazyRun:
    case Op::kSave:
    case Op::kResetCount:
    case Op::kCount: return 1;
    default: return 0;
  }
}

size_t count_steps(const Program& program) {
  size_t steps = program.code.size() + program.text.size() + program.group_count;
  for (const Instruction& instruction : program.code) {
    if (instruction.op == Op::kClear || instruction.op == Op::kDiscard)
      steps += instruction.b - instruction.a;
  }
  return steps;
}

// The position after a back reference, or -1.
template <typename Char, bool kByCodePoint>
int32_t follow_reference(NativeCall* call, const Char* units, uint32_t position,
                         const Instruction* instruction) {
  const Subject<Char> subject{units, units + call->length};
  const Char* after = subject.take_reference(units + position, *instruction, call->registers, kByCodePoint);
  return after == nullptr ? -1 : after - units;
}

// Asked on first need and not at start-up, since a virtual machine is slow to answer.
bool has_byte_shuffle() {
  static const bool answer = [] {
    uint32_t words[4];
    __cpuid(1, words[0], words[1], words[2], words[3]);
    return (words[2] & bit_SSSE3) != 0;
  }();
  return answer;
}

class AssemblerErrors final : public asmjit::ErrorHandler {
  void handleError(asmjit::Error error, const char*, asmjit::BaseEmitter*) override {
    TERCEL_CHECK(error == asmjit::kErrorOk);
  }
};

class NativeCompiler : private Emitter {
 public:
  NativeCompiler(asmjit::CodeHolder& holder, const Program& program, bool wide)
      : Emitter(holder, wide), program_(program), by_code_point_(wide && program.flags.full_unicode()) {
    for (size_t i = 0; i < program.code.size(); ++i) labels_.push_back(newLabel());
    for (const CharClass& members : program.classes) classes_.push_back(members_of(members));
    if (program.start.only_at_input_start) next_start_ = labels_[kNextStartAddress] = no_match_;
  }

  void compile(NativeCode& result) {
    const uint32_t choiceless_end = find_choiceless_end();
    emit_entry();
    emit_search();
    // One more is the choice that moves the search on.
    result.unchecked_choices = 1;
    for (uint32_t address = kEntryAddress; address < program_.code.size(); ++address) {
      bind(labels_[address]);
      fail_ = address < choiceless_end ? next_start_ : labels_[kFailAddress];
      emit_instruction(address);
      result.unchecked_choices += choices_left_by(program_, program_.code[address]);
    }
    emit_backtracking();
    emit_exits();
    result.memory = finish();
  }

 private:
  // Instructions below the result never find a choice open, so their failure ends the attempt.
  uint32_t find_choiceless_end() const {
    const std::vector<Instruction>& code = program_.code;
    uint32_t end = kEntryAddress;
    while (end + 1 < code.size() && choices_left_by(program_, code[end]) == 0) ++end;
    // The first to leave a choice fails, if it does, without one.
    ++end;
    for (uint32_t address = code.size(); address-- > end;) {
      if (code[address].op == Op::kLoop) end = std::min(end, code[address].b);
    }
    return end;
  }

  void emit_entry() {
    for (const Gpq& saved : kSavedRegisters) push(saved);
    load_tables();
    mov(kSubject, CALL_FIELD(subject));
    mov(kLength, CALL_FIELD(length));
    mov(kRegisters, CALL_FIELD(registers));
    mov(kTop, CALL_FIELD(stack));
    mov(kInterrupt, CALL_FIELD(interrupt));
    mov(kAttempt, CALL_FIELD(first_attempt));
    discard(2, 2 * program_.group_count);
    store_address(CHOICE_FIELD(address), labels_[kNextStartAddress]);
    add(kTop, sizeof(Choice));
  }

  void emit_exits() {
    const auto exit_with = [this](const Label& label, MatchStatus status) {
      bind(label);
      mov(eax, static_cast<uint32_t>(status));
      for (size_t i = std::size(kSavedRegisters); i-- > 0;) pop(kSavedRegisters[i]);
      ret();
    };
    exit_with(no_match_, MatchStatus::kNoMatch);
    bind(accept_);
    mov(register_at(0), kAttempt);
    mov(register_at(1), kAt);
    exit_with(newLabel(), MatchStatus::kMatch);
    exit_with(interrupted_, MatchStatus::kInterrupted);
    exit_with(overflow_, MatchStatus::kStackOverflow);

    // Calls the function in rax with kCall, kSubject, kAt and rcx.
    bind(call_out_);
    for (const Gpq& saved : kRegistersSavedForCalls) push(saved);
    call(rax);
    for (size_t i = std::size(kRegistersSavedForCalls); i-- > 0;) pop(kRegistersSavedForCalls[i]);
    ret();
  }

  void poll() {
    cmp(byte_ptr(kInterrupt), 0);
    jne(interrupted_);
  }

  void emit_backtracking() {
    bind(labels_[kUndoAddress]);
    mov(eax, CHOICE_FIELD(extra));
    mov(dword_ptr(kRegisters, rax, 2), kAt);
    bind(labels_[kFailAddress]);
    sub(kTop, sizeof(Choice));
    mov(kAt, CHOICE_FIELD(position));
    cmp(CHOICE_FIELD(address), kUndoAddress);
    je(labels_[kUndoAddress]);
    poll();
    jump_to_address(CHOICE_FIELD(address));
  }

  // The units that a match can have at one offset from its start.
  struct Probe {
    int32_t offset;
    CharSet units;
    double share;
  };

  // The most telling come first.
  std::vector<Probe> choose_probes() const {
    const StartFilter& filter = program_.start;
    std::vector<Probe> probes;
    for (uint32_t offset = 0; offset < filter.width; ++offset) {
      const bool is_known = offset == 0 && filter.first_unit != StartFilter::kNone;
      const CharSet units =
          is_known ? CharSet(filter.first_unit, filter.first_unit) : units_with(filter.masks, 1 << offset);
      Probe probe{static_cast<int32_t>(offset), units.intersect({0, all_units().last})};
      probe.share = likely_share(probe.units);
      if (likely_share(other_units(units)) > kMaxScanStopShare) probes.push_back(std::move(probe));
    }
    std::ranges::sort(probes, {}, &Probe::share);
    if (probes.size() > kMaxFilteredOffsets) probes.resize(kMaxFilteredOffsets);
    return probes;
  }

  // Finds the next place worth an attempt, and falls into the program there.
  void emit_search() {
    if (program_.start.only_at_input_start) {
      mov(kAt, kAttempt);
      return;
    }
    const Label advance = newLabel();
    const Label search = newLabel();
    const Label probe = newLabel();
    jmp(search);
    bind(labels_[kNextStartAddress]);
    add(kTop, sizeof(Choice));
    bind(next_start_);
    cmp(kAttempt, CALL_FIELD(last_attempt));
    jae(no_match_);
    poll();
    if (program_.start.leading_class != StartFilter::kNone) {
      mov(kAt, kAttempt);
      emit_run(program_.start.leading_class, 0, kUnbounded);
      mov(kAttempt, kAt);
    }
    bind(advance);
    inc(kAttempt);
    bind(search);

    const std::vector<Probe> probes = choose_probes();
    if (!probes.empty() &&
        probes[0].share * (probes.size() > 1 ? probes[1].share : 1) <= kMaxScanStopShare / 2) {
      lea(eax, ptr(kAttempt.r64(), kScanStep - 1));
      cmp(eax, CALL_FIELD(last_attempt));
      jbe(out_of_line([=, this] { emit_start_scan(probes, probe, search); }));
    }
    cmp(kAttempt, CALL_FIELD(last_attempt));
    ja(no_match_);
    bind(probe);
    for (const Probe& each : probes) {
      load_unit(kAttempt, each.offset);
      jump(When::kNotIn, each.units, advance);
    }
    if (by_code_point_) jump_if_splits_pair(kAttempt, advance);
    mov(kAt, kAttempt);
  }

  // Looks at a vector of places at a time, for as long as all of them are allowed.
  void emit_start_scan(const std::vector<Probe>& probes, const Label& found, const Label& exhausted) {
    const Label step = newLabel();
    const Label hit = newLabel();
    mov(kLimit, CALL_FIELD(last_attempt));
    sub(kLimit, kScanStep - 1);
    bind(step);
    match_lanes(xmm0, probes[0].units, kAttempt, probes[0].offset);
    if (probes.size() > 1) {
      match_lanes(xmm1, probes[1].units, kAttempt, probes[1].offset);
      pand(xmm0, xmm1);
    }
    pmovmskb(eax, xmm0);
    test(eax, eax);
    jnz(hit);
    add(kAttempt, kScanStep);
    cmp(kAttempt, kLimit);
    jbe(step);
    jmp(exhausted);
    bind(hit);
    bsf(eax, eax);
    add(kAttempt, eax);
    jmp(found);
  }

  // Moves kAt towards `limit` by vectors, if that is likely to pay. It goes to `found` at a member of
  // `stops`, and falls through when less than a vector is left.
  void emit_scan(const CharSet& stops, const Gpd& limit, const Label& found) {
    if (likely_share(stops) > kMaxScanStopShare || !has_exact_lanes(stops)) return;
    const Label step = newLabel();
    const Label check = newLabel();
    const Label hit = out_of_line([=, this] {
      bsf(eax, eax);
      add(kAt, eax);
      jmp(found);
    });
    jmp(check);
    bind(step);
    match_lanes(xmm0, stops, kAt, 0);
    pmovmskb(eax, xmm0);
    test(eax, eax);
    jnz(hit);
    add(kAt, kScanStep);
    bind(check);
    lea(eax, ptr(kAt.r64(), kScanStep));
    cmp(eax, limit);
    jbe(step);
  }

  bool reads_pairs(uint32_t class_index) const {
    return is_wide() && program_.classes[class_index].reads_pairs;
  }

  // Whether a run of the class ends at the same place when it is read unit by unit.
  bool runs_by_unit(uint32_t class_index) const {
    if (!reads_pairs(class_index)) return true;
    const CharSet others = classes_[class_index].complement();
    return !others.overlaps(kFirstSurrogate, kLastSurrogate) &&
           !others.overlaps(kMaxCodeUnit + 1, kMaxCodePoint);
  }

  // Consumes one character of a class, or jumps with the position unchanged.
  void emit_take(uint32_t class_index, const Label& otherwise) {
    const CharSet& members = classes_[class_index];
    const Label single = newLabel();
    const Label done = newLabel();
    cmp(kAt, kLength);
    jae(otherwise);
    load_unit(kAt);
    if (reads_pairs(class_index)) {
      jump(When::kIn, CharSet(kLeadSurrogates.first, kLeadSurrogates.last), out_of_line([=, this, &members] {
             lea(ecx, ptr(kAt.r64(), 1));
             cmp(ecx, kLength);
             jae(single);
             movzx(ecx, unit_at(kAt, 1));
             sub(ecx, uint32_t{kTrailSurrogates.first});
             cmp(ecx, uint32_t{kTrailSurrogates.last - kTrailSurrogates.first});
             ja(single);
             shl(eax, 10);
             lea(eax,
                 ptr(rax, rcx, 0, static_cast<int32_t>(kMaxCodeUnit + 1 - (kLeadSurrogates.first << 10))));
             jump(When::kNotIn, members, {kMaxCodeUnit + 1, kMaxCodePoint}, otherwise);
             add(kAt, 2);
             jmp(done);
           }));
    }
    bind(single);
    jump(When::kNotIn, members, otherwise);
    inc(kAt);
    bind(done);
  }

  void emit_take_behind(uint32_t class_index) {
    sub(kAt, 1);
    jb(fail_);
    if (reads_pairs(class_index)) {
      const Label whole = newLabel();
      jump_if_splits_pair(kAt, out_of_line([=, this] {
                            dec(kAt);
                            jmp(whole);
                          }));
      bind(whole);
    }
    mov(kShortest, kAt);
    emit_take(class_index, fail_);
    mov(kAt, kShortest);
  }

  // Consumes `count` characters, or any number if that is kUnbounded, and jumps if they run out.
  void emit_takes(uint32_t class_index, uint32_t count, const Label& otherwise) {
    if (count <= kMaxUnrolledRun) {
      for (uint32_t i = 0; i < count; ++i) emit_take(class_index, otherwise);
      return;
    }
    const Label again = newLabel();
    mov(kLimit, count);
    bind(again);
    emit_take(class_index, otherwise);
    dec(kLimit);
    jnz(again);
  }

  // Consumes `min` to `max` characters, and leaves the position after `min` of them in kShortest.
  void emit_run(uint32_t class_index, uint32_t min, uint32_t max) {
    const CharSet& members = classes_[class_index];
    const Label done = newLabel();
    const bool by_unit = max == kUnbounded ? runs_by_unit(class_index) : !reads_pairs(class_index);
    emit_takes(class_index, min, fail_);
    mov(kShortest, kAt);
    if (!by_unit || max - min <= 1) {
      emit_takes(class_index, max - min, done);
      bind(done);
      return;
    }
    const Gpd limit = max == kUnbounded ? kLength : kLimit;
    if (max != kUnbounded) {
      lea(kLimit, ptr(kAt.r64(), static_cast<int32_t>(max - min)));
      cmp(kLimit, kLength);
      cmova(kLimit, kLength);
    }
    const CharSet stops = other_units(members);
    if (stops.ranges().empty()) {
      mov(kAt, limit);
      return;
    }
    const Label again = newLabel();
    emit_scan(stops, limit, done);
    cmp(kAt, limit);
    jae(done);
    bind(again);
    load_unit(kAt);
    jump(When::kNotIn, members, done);
    inc(kAt);
    cmp(kAt, limit);
    jb(again);
    bind(done);
  }

  // A GreedyRun with its GiveBack. Their choice is written once, and is on the stack only while the rest
  // runs.
  void emit_greedy_run(const Instruction& run, const Instruction& give_back) {
    const Lookahead follow = way_of(program_.guards[give_back.b], kFirstWay);
    const Label shorten = newLabel();
    const Label go_on = newLabel();
    const Label done = newLabel();
    const Label resume = out_of_line([=, this, fail = fail_] {
      mov(kShortest, CHOICE_FIELD(extra));
      bind(shorten);
      cmp(kAt, kShortest);
      je(fail);
      dec(kAt);
      load_unit(kAt);
      jump(When::kNotIn, follow.units, shorten);
      if (reads_pairs(run.a)) jump_if_splits_pair(kAt, shorten);
      jmp(go_on);
    });
    emit_run(run.a, run.b, run.c);
    cmp(kAt, kShortest);
    je(done);
    store_address(CHOICE_FIELD(address), resume);
    mov(CHOICE_FIELD(extra), kShortest);
    jump(When::kNotIn, follow, shorten);
    bind(go_on);
    mov(CHOICE_FIELD(position), kAt);
    add(kTop, sizeof(Choice));
    bind(done);
  }

  // A LazyRun with its TakeMore.
  void emit_lazy_run(const Instruction& run) {
    const Lookahead follow = way_of(program_.guards[run.b], kFirstWay);
    const Label take_more = newLabel();
    const Label look = newLabel();
    jmp(look);
    bind(take_more);
    emit_take(run.a, fail_);
    if (runs_by_unit(run.a))
      emit_scan(other_units(classes_[run.a].intersect(follow.units.complement())), kLength, look);
    bind(look);
    jump(When::kNotIn, follow, take_more);
    push_choice(take_more);
  }

  void push_choice(const Label& resume) {
    store_address(CHOICE_FIELD(address), resume);
    mov(CHOICE_FIELD(position), kAt);
    add(kTop, sizeof(Choice));
  }

  void push_undo(uint32_t index) {
    mov(eax, register_at(index));
    mov(CHOICE_FIELD(address), kUndoAddress);
    mov(CHOICE_FIELD(position), eax);
    mov(CHOICE_FIELD(extra), index);
    add(kTop, sizeof(Choice));
  }

  // Where neither way is possible this takes the second, which finds that out for itself.
  void emit_fork(const Instruction& fork) {
    const Guard& guard = program_.guards[fork.a];
    const Lookahead first = way_of(guard, kFirstWay);
    jump(When::kNotIn, first, labels_[fork.b]);
    if (choices_left_by(program_, fork) == 0) return;
    const Label done = newLabel();
    if (std::ranges::count(guard, kFirstWay) != 0) jump(When::kNotIn, way_of(guard, kSecondWay), done);
    push_choice(labels_[fork.b]);
    bind(done);
  }

  void emit_switch(const std::array<uint32_t, kSlotCount>& table) {
    cmp(kAt, kLength);
    je(labels_[table[kEndSlot]]);
    load_unit(kAt);
    jump(When::kNotIn, CharSet(0, kMaxLatin1), labels_[table[kWideSlot]]);
    std::vector<Label> targets;
    targets.reserve(kWideSlot);
    for (uint32_t slot = 0; slot < kWideSlot; ++slot) targets.push_back(labels_[table[slot]]);
    jump_through_table(targets);
  }

  void emit_loop(const Label& head) {
    poll();
    cmp(kTop, CALL_FIELD(stack_limit));
    jbe(head);
    mov(rax, CALL_FIELD(grow_stack));
    mov(rcx, kTop);
    call(call_out_);
    mov(kTop, rax);
    test(rax, rax);
    jnz(head);
    jmp(overflow_);
  }

  // Compares the units at the position, of which there are enough, up to four bytes at a time.
  void require_text(std::u16string_view text) {
    if (std::ranges::max(text) > all_units().last) {
      jmp(fail_);
      return;
    }
    const uint32_t unit_size = is_wide() ? 2 : 1;
    const size_t chunk = std::bit_floor(std::min<size_t>(text.size(), sizeof(uint32_t) / unit_size));
    for (size_t next = 0; next < text.size(); next += chunk) {
      const size_t start = std::min(next, text.size() - chunk);
      uint32_t bytes = 0;
      for (size_t i = 0; i < chunk; ++i) bytes |= uint32_t{text[start + i]} << (8 * i * unit_size);
      const Mem units = unit_at(kAt, start, chunk * unit_size);
      units.size() == sizeof(uint32_t) ? mov(eax, units) : movzx(eax, units);
      cmp(eax, static_cast<int32_t>(bytes));
      jne(fail_);
    }
  }

  void emit_text(std::u16string_view text) {
    lea(ecx, ptr(kAt.r64(), static_cast<int32_t>(text.size())));
    cmp(ecx, kLength);
    ja(fail_);
    require_text(text);
    mov(kAt, ecx);
  }

  // Jumps unless the unit before the position is in the set. At the start it goes to `at_start`.
  void jump_unless_after(const CharSet& set, const Label& target, const Label& at_start) {
    test(kAt, kAt);
    jz(at_start);
    load_unit(kAt, -1);
    jump(When::kNotIn, set, target);
  }

  void emit_word_boundary(bool negated, CaseMode mode) {
    const Lookahead word{word_characters(mode)};
    const Label after_other = newLabel();
    const Label done = newLabel();
    jump_unless_after(word.units, after_other, after_other);
    jump(negated ? When::kNotIn : When::kIn, word, fail_);
    jmp(done);
    bind(after_other);
    jump(negated ? When::kIn : When::kNotIn, word, fail_);
    bind(done);
  }

  void emit_back_reference(const Instruction& reference) {
    if (by_code_point_ || reference.c != 0 || static_cast<CaseMode>(reference.b) != CaseMode::kExact) {
      mov(rax, !is_wide()       ? reinterpret_cast<uintptr_t>(follow_reference<uint8_t, false>)
               : by_code_point_ ? reinterpret_cast<uintptr_t>(follow_reference<char16_t, true>)
                                : reinterpret_cast<uintptr_t>(follow_reference<char16_t, false>));
      mov(rcx, reinterpret_cast<uintptr_t>(&reference));
      call(call_out_);
      test(eax, eax);
      js(fail_);
      mov(kAt, eax);
      return;
    }
    const Label again = newLabel();
    const Label done = newLabel();
    mov(kShortest, register_at(2 * reference.a));
    mov(kLimit, register_at(2 * reference.a + 1));
    test(kShortest, kShortest);
    js(done);
    bind(again);
    cmp(kShortest, kLimit);
    jge(done);
    cmp(kAt, kLength);
    je(fail_);
    load_unit(kAt);
    movzx(ecx, unit_at(kShortest));
    cmp(eax, ecx);
    jne(fail_);
    inc(kAt);
    inc(kShortest);
    jmp(again);
    bind(done);
  }

  // The registers are those of whole groups.
  void discard(uint32_t first, uint32_t end) {
    for (uint32_t index = first; index < end; index += 2) {
      Mem group = register_at(index);
      group.setSize(2 * sizeof(int32_t));
      mov(group, -1);
    }
  }

  void emit_clear(uint32_t first, uint32_t end) {
    for (uint32_t index = first; index < end; ++index) {
      const Label is_clear = newLabel();
      cmp(register_at(index), 0);
      jl(is_clear);
      push_undo(index);
      mov(register_at(index), -1);
      bind(is_clear);
    }
  }

  void emit_instruction(uint32_t address) {
    const Instruction& instruction = program_.code[address];
    const uint32_t a = instruction.a;
    const uint32_t b = instruction.b;
    const std::u16string_view text = program_.text;
    switch (instruction.op) {
      case Op::kUnit: jump(When::kNotIn, Lookahead{CharSet(a, a)}, fail_), inc(kAt); break;
      case Op::kText: emit_text(text.substr(a, b)); break;
      case Op::kClass: emit_take(a, fail_); break;
      case Op::kTextBehind: sub(kAt, b), jb(fail_), require_text(text.substr(a, b)); break;
      case Op::kClassBehind: emit_take_behind(a); break;
      case Op::kRun: emit_run(a, b, instruction.c); break;
      case Op::kGreedyRun: emit_greedy_run(instruction, program_.code[address + 1]); break;
      case Op::kLazyRun: emit_lazy_run(instruction); break;
      case Op::kGiveBack:
      case Op::kTakeMore: break;
      case Op::kFork: emit_fork(instruction); break;
      case Op::kSwitch: emit_switch(program_.jump_tables[a]); break;
      case Op::kJump: jmp(labels_[b]); break;
      case Op::kLoop: emit_loop(labels_[b]); break;
      case Op::kMark: mov(register_at(a), kAt); break;
      case Op::kSave: push_undo(a), mov(register_at(a), kAt); break;
      case Op::kClear: emit_clear(a, b); break;
      case Op::kDiscard: discard(a, b); break;
      case Op::kResetCount: push_undo(a), mov(register_at(a), 0); break;
      case Op::kCount: push_undo(a), inc(register_at(a)); break;
      case Op::kJumpIfBelow: cmp(register_at(a), instruction.c), jb(labels_[b]); break;
      case Op::kJumpIfReached: cmp(register_at(a), instruction.c), jae(labels_[b]); break;
      case Op::kCheckProgress: cmp(kAt, register_at(a)), je(fail_); break;
      case Op::kEnter:
        mov(register_at(a), kAt);
        mov(rax, kTop);
        sub(rax, CALL_FIELD(stack));
        mov(register_at(a + 1), eax);
        break;
      case Op::kLeave:
        mov(kAt, register_at(a));
        mov(kTop.r32(), register_at(a + 1));
        add(kTop, CALL_FIELD(stack));
        poll();
        break;
      case Op::kInputStart: test(kAt, kAt), jnz(fail_); break;
      case Op::kInputEnd: cmp(kAt, kLength), jne(fail_); break;
      case Op::kLineStart: jump_unless_after(line_terminators(), fail_, labels_[address + 1]); break;
      case Op::kLineEnd: jump(When::kNotIn, Lookahead{line_terminators(), true}, fail_); break;
      case Op::kWordBoundary: emit_word_boundary(a != 0, static_cast<CaseMode>(b)); break;
      case Op::kBackReference: emit_back_reference(instruction); break;
      case Op::kFail: jmp(fail_); break;
      case Op::kAccept: jmp(accept_); break;
      case Op::kUndo:
      case Op::kNextStart: TERCEL_UNREACHABLE();
    }
  }

  const Program& program_;
  const bool by_code_point_;
  std::vector<Label> labels_;
  std::vector<CharSet> classes_;
  // Where the instruction being emitted goes when it fails.
  Label fail_;
  Label next_start_ = newLabel();
  const Label accept_ = newLabel();
  const Label no_match_ = newLabel();
  const Label interrupted_ = newLabel();
  const Label overflow_ = newLabel();
  const Label call_out_ = newLabel();
};

#undef CALL_FIELD
#undef CHOICE_FIELD

}  // namespace

void compile_native(const Program& program, bool wide, NativeCode& code) {
  if (!has_byte_shuffle() || count_steps(program) > kMaxSteps) return;
  AssemblerErrors errors;
  asmjit::CodeHolder holder;
  holder.init(asmjit::Environment::host());
  holder.setErrorHandler(&errors);
  NativeCompiler(holder, program, wide).compile(code);
}

}  // namespace tercel::regexp
