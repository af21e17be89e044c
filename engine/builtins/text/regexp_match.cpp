// ECMA-262, RegExp.prototype's Symbol.match, matchAll, search and split, and RegExp String Iterator objects.

#include "engine/builtins/collections/iteration.h"
#include "engine/builtins/text/regexps.h"

namespace tercel {
namespace {

class RegExpStringIterator : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kRegExpStringIterator;

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark_all(regexp, subject);
  }

  Field<Object> regexp;  // Null once the iterator is done.
  Field<String> subject;
  bool global = false;
  bool by_code_point = false;
};

// ECMA-262, %RegExpStringIteratorPrototype%.next
Result<Value> step(Realm& realm, Value receiver) {
  auto* iterator = receiver.try_as<RegExpStringIterator>();
  if (!iterator) return throw_incompatible_iterator(realm, receiver);
  Object* regexp = iterator->regexp;
  if (!regexp) return Value::hole();
  const Value match = TRY(regexp_exec(realm, regexp, iterator->subject));
  if (match.is_null() || !iterator->global) {
    iterator->regexp.set(iterator, nullptr);
    return match.is_null() ? Value::hole() : match;
  }
  TRY(take_matched_text(realm, regexp, match, iterator->subject, iterator->by_code_point));
  return match;
}

Object* create_match_iterator(Realm& realm, Object* regexp, String* subject, bool global,
                              bool by_code_point) {
  auto* iterator =
      Object::create_as<RegExpStringIterator>(realm.intrinsic(Intrinsic::kRegExpStringIteratorPrototype));
  iterator->regexp.set(iterator, regexp);
  iterator->subject.set(iterator, subject);
  iterator->global = global;
  iterator->by_code_point = by_code_point;
  return iterator;
}

Result<Value> match_directly(Realm& realm, RegExpObject* regexp, String* subject) {
  if (!regexp->program->has(Flag::kGlobal)) return regexp_exec(realm, regexp, subject);
  regexp->overwrite_last_index(0);
  Array* matches = nullptr;
  TRY(for_each_match(realm, regexp->program, subject, [&](Captures captures) -> Result<void> {
    if (!matches) matches = TRY(create_string_array(realm));
    return matches->push(captures.value(subject, 0));
  }));
  return Value::object_or_null(matches);
}

// One search stands for the standard's sticky attempts at every position.
Result<Value> split_directly(Realm& realm, RegExpProgram* program, String* subject, uint32_t limit) {
  Array* parts = TRY(create_string_array(realm));
  if (limit == 0) return parts;
  const StringView text = subject->view();
  if (text.empty() && TRY(find_match(realm, program, subject, 0, true))) return parts;
  uint32_t part_start = 0;
  for (uint32_t from = 0; from < text.length();) {
    const Captures captures = TRY(program->match(realm, text, from, regexp::Search::kFromStart));
    if (!captures || captures.start() == text.length()) break;
    LastMatch::record(realm, program, subject, captures.start());
    if (captures.end() == part_start) {
      from = advance_string_index(text, from, program->pattern_flags.full_unicode());
      continue;
    }
    for (uint32_t group = 0; group < program->info().group_count; ++group) {
      TRY(parts->push(group == 0 ? subject->substring(part_start, captures.start())
                                 : captures.value(subject, group)));
      if (parts->length == limit) return parts;
    }
    from = part_start = captures.end();
  }
  TRY(parts->push(subject->substring(part_start, text.length())));
  return parts;
}

Result<Value> split_with(Realm& realm, Object* splitter, String* subject, uint32_t limit,
                         bool by_code_point) {
  Array* parts = TRY(create_string_array(realm));
  if (limit == 0) return parts;
  const uint32_t size = subject->length();
  if (size == 0 && !TRY(regexp_exec(realm, splitter, subject)).is_null()) return parts;
  uint32_t part_start = 0;
  for (uint32_t at = 0; at < size;) {
    TRY(runtime().poll());
    TRY(set_last_index(realm, splitter, at));
    const Value match = TRY(regexp_exec(realm, splitter, subject));
    const uint32_t end =
        match.is_null()
            ? part_start
            : std::min<int64_t>(TRY(to_length(realm, TRY(splitter->get(realm, names().lastIndex)))), size);
    if (end == part_start) {
      at = advance_string_index(subject->view(), at, by_code_point);
      continue;
    }
    TRY(parts->push(subject->substring(part_start, at)));
    if (parts->length == limit) return parts;
    const int64_t count = TRY(length_of_array_like(realm, match.as_object()));
    for (int64_t group = 1; group < count; ++group) {
      TRY(runtime().poll());
      TRY(parts->push(TRY(match.as_object()->get(realm, PropertyKey::from_index(group)))));
      if (parts->length == limit) return parts;
    }
    at = part_start = end;
  }
  TRY(parts->push(subject->substring(part_start, size)));
  return parts;
}

}  // namespace

Result<Value> regexp_match(Realm& realm, Object* regexp, String* subject) {
  if (RegExpObject* pristine = if_pristine(realm, regexp)) return match_directly(realm, pristine, subject);
  String* flags = TRY(to_string(realm, TRY(get_flags(realm, regexp))));
  if (!has_unit(flags, 'g')) return regexp_exec(realm, regexp, subject);
  const bool by_code_point = has_unicode_letter(flags);
  TRY(set_last_index(realm, regexp, 0));
  for (Array* matches = Array::create(realm);;) {
    TRY(runtime().poll());
    const Value result = TRY(regexp_exec(realm, regexp, subject));
    if (result.is_null()) return matches->length == 0 ? Value::null() : matches;
    TRY(matches->push(TRY(take_matched_text(realm, regexp, result, subject, by_code_point))));
  }
}

Result<Value> regexp_match_all(Realm& realm, Object* regexp, String* subject) {
  if (RegExpObject* pristine = if_pristine(realm, regexp)) {
    RegExpProgram* program = pristine->program;
    RegExpObject* matcher = RegExpObject::create(realm, program);
    matcher->overwrite_last_index(std::max(pristine->last_index().as_int32(), 0));
    return create_match_iterator(realm, matcher, subject, program->has(Flag::kGlobal),
                                 program->pattern_flags.full_unicode());
  }
  Object* constructor = TRY(species_constructor(realm, regexp, Intrinsic::kRegExp));
  String* flags = TRY(to_string(realm, TRY(get_flags(realm, regexp))));
  Object* matcher = TRY(construct(realm, constructor, {regexp, flags}));
  const int64_t last_index = TRY(to_length(realm, TRY(regexp->get(realm, names().lastIndex))));
  TRY(matcher->set_or_throw(realm, names().lastIndex, Value::integer(last_index)));
  return create_match_iterator(realm, matcher, subject, has_unit(flags, 'g'), has_unicode_letter(flags));
}

Result<Value> regexp_search(Realm& realm, Object* regexp, String* subject) {
  if (RegExpObject* pristine = if_pristine(realm, regexp)) {
    const Captures captures =
        TRY(find_match(realm, pristine->program, subject, 0, pristine->program->has(Flag::kSticky)));
    return Value::int32(captures ? captures.start() : -1);
  }
  const Value previous = TRY(regexp->get(realm, names().lastIndex));
  if (!same_value(previous, Value::int32(0))) TRY(set_last_index(realm, regexp, 0));
  const Value result = TRY(regexp_exec(realm, regexp, subject));
  if (!same_value(TRY(regexp->get(realm, names().lastIndex)), previous))
    TRY(regexp->set_or_throw(realm, names().lastIndex, previous));
  return result.is_null() ? Value::int32(-1) : result.as_object()->get(realm, names().index);
}

Result<Value> regexp_split(Realm& realm, Object* regexp, String* subject, Value limit) {
  if (RegExpObject* pristine = limit.is_object() ? nullptr : if_pristine(realm, regexp))
    return split_directly(realm, pristine->program, subject, TRY(to_split_limit(realm, limit)));
  Object* constructor = TRY(species_constructor(realm, regexp, Intrinsic::kRegExp));
  String* flags = TRY(to_string(realm, TRY(get_flags(realm, regexp))));
  String* sticky_flags =
      has_unit(flags, 'y') ? flags : TRY(String::concat(flags, String::from_code_unit('y')));
  Object* splitter = TRY(construct(realm, constructor, {regexp, sticky_flags}));
  return split_with(realm, splitter, subject, TRY(to_split_limit(realm, limit)), has_unicode_letter(flags));
}

void install_regexp_string_iterator(Realm& realm) {
  Object* prototype = define_intrinsic_object(realm, Intrinsic::kRegExpStringIteratorPrototype,
                                              Intrinsic::kIteratorPrototype);
  define_next<step>(realm, prototype);
  define_to_string_tag(prototype, "RegExp String Iterator");
}

}  // namespace tercel
