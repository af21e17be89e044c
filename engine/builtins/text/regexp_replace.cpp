// ECMA-262, RegExp.prototype[Symbol.replace].

#include "engine/builtins/text/regexps.h"
#include "engine/builtins/text/substitution.h"

namespace tercel {
namespace {

// The matcher's own record of a match, for append_substitution.
struct DirectMatch {
  uint32_t position() const { return captures.start(); }
  StringView matched() const { return capture(0); }
  uint32_t capture_count() const { return program->info().group_count - 1; }
  StringView capture(uint32_t group) const { return captures.text(subject, group); }
  bool has_named_captures() const { return static_cast<bool>(program->group_keys); }
  Result<StringView> named_capture(Realm&, StringView name) const {
    for (const regexp::NamedGroup& named : program->info().named_groups) {
      if (name == std::u16string_view(named.name)) return capture(captures.choose(named));
    }
    return StringView();
  }

  RegExpProgram* program;
  StringView subject;
  Captures captures;
};

// What was read from the result of `exec`, for append_substitution.
struct ReportedMatch {
  uint32_t position() const { return start; }
  StringView matched() const { return capture(0); }
  uint32_t capture_count() const { return captures.size() - 1; }
  StringView capture(uint32_t group) const {
    return captures[group].is_string() ? captures[group].as_string()->view() : StringView();
  }
  bool has_named_captures() const { return groups != nullptr; }
  Result<StringView> named_capture(Realm& realm, StringView name) const {
    const Value value = TRY(groups->get(realm, PropertyKey::from_text(name)));
    return value.is_undefined() ? StringView() : TRY(to_string(realm, value))->view();
  }

  uint32_t start;
  Values captures;
  Object* groups;
};

// Calls the function. `arguments` holds the captures, to which the rest is added.
Result<String*> call_replacer(Realm& realm, Object* function, ValueVector& arguments, uint32_t position,
                              String* subject, Value groups) {
  arguments.push_back(Value::int32(position));
  arguments.push_back(subject);
  if (!groups.is_undefined()) arguments.push_back(groups);
  return to_string(realm, TRY(call(realm, function, Value::undefined(), arguments)));
}

// The captures are read before any script runs.
Result<String*> call_replacer(Realm& realm, Object* function, RegExpProgram* program, String* subject,
                              Captures captures) {
  ValueVector arguments;
  for (uint32_t group = 0; group < program->info().group_count; ++group)
    arguments.push_back(captures.value(subject, group));
  return call_replacer(realm, function, arguments, captures.start(), subject,
                       create_groups(program, captures, arguments));
}

Result<Value> replace_first(Realm& realm, RegExpObject* regexp, String* subject,
                            const Replacement& replacement) {
  const Captures captures = TRY(exec_captures(realm, regexp, subject));
  if (!captures) return subject;
  const uint32_t start = captures.start();
  const uint32_t end = captures.end();
  if (replacement.is_literal) return splice(subject, start, end, replacement.text);
  if (replacement.function)
    return splice(subject, start, end,
                  TRY(call_replacer(realm, replacement.function, regexp->program, subject, captures)));
  StringBuilder inserted;
  const StringView text = subject->view();
  TRY(append_substitution(realm, inserted, replacement, text, DirectMatch{regexp->program, text, captures}));
  return splice(subject, start, end, TRY(inserted.finish()));
}

Result<Value> substitute_all(Realm& realm, RegExpProgram* program, String* subject,
                             const Replacement& replacement) {
  const StringView text = subject->view();
  StringBuilder result;
  uint32_t copied = 0;
  TRY(for_each_match(realm, program, subject, [&](Captures captures) -> Result<void> {
    if (captures.start() > copied) result.append(text.substring(copied, captures.start()));
    copied = captures.end();
    TRY(append_substitution(realm, result, replacement, text, DirectMatch{program, text, captures}));
    if (result.failed()) TRY(result.finish());
    return {};
  }));
  if (result.length() == 0) return subject->substring(copied, text.length());
  result.append(text.substring(copied, text.length()));
  return result.finish();
}

// The bounds of the groups of many matches. Like a ValueVector it lives on the native stack.
class BoundsList {
 public:
  BoundsList() = default;
  BoundsList(const BoundsList&) = delete;
  BoundsList& operator=(const BoundsList&) = delete;

  size_t size() const { return size_; }
  const int32_t* data() const { return data_; }

  Result<void> append(const int32_t* bounds, size_t count) {
    if (size_ + count > capacity_) [[unlikely]] {
      capacity_ = 2 * (size_ + count);
      auto* cell = Heap::current().try_make<Bytes>(sizeof(Cell) + capacity_ * sizeof(int32_t), false);
      if (!cell) return runtime().stop(StopReason::kMemoryLimit);
      data_ = std::copy_n(data_, size_, reinterpret_cast<int32_t*>(cell->data())) - size_;
    }
    std::copy_n(bounds, count, data_ + size_);
    size_ += count;
    return {};
  }

 private:
  static constexpr size_t kInlineCapacity = 64;

  int32_t inline_[kInlineCapacity];
  int32_t* data_ = inline_;
  size_t size_ = 0;
  size_t capacity_ = kInlineCapacity;
};

// All matches are found before the first call, as the function can tell from RegExp.lastMatch.
Result<Value> call_for_all(Realm& realm, RegExpProgram* program, String* subject, Object* function) {
  BoundsList matches;
  TRY(for_each_match(realm, program, subject, [&](Captures captures) {
    return matches.append(captures.bounds(), size_t{2} * program->info().group_count);
  }));
  if (matches.size() == 0) return subject;
  const StringView text = subject->view();
  StringBuilder result;
  uint32_t copied = 0;
  for (size_t i = 0; i < matches.size() && !result.failed(); i += size_t{2} * program->info().group_count) {
    TRY(runtime().poll());
    const Captures captures = matches.data() + i;
    if (captures.start() > copied) result.append(text.substring(copied, captures.start()));
    copied = captures.end();
    result.append(TRY(call_replacer(realm, function, program, subject, captures)));
  }
  result.append(text.substring(copied, text.length()));
  return result.finish();
}

Result<void> collect_results(Realm& realm, Object* regexp, String* subject, ValueVector& results) {
  String* flags = TRY(to_string(realm, TRY(get_flags(realm, regexp))));
  const bool global = has_unit(flags, 'g');
  const bool by_code_point = has_unicode_letter(flags);
  if (global) TRY(set_last_index(realm, regexp, 0));
  for (;;) {
    TRY(runtime().poll());
    const Value result = TRY(regexp_exec(realm, regexp, subject));
    if (result.is_null()) return {};
    results.push_back(result);
    if (!global) return {};
    TRY(take_matched_text(realm, regexp, result, subject, by_code_point));
  }
}

Result<Value> replace_by_the_standard(Realm& realm, Object* regexp, String* subject,
                                      const Replacement& replacement) {
  ValueVector results;
  TRY(collect_results(realm, regexp, subject, results));
  const StringView text = subject->view();
  StringBuilder out;
  uint32_t copied = 0;
  for (size_t i = 0; i < results.size() && !out.failed(); ++i) {
    TRY(runtime().poll());
    Object* result = results[i].as_object();
    const int64_t count = TRY(length_of_array_like(realm, result));
    String* matched = TRY(to_string(realm, TRY(result->get(realm, PropertyKey::from_index(0)))));
    const double index = TRY(to_integer_or_infinity(realm, TRY(result->get(realm, names().index))));
    const uint32_t position = std::clamp<double>(index, 0, text.length());
    ValueVector captures;
    captures.push_back(matched);
    for (int64_t group = 1; group < count; ++group) {
      TRY(runtime().poll());
      const Value capture = TRY(result->get(realm, PropertyKey::from_index(group)));
      captures.push_back(capture.is_undefined() ? capture : TRY(to_string(realm, capture)));
    }
    const Value groups = TRY(result->get(realm, names().groups));

    const size_t length_before = out.length();
    if (position >= copied) out.append(text.substring(copied, position));
    if (replacement.function) {
      out.append(TRY(call_replacer(realm, replacement.function, captures, position, subject, groups)));
    } else {
      Object* named = groups.is_undefined() ? nullptr : TRY(to_object(realm, groups));
      TRY(append_substitution(realm, out, replacement, text, ReportedMatch{position, captures, named}));
    }
    // An `exec` that goes backwards has its replacement worked out, and then ignored.
    if (position >= copied) {
      copied = position + matched->length();
    } else {
      out.truncate(length_before);
    }
  }
  if (copied < text.length()) out.append(text.substring(copied, text.length()));
  return out.finish();
}

}  // namespace

Result<Value> regexp_replace(Realm& realm, Object* regexp, String* subject, Value replace_value) {
  const Replacement replacement = TRY(Replacement::from(realm, replace_value));
  RegExpObject* pristine = if_pristine(realm, regexp);
  if (!pristine) return replace_by_the_standard(realm, regexp, subject, replacement);
  if (!pristine->program->has(Flag::kGlobal)) return replace_first(realm, pristine, subject, replacement);
  pristine->overwrite_last_index(0);
  if (replacement.function) return call_for_all(realm, pristine->program, subject, replacement.function);
  return substitute_all(realm, pristine->program, subject, replacement);
}

}  // namespace tercel
