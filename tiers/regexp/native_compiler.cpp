// Translates a program to machine code, one instruction at a time; matcher.cpp says what each one means.
//
// The code keeps its choices on the matcher's stack, in the same layout. Only a loop can make that stack grow
// without bound, so only loops test for room, and the matcher leaves enough for the longest path between two.
// The interrupt flag is tested wherever control goes backwards.

#include "tiers/regexp/native_compiler.h"

#include <algorithm>
#include <bit>

#include "engine/base/check.h"
#include "engine/regexp/openings.h"
#include "engine/regexp/subject.h"
#include "engine/regexp/tree.h"
#include "tiers/regexp/native_emitter.h"

namespace tercel::regexp {
namespace {

// Larger programs stay bytecode: their machine code would take megabytes, and fit no cache.
constexpr size_t kMaxSteps = 1 << 15;

// A scan by vectors pays where it is likely to pass over several units before it stops.
constexpr double kMaxScanStopShare = 0.12;

// The search tests this many units of a place before it tries to match there.
constexpr size_t kMaxFilteredOffsets = 3;

constexpr uint32_t kMaxUnrolledRun = 4;

#define CALL_FIELD(name) at(kCall, offsetof(NativeCall, name))
#define CHOICE_FIELD(name) at(kTop, offsetof(Choice, name)).sized(4)

Address register_at(uint32_t index) {
  return at(kRegisters, static_cast<int32_t>(index * sizeof(int32_t))).sized(4);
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

struct CodeOwner final : NativeCode::Owner {
  CodeMemory memory;
};

class NativeCompiler : private Emitter {
 public:
  NativeCompiler(const Program& program, bool wide)
      : Emitter(wide), program_(program), by_code_point_(wide && program.flags.full_unicode()) {
    for (size_t i = 0; i < program.code.size(); ++i) labels_.push_back(new_label());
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
    auto owner = std::make_unique<CodeOwner>();
    owner->memory = finish_with_tables();
    result.entry = std::bit_cast<decltype(result.entry)>(owner->memory.executable());
    result.size = owner->memory.size();
    result.owner = std::move(owner);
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
    enter_frame();
    if (!kCall.is(masm::kOwnArgument)) move(kCall, masm::kOwnArgument);
    push(kAttempt.wide(), kTop);
    push(kShortest.wide(), kLimit.wide());
    load_tables();
    move(kSubject, CALL_FIELD(subject));
    move(kLength, CALL_FIELD(length));
    move(kRegisters, CALL_FIELD(registers));
    move(kTop, CALL_FIELD(stack));
    move(kInterrupt, CALL_FIELD(interrupt));
    move(kAttempt, CALL_FIELD(first_attempt));
    discard(2, 2 * program_.group_count);
    store_address(CHOICE_FIELD(address), labels_[kNextStartAddress]);
    add(kTop, sizeof(Choice));
  }

  void emit_exits() {
    const auto exit_with = [this](Label label, MatchStatus status) {
      bind(label);
      move(kUnit, static_cast<uint32_t>(status));
      pop(kShortest.wide(), kLimit.wide());
      pop(kAttempt.wide(), kTop);
      leave_frame();
      return_to_caller();
    };
    exit_with(no_match_, MatchStatus::kNoMatch);
    bind(accept_);
    move(register_at(0), kAttempt);
    move(register_at(1), kAt);
    exit_with(new_label(), MatchStatus::kMatch);
    exit_with(interrupted_, MatchStatus::kInterrupted);
    exit_with(overflow_, MatchStatus::kStackOverflow);

    // Calls the function in kUnit with kCall, kSubject, kAt and kSpare.
    bind(call_out_);
    using masm::kArguments;
    enter_frame();
    for (size_t i = 0; i < std::size(kArguments); i += 2) push(kArguments[i], kArguments[i + 1]);
    move(kArguments[3], kSpare.wide());
    call(kUnit.wide());
    for (size_t i = std::size(kArguments); i > 0; i -= 2) pop(kArguments[i - 2], kArguments[i - 1]);
    leave_frame();
    return_to_caller();
  }

  void poll() { jump_if(at(kInterrupt).sized(1), kNotEqual, 0, interrupted_); }

  void emit_backtracking() {
    bind(labels_[kUndoAddress]);
    move(kUnit, CHOICE_FIELD(extra));
    move(at(kRegisters, kUnit, 2).sized(4), kAt);
    bind(labels_[kFailAddress]);
    subtract(kTop, sizeof(Choice));
    move(kAt, CHOICE_FIELD(position));
    jump_if(CHOICE_FIELD(address), kEqual, kUndoAddress, labels_[kUndoAddress]);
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
      move(kAt, kAttempt);
      return;
    }
    const Label advance = new_label();
    const Label search = new_label();
    const Label probe = new_label();
    jump(search);
    bind(labels_[kNextStartAddress]);
    add(kTop, sizeof(Choice));
    bind(next_start_);
    jump_if(kAttempt, kAboveEqual, CALL_FIELD(last_attempt), no_match_);
    poll();
    if (program_.start.leading_class != StartFilter::kNone) {
      move(kAt, kAttempt);
      emit_run(program_.start.leading_class, 0, kUnbounded);
      move(kAttempt, kAt);
    }
    bind(advance);
    add(kAttempt, 1);
    bind(search);

    const std::vector<Probe> probes = choose_probes();
    if (!probes.empty() &&
        probes[0].share * (probes.size() > 1 ? probes[1].share : 1) <= kMaxScanStopShare / 2) {
      load_address(kUnit, at(kAttempt, kScanStep - 1));
      jump_if(kUnit, kBelowEqual, CALL_FIELD(last_attempt),
              out_of_line([=, this] { emit_start_scan(probes, probe, search); }));
    } else if (!program_.openings.empty()) {
      emit_opening_scan();
    }
    jump_if(kAttempt, kAbove, CALL_FIELD(last_attempt), no_match_);
    bind(probe);
    for (const Probe& each : probes) {
      load_unit(kAttempt, each.offset);
      jump_on(When::kNotIn, each.units, advance);
    }
    if (by_code_point_) jump_if_splits_pair(kAttempt, advance);
    move(kAt, kAttempt);
  }

  // Looks at a vector of places at a time, for as long as all of them are allowed.
  void emit_start_scan(const std::vector<Probe>& probes, Label found, Label exhausted) {
    const Label step = new_label();
    const Label hit = new_label();
    move(kLimit, CALL_FIELD(last_attempt));
    subtract(kLimit, kScanStep - 1);
    bind(step);
    match_lanes(kFound, probes[0].units, kAttempt, probes[0].offset);
    if (probes.size() > 1) {
      match_lanes(kAlsoFound, probes[1].units, kAttempt, probes[1].offset);
      vectors().bit_and(kFound, kAlsoFound);
    }
    vectors().collect_mask(kUnit.wide(), kFound);
    jump_if(kUnit.wide(), kNotEqual, 0, hit);
    add(kAttempt, kScanStep);
    jump_if(kAttempt, kBelowEqual, kLimit, step);
    jump(exhausted);
    bind(hit);
    vectors().find_first(kUnit.wide());
    add(kAttempt, kUnit);
    jump(found);
  }

  // Moves kAttempt to the next place that has one of the program's openings, or that is too near the end to
  // tell. The loop has no branch that depends on the text, but for its end.
  void emit_opening_scan() {
    static_assert(kInterrupt.is(masm::kShiftCount));
    constexpr Reg kThird = kInterrupt.narrow();
    constexpr Reg kRow = kShortest;
    const Label step = new_label();
    const Label stop = new_label();
    const int32_t rows = add_table(std::as_bytes(std::span(program_.openings)));
    const auto shift_into_row = [&](Reg unit) {
      bit_and(unit, kOpeningMask);
      shift(Shift::kLeft, kRow, kOpeningBits);
      bit_or(kRow, unit);
      bit_and(kRow, kOpeningRows - 1);
    };
    load_address(kLimit, at(kLength, -static_cast<int32_t>(kOpeningLength)));
    move(kUnit, CALL_FIELD(last_attempt));
    compare(kLimit, kUnit);
    move_if(kGreater, kLimit, kUnit);
    jump_if(kAttempt, kGreater, kLimit, stop);
    move(kRow, unit_at(kAttempt));
    load_unit(kAttempt, 1);
    shift_into_row(kUnit);
    bind(step);
    move(kThird, unit_at(kAttempt, 2));
    move(kUnit, at(kTables, kRow, 2, rows).sized(4));
    shift(Shift::kRightUnsigned, kUnit);
    jump_if_any(kUnit, 1, stop);
    shift_into_row(kThird);
    add(kAttempt, 1);
    jump_if(kAttempt, kLessEqual, kLimit, step);
    bind(stop);
    move(kInterrupt, CALL_FIELD(interrupt));
  }

  // Moves kAt towards `limit` by vectors, if that is likely to pay. It goes to `found` at a member of
  // `stops`, and falls through when less than a vector is left.
  void emit_scan(const CharSet& stops, Reg limit, Label found) {
    if (likely_share(stops) > kMaxScanStopShare || !has_exact_lanes(stops)) return;
    const Label step = new_label();
    const Label check = new_label();
    const Label hit = out_of_line([=, this] {
      vectors().find_first(kUnit.wide());
      add(kAt, kUnit);
      jump(found);
    });
    jump(check);
    bind(step);
    match_lanes(kFound, stops, kAt, 0);
    vectors().collect_mask(kUnit.wide(), kFound);
    jump_if(kUnit.wide(), kNotEqual, 0, hit);
    add(kAt, kScanStep);
    bind(check);
    load_address(kUnit, at(kAt, kScanStep));
    jump_if(kUnit, kBelowEqual, limit, step);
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
  void emit_take(uint32_t class_index, Label otherwise) {
    const CharSet& members = classes_[class_index];
    const Label single = new_label();
    const Label done = new_label();
    jump_if(kAt, kAboveEqual, kLength, otherwise);
    load_unit(kAt);
    if (reads_pairs(class_index)) {
      jump_on(
          When::kIn, CharSet(kLeadSurrogates.first, kLeadSurrogates.last), out_of_line([=, this, &members] {
            load_address(kSpare, at(kAt, 1));
            jump_if(kSpare, kAboveEqual, kLength, single);
            move(kSpare, unit_at(kAt, 1));
            subtract(kSpare, uint32_t{kTrailSurrogates.first});
            jump_if(kSpare, kAbove, uint32_t{kTrailSurrogates.last - kTrailSurrogates.first}, single);
            shift(Shift::kLeft, kUnit, 10);
            load_address(kUnit, at(kUnit.wide(), kSpare.wide(), 0,
                                   static_cast<int32_t>(kMaxCodeUnit + 1 - (kLeadSurrogates.first << 10))));
            jump_on(When::kNotIn, members, {kMaxCodeUnit + 1, kMaxCodePoint}, otherwise);
            add(kAt, 2);
            jump(done);
          }));
    }
    bind(single);
    jump_on(When::kNotIn, members, otherwise);
    add(kAt, 1);
    bind(done);
  }

  void step_back(uint32_t count) {
    jump_if(kAt, kBelow, count, fail_);
    subtract(kAt, count);
  }

  void emit_take_behind(uint32_t class_index) {
    step_back(1);
    if (reads_pairs(class_index)) {
      const Label whole = new_label();
      jump_if_splits_pair(kAt, out_of_line([=, this] {
                            subtract(kAt, 1);
                            jump(whole);
                          }));
      bind(whole);
    }
    move(kShortest, kAt);
    emit_take(class_index, fail_);
    move(kAt, kShortest);
  }

  // Consumes `count` characters, or any number if that is kUnbounded, and jumps if they run out.
  void emit_takes(uint32_t class_index, uint32_t count, Label otherwise) {
    if (count <= kMaxUnrolledRun) {
      for (uint32_t i = 0; i < count; ++i) emit_take(class_index, otherwise);
      return;
    }
    const Label again = new_label();
    move(kLimit, count);
    bind(again);
    emit_take(class_index, otherwise);
    subtract(kLimit, 1);
    jump_if(kLimit, kNotEqual, 0, again);
  }

  // Consumes `min` to `max` characters, and leaves the position after `min` of them in kShortest.
  void emit_run(uint32_t class_index, uint32_t min, uint32_t max) {
    const CharSet& members = classes_[class_index];
    const Label done = new_label();
    const bool by_unit = max == kUnbounded ? runs_by_unit(class_index) : !reads_pairs(class_index);
    emit_takes(class_index, min, fail_);
    move(kShortest, kAt);
    if (!by_unit || max - min <= 1) {
      emit_takes(class_index, max - min, done);
      bind(done);
      return;
    }
    const Reg limit = max == kUnbounded ? kLength : kLimit;
    if (max != kUnbounded) {
      load_address(kLimit, at(kAt, static_cast<int32_t>(max - min)));
      compare(kLimit, kLength);
      move_if(kAbove, kLimit, kLength);
    }
    const CharSet stops = other_units(members);
    if (stops.ranges().empty()) {
      move(kAt, limit);
      return;
    }
    const Label again = new_label();
    emit_scan(stops, limit, done);
    jump_if(kAt, kAboveEqual, limit, done);
    bind(again);
    load_unit(kAt);
    jump_on(When::kNotIn, members, done);
    add(kAt, 1);
    jump_if(kAt, kBelow, limit, again);
    bind(done);
  }

  // A GreedyRun with its GiveBack. Their choice is written once, and is on the stack only while the rest
  // runs.
  void emit_greedy_run(const Instruction& run, const Instruction& give_back) {
    const Lookahead follow = way_of(program_.guards[give_back.b], kFirstWay);
    const Label shorten = new_label();
    const Label go_on = new_label();
    const Label done = new_label();
    const Label resume = out_of_line([=, this, fail = fail_] {
      move(kShortest, CHOICE_FIELD(extra));
      bind(shorten);
      jump_if(kAt, kEqual, kShortest, fail);
      subtract(kAt, 1);
      load_unit(kAt);
      jump_on(When::kNotIn, follow.units, shorten);
      if (reads_pairs(run.a)) jump_if_splits_pair(kAt, shorten);
      jump(go_on);
    });
    emit_run(run.a, run.b, run.c);
    jump_if(kAt, kEqual, kShortest, done);
    store_address(CHOICE_FIELD(address), resume);
    move(CHOICE_FIELD(extra), kShortest);
    jump_on(When::kNotIn, follow, shorten);
    bind(go_on);
    move(CHOICE_FIELD(position), kAt);
    add(kTop, sizeof(Choice));
    bind(done);
  }

  // A LazyRun with its TakeMore.
  void emit_lazy_run(const Instruction& run) {
    const Lookahead follow = way_of(program_.guards[run.b], kFirstWay);
    const Label take_more = new_label();
    const Label look = new_label();
    jump(look);
    bind(take_more);
    emit_take(run.a, fail_);
    if (runs_by_unit(run.a))
      emit_scan(other_units(classes_[run.a].intersect(follow.units.complement())), kLength, look);
    bind(look);
    jump_on(When::kNotIn, follow, take_more);
    push_choice(take_more);
  }

  void push_choice(Label resume) {
    store_address(CHOICE_FIELD(address), resume);
    move(CHOICE_FIELD(position), kAt);
    add(kTop, sizeof(Choice));
  }

  void push_undo(uint32_t index) {
    move(kUnit, register_at(index));
    move(CHOICE_FIELD(address), kUndoAddress);
    move(CHOICE_FIELD(position), kUnit);
    move(CHOICE_FIELD(extra), index);
    add(kTop, sizeof(Choice));
  }

  // Where neither way is possible this takes the second, which finds that out for itself.
  void emit_fork(const Instruction& fork) {
    const Guard& guard = program_.guards[fork.a];
    const Lookahead first = way_of(guard, kFirstWay);
    jump_on(When::kNotIn, first, labels_[fork.b]);
    if (choices_left_by(program_, fork) == 0) return;
    const Label done = new_label();
    if (std::ranges::count(guard, kFirstWay) != 0) jump_on(When::kNotIn, way_of(guard, kSecondWay), done);
    push_choice(labels_[fork.b]);
    bind(done);
  }

  void emit_switch(const std::array<uint32_t, kSlotCount>& table) {
    jump_if(kAt, kEqual, kLength, labels_[table[kEndSlot]]);
    load_unit(kAt);
    jump_on(When::kNotIn, CharSet(0, kMaxLatin1), labels_[table[kWideSlot]]);
    std::vector<Label> targets;
    targets.reserve(kWideSlot);
    for (uint32_t slot = 0; slot < kWideSlot; ++slot) targets.push_back(labels_[table[slot]]);
    jump_through_table(kUnit.wide(), std::move(targets));
  }

  void emit_loop(Label head) {
    poll();
    jump_if(kTop, kBelowEqual, CALL_FIELD(stack_limit), head);
    move(kUnit.wide(), CALL_FIELD(grow_stack));
    move(kSpare.wide(), kTop);
    call(call_out_);
    move(kTop, kUnit.wide());
    jump_if(kUnit.wide(), kNotEqual, 0, head);
    jump(overflow_);
  }

  // Compares the units at the position, of which there are enough, up to four bytes at a time.
  void require_text(std::u16string_view text) {
    if (std::ranges::max(text) > all_units().last) {
      jump(fail_);
      return;
    }
    const uint32_t unit_size = is_wide() ? 2 : 1;
    const size_t chunk = std::bit_floor(std::min<size_t>(text.size(), sizeof(uint32_t) / unit_size));
    for (size_t next = 0; next < text.size(); next += chunk) {
      const size_t start = std::min(next, text.size() - chunk);
      uint32_t bytes = 0;
      for (size_t i = 0; i < chunk; ++i) bytes |= uint32_t{text[start + i]} << (8 * i * unit_size);
      move(kUnit, unit_at(kAt, start, chunk * unit_size));
      jump_if(kUnit, kNotEqual, static_cast<int32_t>(bytes), fail_);
    }
  }

  void emit_text(std::u16string_view text) {
    load_address(kSpare, at(kAt.wide(), static_cast<int32_t>(text.size())));
    jump_if(kSpare, kAbove, kLength, fail_);
    require_text(text);
    move(kAt, kSpare);
  }

  // Jumps unless the unit before the position is in the set. At the start it goes to `at_start`.
  void jump_unless_after(const CharSet& set, Label target, Label at_start) {
    jump_if(kAt, kEqual, 0, at_start);
    load_unit(kAt, -1);
    jump_on(When::kNotIn, set, target);
  }

  void emit_word_boundary(bool negated, CaseMode mode) {
    const Lookahead word{word_characters(mode)};
    const Label after_other = new_label();
    const Label done = new_label();
    jump_unless_after(word.units, after_other, after_other);
    jump_on(negated ? When::kNotIn : When::kIn, word, fail_);
    jump(done);
    bind(after_other);
    jump_on(negated ? When::kIn : When::kNotIn, word, fail_);
    bind(done);
  }

  void emit_back_reference(const Instruction& reference) {
    if (by_code_point_ || reference.c != 0 || static_cast<CaseMode>(reference.b) != CaseMode::kExact) {
      move(kUnit.wide(), !is_wide()       ? reinterpret_cast<uintptr_t>(follow_reference<uint8_t, false>)
                         : by_code_point_ ? reinterpret_cast<uintptr_t>(follow_reference<char16_t, true>)
                                          : reinterpret_cast<uintptr_t>(follow_reference<char16_t, false>));
      move(kSpare.wide(), reinterpret_cast<uintptr_t>(&reference));
      call(call_out_);
      jump_if(kUnit, kLess, 0, fail_);
      move(kAt, kUnit);
      return;
    }
    const Label again = new_label();
    const Label done = new_label();
    move(kShortest, register_at(2 * reference.a));
    move(kLimit, register_at(2 * reference.a + 1));
    jump_if(kShortest, kLess, 0, done);
    bind(again);
    jump_if(kShortest, kGreaterEqual, kLimit, done);
    jump_if(kAt, kEqual, kLength, fail_);
    load_unit(kAt);
    move(kSpare, unit_at(kShortest));
    jump_if(kUnit, kNotEqual, kSpare, fail_);
    add(kAt, 1);
    add(kShortest, 1);
    jump(again);
    bind(done);
  }

  // The registers are those of whole groups.
  void discard(uint32_t first, uint32_t end) {
    for (uint32_t index = first; index < end; index += 2)
      move(register_at(index).sized(2 * sizeof(int32_t)), -1);
  }

  void emit_clear(uint32_t first, uint32_t end) {
    for (uint32_t index = first; index < end; ++index) {
      const Label is_clear = new_label();
      jump_if(register_at(index), kLess, 0, is_clear);
      push_undo(index);
      move(register_at(index), -1);
      bind(is_clear);
    }
  }

  void emit_instruction(uint32_t address) {
    const Instruction& instruction = program_.code[address];
    const uint32_t a = instruction.a;
    const uint32_t b = instruction.b;
    const std::u16string_view text = program_.text;
    switch (instruction.op) {
      case Op::kUnit: jump_on(When::kNotIn, Lookahead{CharSet(a, a)}, fail_), add(kAt, 1); break;
      case Op::kText: emit_text(text.substr(a, b)); break;
      case Op::kClass: emit_take(a, fail_); break;
      case Op::kTextBehind: step_back(b), require_text(text.substr(a, b)); break;
      case Op::kClassBehind: emit_take_behind(a); break;
      case Op::kRun: emit_run(a, b, instruction.c); break;
      case Op::kGreedyRun: emit_greedy_run(instruction, program_.code[address + 1]); break;
      case Op::kLazyRun: emit_lazy_run(instruction); break;
      case Op::kGiveBack:
      case Op::kTakeMore: break;
      case Op::kFork: emit_fork(instruction); break;
      case Op::kSwitch: emit_switch(program_.jump_tables[a]); break;
      case Op::kJump: jump(labels_[b]); break;
      case Op::kLoop: emit_loop(labels_[b]); break;
      case Op::kMark: move(register_at(a), kAt); break;
      case Op::kSave: push_undo(a), move(register_at(a), kAt); break;
      case Op::kClear: emit_clear(a, b); break;
      case Op::kDiscard: discard(a, b); break;
      case Op::kResetCount: push_undo(a), move(register_at(a), 0); break;
      case Op::kCount: push_undo(a), add(register_at(a), 1); break;
      case Op::kJumpIfBelow: jump_if(register_at(a), kBelow, instruction.c, labels_[b]); break;
      case Op::kJumpIfReached: jump_if(register_at(a), kAboveEqual, instruction.c, labels_[b]); break;
      case Op::kCheckProgress: jump_if(kAt, kEqual, register_at(a), fail_); break;
      case Op::kEnter:
        move(register_at(a), kAt);
        move(kUnit.wide(), kTop);
        subtract(kUnit.wide(), CALL_FIELD(stack));
        move(register_at(a + 1), kUnit);
        break;
      case Op::kLeave:
        move(kAt, register_at(a));
        move(kTop.narrow(), register_at(a + 1));
        add(kTop, CALL_FIELD(stack));
        poll();
        break;
      case Op::kInputStart: jump_if(kAt, kNotEqual, 0, fail_); break;
      case Op::kInputEnd: jump_if(kAt, kNotEqual, kLength, fail_); break;
      case Op::kLineStart: jump_unless_after(line_terminators(), fail_, labels_[address + 1]); break;
      case Op::kLineEnd: jump_on(When::kNotIn, Lookahead{line_terminators(), true}, fail_); break;
      case Op::kWordBoundary: emit_word_boundary(a != 0, static_cast<CaseMode>(b)); break;
      case Op::kBackReference: emit_back_reference(instruction); break;
      case Op::kFail: jump(fail_); break;
      case Op::kAccept: jump(accept_); break;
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
  Label next_start_ = new_label();
  const Label accept_ = new_label();
  const Label no_match_ = new_label();
  const Label interrupted_ = new_label();
  const Label overflow_ = new_label();
  const Label call_out_ = new_label();
};

#undef CALL_FIELD
#undef CHOICE_FIELD

}  // namespace

void compile_native(const Program& program, bool wide, NativeCode& code) {
  if (masm::Vectors::are_supported() && count_steps(program) <= kMaxSteps)
    NativeCompiler(program, wide).compile(code);
}

}  // namespace tercel::regexp
