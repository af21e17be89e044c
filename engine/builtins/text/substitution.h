#pragma once

// The `$` patterns of `replace`, and putting its result together.

#include <algorithm>

#include "engine/builtins/text/search.h"
#include "engine/builtins/text/strings.h"

namespace tercel {

// The second argument of `replace`: a function, or else a template.
struct Replacement {
  [[gnu::always_inline]] static Result<Replacement> from(Realm& realm, Value value) {
    if (is_callable(value)) return Replacement{.function = value.as_object()};
    String* text = TRY(to_string(realm, value));
    return Replacement{.text = text, .is_literal = !has_unit(text, '$')};
  }

  Object* function = nullptr;
  String* text = nullptr;
  // Whether `text` stands for itself.
  bool is_literal = false;
};

// ECMA-262, GetSubstitution, appending to `out`. A Match has:
//   uint32_t position() and StringView matched();
//   uint32_t capture_count(), without the whole match, and StringView capture(uint32_t n), counted from 1;
//   bool has_named_captures() and Result<StringView> named_capture(Realm&, StringView name).
// A capture that took no part is empty.
template <class Match>
Result<void> append_substitution(Realm& realm, StringBuilder& out, const Replacement& replacement,
                                 StringView subject, const Match& match) {
  const StringView text = replacement.text->view();
  const auto digit_at = [&](uint32_t index) -> uint32_t {
    return index < text.length() ? text[index] - '0' : 10;
  };
  // Once a `$<` has found no `>`, no later one can.
  bool reads_names = match.has_named_captures();
  uint32_t copied = 0;
  for (uint32_t at = 0; !replacement.is_literal && at + 1 < text.length();) {
    if (text[at] != '$') {
      ++at;
      continue;
    }
    TRY(runtime().poll());
    uint32_t end = at + 2;
    std::optional<StringView> value;
    switch (text[at + 1]) {
      case '$': value = "$"; break;
      case '&': value = match.matched(); break;
      case '`': value = subject.substring(0, match.position()); break;
      case '\'':
        value = subject.substring(std::min(match.position() + match.matched().length(), subject.length()),
                                  subject.length());
        break;
      case '<': {
        const int32_t close = reads_names ? string_index_of(text, ">", end) : kNotFound;
        reads_names = close != kNotFound;
        if (!reads_names) break;
        value = TRY(match.named_capture(realm, text.substring(end, close)));
        end = close + 1;
        break;
      }
      default: {
        uint32_t number = digit_at(at + 1);
        if (number > 9) break;
        if (digit_at(end) <= 9 && number * 10 + digit_at(end) <= match.capture_count())
          number = number * 10 + digit_at(end++);
        if (number >= 1 && number <= match.capture_count()) value = match.capture(number);
      }
    }
    if (!value) {
      ++at;
      continue;
    }
    if (at > copied) out.append(text.substring(copied, at));
    out.append(*value);
    at = copied = end;
  }
  if (copied < text.length()) out.append(text.substring(copied, text.length()));
  return {};
}

// The result of replacing the one range [begin, end) of `string`. Long parts are shared, not copied.
inline Result<String*> splice(String* string, uint32_t begin, uint32_t end, String* inserted) {
  // Up to here one copy costs less than the slices and ropes, which the next reader would flatten anyway.
  constexpr uint32_t kMaxCopiedLength = 240;
  const uint32_t length = string->length() - (end - begin) + inserted->length();
  if (inserted->length() == 0 && end == string->length()) return string->substring(0, begin);
  if (inserted->length() == 0 && begin == 0) return string->substring(end, string->length());
  if (length < 2 || length > kMaxCopiedLength || string->is_wide() || inserted->is_wide()) {
    String* head = TRY(String::concat(string->substring(0, begin), inserted));
    return String::concat(head, string->substring(end, string->length()));
  }
  const std::span<const uint8_t> text = string->view().latin1();
  const std::span<const uint8_t> middle = inserted->view().latin1();
  String* result = TRY(String::allocate(length, false));
  uint8_t* out = result->chars<uint8_t>();
  for (const std::span<const uint8_t> part : {text.first(begin), middle, text.subspan(end)})
    out = std::copy(part.begin(), part.end(), out);
  return result;
}

}  // namespace tercel
