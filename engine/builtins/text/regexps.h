#pragma once

// What the RegExp builtins share. Each algorithm comes twice: as the standard writes it, for any object, and
// straight on the matcher's captures, for a pristine RegExp, where no script can see the steps left out.

#include <algorithm>

#include "engine/builtins/text/strings.h"
#include "engine/vm/operations/regexp_object.h"

namespace tercel {

using regexp::Flag;

// Whether this is a RegExp with the realm's prototype, whose one own property is a writable `lastIndex`.
inline bool has_initial_shape(Realm& realm, const Object* object) {
  return object->shape() == realm.common_shape(CommonShape::kRegExp);
}

// The RegExp, if all that it inherits is as the standard defines it and its `lastIndex` is a writable int32.
// Otherwise null. The answer holds until a script runs.
inline RegExpObject* if_pristine(Realm& realm, Value value) {
  if (!value.is_object() || !has_initial_shape(realm, value.as_object()) ||
      !realm.is_pristine(Protocol::kRegExp))
    return nullptr;
  auto* regexp = value.as<RegExpObject>();
  return regexp->last_index().is_int32() ? regexp : nullptr;
}

// ECMA-262, IsRegExp
Result<bool> is_regexp(Realm& realm, Value value);
// The conversions and checks of RegExpInitialize.
Result<RegExpProgram*> to_program(Realm& realm, Value pattern, Value flags);
// Get(object, "flags")
Result<Value> get_flags(Realm& realm, Object* object);

inline bool has_unicode_letter(String* flags) { return has_unit(flags, 'u') || has_unit(flags, 'v'); }

// The receiver, which must be an object.
inline Result<Object*> receiver_object(Realm& realm, CallArgs args) {
  if (args.receiver().is_object()) [[likely]]
    return args.receiver().as_object();
  return throw_incompatible_receiver(realm, args);
}

// Set(object, "lastIndex", index, true)
inline Result<void> set_last_index(Realm& realm, Object* object, uint32_t index) {
  if (!has_initial_shape(realm, object)) [[unlikely]]
    return object->set_or_throw(realm, names().lastIndex, Value::int32(index));
  static_cast<RegExpObject*>(object)->overwrite_last_index(index);
  return {};
}

// The bounds of a match's groups, as RegExpProgram::match gives them. False if there was no match.
class Captures {
 public:
  Captures(const int32_t* bounds = nullptr) : bounds_(bounds) {}

  explicit operator bool() const { return bounds_ != nullptr; }
  const int32_t* bounds() const { return bounds_; }
  bool took_part(size_t group) const { return bounds_[2 * group + 1] >= 0; }
  uint32_t start(size_t group = 0) const { return bounds_[2 * group]; }
  uint32_t end(size_t group = 0) const { return bounds_[2 * group + 1]; }
  StringView text(StringView subject, size_t group) const {
    return took_part(group) ? subject.substring(start(group), end(group)) : StringView();
  }
  Value value(String* subject, size_t group) const {
    return took_part(group) ? subject->substring(start(group), end(group)) : Value::undefined();
  }
  // The one of these groups that took part, or else any.
  uint32_t choose(const regexp::NamedGroup& named) const {
    for (const uint32_t group : named.groups) {
      if (took_part(group)) return group;
    }
    return named.groups[0];
  }

 private:
  const int32_t* bounds_;
};

// The last successful match in a realm, for RegExp.$1 and the like. Few scripts read those, so a match
// only notes where it began, and the first read runs it again.
class LastMatch {
 public:
  static void record(Realm& realm, RegExpProgram* program, String* subject, uint32_t start) {
    ValueArray* record = of(realm);
    Value* fields = record->data();
    fields[kProgram] = Value::cell(program);
    fields[kSubject] = fields[kInput] = subject;
    fields[kPlace] = Value::int32(start);
    record->barrier(fields);
  }
  static void define_accessors(Realm& realm, Object* constructor);

  // kPlace is the start of the match, or Bytes with the bounds of its groups once they have been read.
  enum Index : uint8_t { kProgram, kSubject, kInput, kPlace };
  static ValueArray* of(Realm& realm) { return realm.regexp_statics.as<ValueArray>(); }
};

// Runs a program from `start`, which may lie past the end, and records the match.
[[gnu::always_inline]] inline Result<Captures> find_match(Realm& realm, RegExpProgram* program,
                                                          String* subject, uint32_t start, bool sticky) {
  if (start > subject->length()) return Captures();
  const Captures captures = TRY(program->match(
      realm, subject->view(), start, sticky ? regexp::Search::kOnlyAtStart : regexp::Search::kFromStart));
  if (captures) LastMatch::record(realm, program, subject, captures.start());
  return captures;
}

// Calls `visit(captures)`, which returns Result<void> and runs no script, for each match of a global search.
template <class Visit>
Result<void> for_each_match(Realm& realm, RegExpProgram* program, String* subject, Visit visit) {
  for (uint32_t start = 0;;) {
    const Captures captures = TRY(find_match(realm, program, subject, start, program->has(Flag::kSticky)));
    if (!captures) return {};
    start = captures.end();
    if (captures.start() == start)
      start = advance_string_index(subject->view(), start, program->pattern_flags.full_unicode());
    TRY(visit(captures));
  }
}

// ECMA-262, RegExpBuiltinExec, up to the making of its result.
[[gnu::always_inline]] inline Result<Captures> exec_captures(Realm& realm, RegExpObject* regexp,
                                                             String* subject) {
  const Value last_index = regexp->last_index();
  const uint32_t start = last_index.is_int32()
                             ? std::max(last_index.as_int32(), 0)
                             : std::min<int64_t>(TRY(to_length(realm, last_index)), INT32_MAX);
  // The conversion may have compiled another pattern into the object.
  RegExpProgram* program = &*regexp->program;
  const bool sticky = program->has(Flag::kSticky);
  const bool advances = sticky || program->has(Flag::kGlobal);
  const Captures captures = TRY(find_match(realm, program, subject, advances ? start : 0, sticky));
  if (advances) TRY(set_last_index(realm, regexp, captures ? captures.end() : 0));
  return captures;
}

// ECMA-262, RegExpExec
Result<Value> regexp_exec(Realm& realm, Object* regexp, String* subject);
// The `groups` of a match, or undefined. `values` has the value of each group.
Value create_groups(RegExpProgram* program, Captures captures, Values values);
// ToString(Get(result, "0")), after which an empty match moves `lastIndex` on so that the search ends.
Result<String*> take_matched_text(Realm& realm, Object* regexp, Value result, String* subject,
                                  bool by_code_point);

// RegExp.prototype[Symbol.match] and the rest, after their first two steps.
Result<Value> regexp_match(Realm& realm, Object* regexp, String* subject);
Result<Value> regexp_match_all(Realm& realm, Object* regexp, String* subject);
Result<Value> regexp_replace(Realm& realm, Object* regexp, String* subject, Value replace_value);
Result<Value> regexp_search(Realm& realm, Object* regexp, String* subject);
Result<Value> regexp_split(Realm& realm, Object* regexp, String* subject, Value limit);

// RegExp.prototype.exec and test.
Result<Value> regexp_prototype_exec(Realm& realm, CallArgs args);
Result<Value> regexp_prototype_test(Realm& realm, CallArgs args);

}  // namespace tercel
