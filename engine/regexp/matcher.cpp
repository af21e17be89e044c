// The matcher: one threaded loop for each width of subject, and the way from there into machine code.
// program.h describes the machine.
#include <cstdlib>

#include "engine/regexp/find.h"

namespace tercel::regexp {
namespace {

// Work is counted in choices resumed, rounds of loops and units scanned. This much takes about a millisecond.
constexpr ptrdiff_t kWorkBetweenPolls = 1 << 17;
constexpr ptrdiff_t kWorkOfAMatch = 16;
// The instructions between two choices are not counted, so a longer program polls at every choice.
constexpr size_t kMaxUncountedWork = 256;

// A program is translated once it has done about as much work as the translation takes.
size_t translation_cost(const Program& program) { return 8192 + 512 * program.code.size(); }

constexpr size_t kInitialChoices = 256;

constinit const InterruptFlag kNeverInterrupted = 0;

// Null means "no position", so an empty subject needs an address too.
template <typename Char>
std::span<const Char> with_address(std::span<const Char> subject) {
  static constexpr Char kNothing = 0;
  return subject.empty() ? std::span(&kNothing, 0) : subject;
}

}  // namespace

Matcher::Matcher(const MatcherOptions& options)
    : interrupt_(options.interrupt != nullptr ? options.interrupt : &kNeverInterrupted),
      translate_(options.translate),
      translates_at_once_(options.translates_at_once) {
  set_max_stack_bytes(options.max_stack_bytes);
}

void Matcher::set_max_stack_bytes(size_t bytes) {
  max_choices_ = std::min<size_t>(bytes, INT32_MAX) / sizeof(Choice);
}

Matcher::~Matcher() { std::free(stack_); }

// Enlarges the stack to hold at least this many choices, if it may.
[[gnu::noinline, gnu::cold]] bool Matcher::reserve_stack(size_t choices) {
  const size_t size = stack_end_ - stack_;
  const size_t new_size = std::min(std::max({2 * size, choices, kInitialChoices}), max_choices_);
  void* memory = new_size >= choices ? std::realloc(stack_, new_size * sizeof(Choice)) : nullptr;
  if (memory == nullptr) return false;
  stack_ = static_cast<Choice*>(memory);
  stack_end_ = stack_ + new_size;
  return true;
}

// Enlarges a full stack and returns its new top, or null if it may not grow.
[[gnu::noinline, gnu::cold]] Choice* Matcher::grow_stack() {
  const size_t size = stack_end_ - stack_;
  return reserve_stack(size + 1) ? stack_ + size : nullptr;
}

Choice* Matcher::grow_native_stack(NativeCall* call, const void*, uint32_t, Choice* top) {
  Matcher& matcher = *call->matcher;
  const size_t height = top - matcher.stack_;
  if (!matcher.reserve_stack(height + call->unchecked_choices)) return nullptr;
  call->stack = matcher.stack_;
  call->stack_limit = matcher.stack_end_ - call->unchecked_choices;
  return matcher.stack_ + height;
}

void Matcher::release_stack() {
  std::free(stack_);
  stack_ = stack_end_ = nullptr;
}

// Takes its work from `allowance`, and gives no answer if it finds that used up.
template <typename Char>
std::optional<MatchStatus> Matcher::interpret(const Program& program, std::span<const Char> units,
                                              Attempts attempts, ptrdiff_t& allowance) {
  const Char* const begin = units.data();
  const Char* const end = begin + units.size();
  const Subject<Char> subject{begin, end};
  const StartFilter& filter = program.start;
  const bool by_code_point = Subject<Char>::kIsWide && program.flags.full_unicode();
  const Char* const last_attempt = begin + attempts.last;

  const auto find_attempt = [&](const Char* from) __attribute__((always_inline)) -> const Char* {
    for (; from <= last_attempt; ++from) {
      from = subject.find_start(filter, from, last_attempt);
      if (from == nullptr || !by_code_point || !subject.splits_pair(from)) return from;
    }
    return nullptr;
  };
  const Char* attempt = find_attempt(begin + attempts.first);
  if (attempt == nullptr) return MatchStatus::kNoMatch;

  const bool is_long = program.code.size() + program.text.size() > kMaxUncountedWork;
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
#define POLL()                                                                                      \
  do {                                                                                              \
    if (--fuel < 0 || (is_long && interrupt_->load(std::memory_order_relaxed) != 0)) [[unlikely]] { \
      if (interrupt_->load(std::memory_order_relaxed) != 0) return MatchStatus::kInterrupted;       \
      allowance -= kWorkBetweenPolls;                                                               \
      if (allowance < 0) return std::nullopt;                                                       \
      fuel = kWorkBetweenPolls;                                                                     \
    }                                                                                               \
  } while (false)
#define FINISH(status)                     \
  do {                                     \
    allowance -= kWorkBetweenPolls - fuel; \
    return status;                         \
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

BackReference:
  fuel -= std::max(registers[2 * pc->a + 1] - registers[2 * pc->a], 0);
  at = subject.take_reference(at, *pc, registers, by_code_point);
  REQUIRE(at != nullptr);
  NEXT();

NextStart:
  if (attempt == last_attempt) FINISH(MatchStatus::kNoMatch);
  if (filter.leading_class != StartFilter::kNone) {
    const Char* shortest = nullptr;
    attempt = subject.take_run(attempt, classes[filter.leading_class], 0, UINT32_MAX, shortest);
  }
  at = attempt = find_attempt(attempt + 1);
  if (attempt == nullptr) FINISH(MatchStatus::kNoMatch);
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
  FINISH(MatchStatus::kMatch);

#undef GO_TO
#undef NEXT
#undef REQUIRE
#undef PUSH
#undef SET_REGISTER
#undef POLL
#undef FINISH
}

// Runs a program that has no machine code. If it turns hot on the way, the match starts again in machine
// code.
template <typename Char>
[[gnu::noinline]] MatchStatus Matcher::warm_up(Program& program, std::span<const Char> subject,
                                               Attempts attempts) {
  if (registers_.size() < program.register_count) registers_.resize(program.register_count);
  NativeCode& code = program.native[Subject<Char>::kIsWide];
  if (translate_ && !code.was_tried) {
    const size_t cost = translation_cost(program);
    if (!translates_at_once_ && code.heat < cost) {
      ptrdiff_t allowance = cost - code.heat;
      const std::optional<MatchStatus> status = interpret(program, subject, attempts, allowance);
      const uint32_t reached = status == MatchStatus::kMatch ? registers_[0] : attempts.last;
      code.heat = cost - allowance + kWorkOfAMatch + (reached - attempts.first);
      if (status) return *status;
    }
    code.was_tried = true;
    translate_(program, Subject<Char>::kIsWide, code);
    program.memory_size += code.size;
  }
  if (code.entry) return execute(code, subject.data(), subject.size(), attempts);
  ptrdiff_t unlimited = PTRDIFF_MAX;
  return interpret(program, subject, attempts, unlimited).value_or(MatchStatus::kInterrupted);
}

template MatchStatus Matcher::warm_up(Program&, std::span<const uint8_t>, Attempts);
template MatchStatus Matcher::warm_up(Program&, std::span<const char16_t>, Attempts);

MatchStatus Matcher::match(const Pattern& pattern, std::span<const uint8_t> subject, uint32_t start,
                           Search search) {
  return find(pattern, with_address(subject), start, search);
}

MatchStatus Matcher::match(const Pattern& pattern, std::span<const char16_t> subject, uint32_t start,
                           Search search) {
  return find(pattern, with_address(subject), start, search);
}

}  // namespace tercel::regexp
