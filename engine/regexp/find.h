// The way from a request for a match into machine code. Most matches are so short that each layer of calls
// shows, so this is inline.
#pragma once

#include "engine/regexp/native.h"
#include "engine/regexp/subject.h"

namespace tercel::regexp {

[[gnu::always_inline]] inline MatchStatus Matcher::execute(const NativeCode& code, const void* subject,
                                                           uint32_t length, Attempts attempts) {
  const size_t needed_bytes = code.unchecked_choices * sizeof(Choice);
  if (stack_bytes() < needed_bytes && !reserve_stack(code.unchecked_choices)) [[unlikely]]
    return MatchStatus::kStackOverflow;
  NativeCall call{.subject = subject,
                  .registers = registers_.data(),
                  .stack = stack_,
                  .stack_limit = stack_end_ - code.unchecked_choices,
                  .interrupt = interrupt_,
                  .grow_stack = grow_native_stack,
                  .matcher = this,
                  .unchecked_choices = code.unchecked_choices,
                  .length = length,
                  .first_attempt = attempts.first,
                  .last_attempt = attempts.last};
  return code.entry(&call);
}

template <typename Char>
[[gnu::always_inline]] inline MatchStatus Matcher::find(const Pattern& pattern, std::span<const Char> subject,
                                                        uint32_t start, Search search) {
  // A stack that has grown past this is given back after the match, so that one deep match does not pin it.
  constexpr size_t kRetainedBytes = sizeof(Choice) << 16;

  auto& program = static_cast<Program&>(*pattern.program_);
  const StartFilter& filter = program.start;
  const uint32_t length = subject.size();
  if (Subject<Char>::kIsWide && program.flags.full_unicode() &&
      Subject<Char>{subject.data(), subject.data() + length}.splits_pair(subject.data() + start)) {
    --start;
  }
  if (length - start < filter.min_length) return MatchStatus::kNoMatch;
  Attempts attempts{start, search == Search::kOnlyAtStart ? start : length - filter.min_length};
  if (filter.only_at_input_start) attempts.last = 0;
  if (length - start > filter.max_distance_to_end) attempts.first = length - filter.max_distance_to_end;
  if (attempts.first >= attempts.last) {
    if (attempts.first > attempts.last) return MatchStatus::kNoMatch;
    // A lexer tries many patterns at one place, and most fail at their first unit.
    if (filter.width > 0 && !(filter.masks[std::min<uint32_t>(subject[attempts.first], kWideSlot)] & 1))
      return MatchStatus::kNoMatch;
  }

  const NativeCode& code = program.native[Subject<Char>::kIsWide];
  const MatchStatus status = code.entry && program.register_count <= registers_.size()
                                 ? execute(code, subject.data(), length, attempts)
                                 : warm_up(program, subject, attempts);
  if (stack_bytes() > kRetainedBytes) [[unlikely]]
    release_stack();
  return status;
}

}  // namespace tercel::regexp
