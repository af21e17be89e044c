// The bytecode matcher: one threaded loop for each width of subject. program.h describes the machine.
#include <cstdlib>

#include "engine/regexp/program.h"
#include "engine/regexp/regexp.h"
#include "engine/regexp/subject.h"

namespace tercel::regexp {
namespace {

// How much work passes between polls, in choices resumed, rounds of loops and units scanned: about a
// millisecond.
constexpr ptrdiff_t kWorkBetweenPolls = 1 << 17;

constexpr size_t kInitialChoices = 256;

// A stack that has grown past this is given back after the match, so that one deep match does not pin it.
constexpr size_t kRetainedChoices = 1 << 16;

}  // namespace

struct Matcher::Choice {
  uint32_t address;
  // For kUndo, the old value of the register.
  int32_t position;
  // For kUndo, the register. For kGiveBack, the position at which the run is shortest.
  int32_t extra;
};

Matcher::Matcher(InterruptCallback interrupted, void* context, size_t max_stack_bytes)
    : interrupted_(interrupted),
      context_(context),
      max_choices_(std::min<size_t>(max_stack_bytes / sizeof(Choice), INT32_MAX)) {}

Matcher::~Matcher() { std::free(stack_); }

// Enlarges a full stack and returns its new top, or null if it may not grow.
[[gnu::noinline, gnu::cold]] Matcher::Choice* Matcher::grow_stack() {
  const size_t size = stack_end_ - stack_;
  const size_t new_size = std::min(std::max(2 * size, kInitialChoices), max_choices_);
  void* memory = new_size > size ? std::realloc(stack_, new_size * sizeof(Choice)) : nullptr;
  if (memory == nullptr) return nullptr;
  stack_ = static_cast<Choice*>(memory);
  stack_end_ = stack_ + new_size;
  return stack_ + size;
}

void Matcher::trim_stack() {
  if (static_cast<size_t>(stack_end_ - stack_) <= kRetainedChoices) return;
  std::free(stack_);
  stack_ = stack_end_ = nullptr;
}

template <typename Char>
MatchStatus Matcher::run(const Program& program, std::span<const Char> units, uint32_t start, Search search) {
  // Null means "no position", so an empty subject needs an address too.
  static constexpr Char kNothing = 0;
  const Char* const begin = units.empty() ? &kNothing : units.data();
  const Char* const end = begin + units.size();
  const Subject<Char> subject{begin, end};
  const StartFilter& filter = program.start;
  const bool by_code_point = Subject<Char>::kIsWide && program.flags.full_unicode();

  const Char* attempt = begin + start;
  if (by_code_point && subject.splits_pair(attempt)) --attempt;
  if (static_cast<size_t>(end - attempt) < filter.min_length) return MatchStatus::kNoMatch;
  const Char* last_attempt = search == Search::kOnlyAtStart ? attempt : end - filter.min_length;
  if (filter.only_at_input_start) last_attempt = begin;
  if (static_cast<size_t>(end - attempt) > filter.max_distance_to_end)
    attempt = end - filter.max_distance_to_end;

  const auto find_attempt = [&](const Char* from) __attribute__((always_inline)) -> const Char* {
    for (; from <= last_attempt; ++from) {
      from = subject.find_start(filter, from, last_attempt);
      if (from == nullptr || !by_code_point || !subject.splits_pair(from)) return from;
    }
    return nullptr;
  };
  attempt = find_attempt(attempt);
  if (attempt == nullptr) return MatchStatus::kNoMatch;

  if (registers_.size() < program.register_count) registers_.resize(program.register_count);
  int32_t* const registers = registers_.data();
  // A failed attempt undoes its writes, so this serves all attempts.
  for (size_t group = 1; group < program.group_count; ++group) {
    registers[2 * group] = registers[2 * group + 1] = -1;
  }

  static const void* const kHandlers[] = {
#define TERCEL_HANDLER_ADDRESS(name) &&name,
      TERCEL_REGEXP_OPS(TERCEL_HANDLER_ADDRESS)
#undef TERCEL_HANDLER_ADDRESS
  };
  const Instruction* const code = program.code.data();
  const CharClass* const classes = program.classes.data();
  const Guard* const guards = program.guards.data();
  const Instruction* pc = nullptr;
  const Char* at = attempt;
  Choice* top = stack_;
  ptrdiff_t fuel = kWorkBetweenPolls;

#define GO_TO(instruction)                        \
  do {                                            \
    pc = (instruction);                           \
    goto* kHandlers[static_cast<size_t>(pc->op)]; \
  } while (false)
#define NEXT() GO_TO(pc + 1)
#define REQUIRE(condition) \
  if (!(condition)) goto Fail
#define PUSH(address, position, extra)                                                                      \
  do {                                                                                                      \
    if (top == stack_end_) [[unlikely]] {                                                                   \
      top = grow_stack();                                                                                   \
      if (top == nullptr) return MatchStatus::kStackOverflow;                                               \
    }                                                                                                       \
    *top++ = {static_cast<uint32_t>(address), static_cast<int32_t>(position), static_cast<int32_t>(extra)}; \
  } while (false)
#define SET_REGISTER(index, value)               \
  do {                                           \
    PUSH(kUndoAddress, registers[index], index); \
    registers[index] = (value);                  \
  } while (false)
#define POLL()                                                                                 \
  do {                                                                                         \
    if (--fuel < 0) [[unlikely]] {                                                             \
      if (interrupted_ != nullptr && interrupted_(context_)) return MatchStatus::kInterrupted; \
      fuel = kWorkBetweenPolls;                                                                \
    }                                                                                          \
  } while (false)

  PUSH(kNextStartAddress, 0, 0);
  GO_TO(code + kEntryAddress);

Unit:
  REQUIRE(at != end && *at == pc->a);
  ++at;
  NEXT();

Text:
  REQUIRE(end - at >= pc->b && subject.has_text(at, &program.text[pc->a], pc->b));
  at += pc->b;
  NEXT();

Class:
  at = subject.take(at, classes[pc->a]);
  REQUIRE(at != nullptr);
  NEXT();

TextBehind:
  REQUIRE(at - begin >= pc->b && subject.has_text(at - pc->b, &program.text[pc->a], pc->b));
  at -= pc->b;
  NEXT();

ClassBehind:
  at = subject.take_behind(at, classes[pc->a]);
  REQUIRE(at != nullptr);
  NEXT();

Run: {
  const Char* shortest = nullptr;
  const Char* const longest = subject.take_run(at, classes[pc->a], pc->b, pc->c, shortest);
  fuel -= longest == nullptr ? pc->b : longest - at;
  REQUIRE(longest != nullptr);
  at = longest;
  NEXT();
}

GreedyRun: {
  const Char* shortest = nullptr;
  const Char* const longest = subject.take_run(at, classes[pc->a], pc->b, pc->c, shortest);
  fuel -= longest == nullptr ? pc->b : longest - at;
  REQUIRE(longest != nullptr);
  at = longest;
  if (at != shortest) PUSH(pc + 1 - code, at - begin, shortest - begin);
  GO_TO(pc + 2);
}

GiveBack: {
  const Char* const shortest = begin + top->extra;
  const Guard& follow = guards[pc->b];
  const bool pairs = Subject<Char>::kIsWide && classes[pc->a].reads_pairs;
  do {
    REQUIRE(at != shortest);
    --at;
  } while (follow[subject.slot_of(*at)] == 0 || (pairs && subject.splits_pair(at)));
  // The choice that was just popped is still in place, and serves again.
  top++->position = at - begin;
  NEXT();
}

TakeMore:
  at = subject.take(at, classes[pc->a]);
  REQUIRE(at != nullptr);
  --pc;
LazyRun: {
  const CharClass& members = classes[pc->a];
  const Guard& follow = guards[pc->b];
  for (; follow[subject.next_slot(at)] == 0; --fuel) {
    at = subject.take(at, members);
    REQUIRE(at != nullptr);
  }
  PUSH(pc + 1 - code, at - begin, 0);
  GO_TO(pc + 2);
}

Fork: {
  const uint8_t ways = guards[pc->a][subject.next_slot(at)];
  if (ways == kFirstWay) NEXT();
  if (ways == kSecondWay) GO_TO(code + pc->b);
  REQUIRE(ways != 0);
  PUSH(pc->b, at - begin, 0);
  NEXT();
}

Switch:
  GO_TO(code + program.jump_tables[pc->a][subject.next_slot(at)]);

Jump:
  GO_TO(code + pc->b);

Loop:
  POLL();
  GO_TO(code + pc->b);

Mark:
  registers[pc->a] = at - begin;
  NEXT();

Save:
  SET_REGISTER(pc->a, at - begin);
  NEXT();

Clear:
  for (uint32_t index = pc->a; index < pc->b; ++index, --fuel) {
    if (registers[index] >= 0) SET_REGISTER(index, -1);
  }
  NEXT();

Discard:
  std::fill(registers + pc->a, registers + pc->b, -1);
  NEXT();

ResetCount:
  SET_REGISTER(pc->a, 0);
  NEXT();

Count:
  SET_REGISTER(pc->a, registers[pc->a] + 1);
  NEXT();

JumpIfBelow:
  if (static_cast<uint32_t>(registers[pc->a]) < pc->c) GO_TO(code + pc->b);
  NEXT();

JumpIfReached:
  if (static_cast<uint32_t>(registers[pc->a]) >= pc->c) GO_TO(code + pc->b);
  NEXT();

CheckProgress:
  REQUIRE(at - begin != registers[pc->a]);
  NEXT();

Enter:
  registers[pc->a] = at - begin;
  registers[pc->a + 1] = top - stack_;
  NEXT();

Leave:
  at = begin + registers[pc->a];
  top = stack_ + registers[pc->a + 1];
  POLL();
  NEXT();

InputStart:
  REQUIRE(at == begin);
  NEXT();

InputEnd:
  REQUIRE(at == end);
  NEXT();

LineStart:
  REQUIRE(at == begin || subject.is_line_terminator(at[-1]));
  NEXT();

LineEnd:
  REQUIRE(at == end || subject.is_line_terminator(*at));
  NEXT();

WordBoundary:
  REQUIRE(subject.is_word_boundary(at, static_cast<CaseMode>(pc->b)) != (pc->a != 0));
  NEXT();

BackReference: {
  const int32_t from = registers[2 * pc->a];
  const int32_t to = registers[2 * pc->a + 1];
  if (from < 0 || to < 0) NEXT();
  const ptrdiff_t length = to - from;
  const bool backward = pc->c != 0;
  REQUIRE(length <= (backward ? at - begin : end - at));
  const Char* const other_end = backward ? at - length : at + length;
  REQUIRE(!by_code_point || !subject.splits_pair(other_end));
  fuel -= length;
  REQUIRE(subject.has_same_text(begin + from, std::min(at, other_end), length, static_cast<CaseMode>(pc->b)));
  at = other_end;
  NEXT();
}

NextStart:
  if (attempt == last_attempt) return MatchStatus::kNoMatch;
  if (filter.leading_class != StartFilter::kNone) {
    const Char* shortest = nullptr;
    attempt = subject.take_run(attempt, classes[filter.leading_class], 0, UINT32_MAX, shortest);
  }
  at = attempt = find_attempt(attempt + 1);
  if (attempt == nullptr) return MatchStatus::kNoMatch;
  ++top;
  GO_TO(code + kEntryAddress);

Undo:
  registers[top->extra] = top->position;
Fail:
  if ((--top)->address == kUndoAddress) goto Undo;
  POLL();
  at = begin + top->position;
  GO_TO(code + top->address);

Accept:
  registers[0] = attempt - begin;
  registers[1] = at - begin;
  return MatchStatus::kMatch;

#undef GO_TO
#undef NEXT
#undef REQUIRE
#undef PUSH
#undef SET_REGISTER
#undef POLL
}

MatchStatus Matcher::match(const Pattern& pattern, std::span<const uint8_t> subject, uint32_t start,
                           Search search) {
  const MatchStatus status = run(static_cast<const Program&>(*pattern.program_), subject, start, search);
  trim_stack();
  return status;
}

MatchStatus Matcher::match(const Pattern& pattern, std::span<const char16_t> subject, uint32_t start,
                           Search search) {
  const MatchStatus status = run(static_cast<const Program&>(*pattern.program_), subject, start, search);
  trim_stack();
  return status;
}

}  // namespace tercel::regexp
