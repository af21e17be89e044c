// ECMA-262, RegExpExec, and the arrays that describe a match.

#include "engine/builtins/text/regexps.h"
#include "engine/object/shape.h"

namespace tercel {
namespace {

// An array with `index`, `input` and `groups`, which lie in that order in its out-of-line slots.
Shape* result_shape(Realm& realm) {
  if (!realm.common_shape(CommonShape::kRegExpResult)) [[unlikely]] {
    Shape* shape = Array::create(realm)->shape();
    for (const PropertyKey key : {names().index, names().input, names().groups}) {
      shape = shape->add(key, kDefaultAttributes);
      TERCEL_ASSERT(shape->property.storage == Storage::kSpilled);
    }
    realm.set_common_shape(CommonShape::kRegExpResult, shape);
  }
  return realm.common_shape(CommonShape::kRegExpResult);
}

// ECMA-262, MakeMatchIndicesIndexPairArray
Array* create_indices(Realm& realm, RegExpProgram* program, Captures captures) {
  ValueVector pairs;
  for (uint32_t group = 0; group < program->info().group_count; ++group) {
    const Value pair[] = {Value::int32(captures.start(group)), Value::int32(captures.end(group))};
    pairs.push_back(captures.took_part(group) ? Array::create(realm, pair) : Value::undefined());
  }
  Array* indices = Array::create(realm, pairs);
  indices->put(names().groups, create_groups(program, captures, pairs));
  return indices;
}

[[gnu::noinline]] Result<Value> create_result(Realm& realm, RegExpObject* regexp, String* subject,
                                              Captures captures) {
  RegExpProgram* program = &*regexp->program;
  const uint32_t count = program->info().group_count;
  Elements* values = TRY(Elements::create(ElementMode::kValue, count));
  for (uint32_t group = 0; group < count; ++group) {
    values->at<Slot>(Elements::kDataOffset)[group].set(values, captures.value(subject, group));
    values->used = group + 1;
  }
  const Value groups =
      program->group_keys ? create_groups(program, captures, {values->values(), count}) : Value();
  ValueArray* properties = ValueArray::create(3);
  properties->data()[0] = Value::int32(captures.start());
  properties->data()[1] = subject;
  properties->data()[2] = groups;

  auto* result = Object::create_as<Array>(result_shape(realm));
  result->flags = Object::kPlainArray;
  result->set_element_mode(ElementMode::kValue);
  result->length = count;
  result->elements.set(result, values);
  result->spilled.set(result, properties);
  if (program->has(Flag::kHasIndices)) result->put(names().indices, create_indices(realm, program, captures));
  return result;
}

[[gnu::always_inline]] inline Result<Value> builtin_exec(Realm& realm, RegExpObject* regexp,
                                                         String* subject) {
  const Captures captures = TRY(exec_captures(realm, regexp, subject));
  return captures ? create_result(realm, regexp, subject, captures) : Value::null();
}

[[gnu::noinline]] Result<Value> look_up_custom_exec(Realm& realm, Object* regexp) {
  const Value exec = TRY(regexp->get(realm, names().exec));
  if (regexp->kind() != CellKind::kRegExp) {
    if (is_callable(exec)) return exec;
    return throw_type_error(
        realm, "Method RegExp.prototype.exec called on incompatible receiver " + describe(regexp));
  }
  const auto* native = exec.try_as<NativeFunction>();
  const bool is_builtin = native && native->body == regexp_prototype_exec && native->realm.get() == &realm;
  return is_callable(exec) && !is_builtin ? exec : Value::undefined();
}

// The function that RegExpExec must call, or undefined if RegExpBuiltinExec does the same.
Result<Value> find_custom_exec(Realm& realm, Object* regexp) {
  if (has_initial_shape(realm, regexp) && realm.is_pristine(Protocol::kRegExp)) [[likely]]
    return Value::undefined();
  return look_up_custom_exec(realm, regexp);
}

Result<Value> call_custom_exec(Realm& realm, Value exec, Object* regexp, String* subject) {
  const Value result = TRY(call(realm, exec, regexp, {subject}));
  if (result.is_object() || result.is_null()) return result;
  return throw_type_error(realm, describe(result) + " is not an object or null");
}

}  // namespace

Value create_groups(RegExpProgram* program, Captures captures, Values values) {
  if (!program->group_keys) return Value::undefined();
  const std::vector<regexp::NamedGroup>& named = program->info().named_groups;
  if (Shape* shape = program->groups_shape) {
    Object* groups = Object::create(shape);
    const std::span<const PropertyTable::Entry> entries = shape->properties()->entries();
    for (size_t i = 0; i < named.size(); ++i)
      groups->initialize(entries[i].property, values[captures.choose(named[i])]);
    return groups;
  }
  Object* groups = Object::create(static_cast<Object*>(nullptr));
  for (size_t i = 0; i < named.size(); ++i)
    groups->put(PropertyKey::unpack(program->group_keys->get(i)), values[captures.choose(named[i])]);
  if (!groups->shape()->is_dictionary()) program->groups_shape.set(program, groups->shape());
  return groups;
}

Result<Value> regexp_exec(Realm& realm, Object* regexp, String* subject) {
  const Value exec = TRY(find_custom_exec(realm, regexp));
  if (!exec.is_undefined()) return call_custom_exec(realm, exec, regexp, subject);
  return builtin_exec(realm, static_cast<RegExpObject*>(regexp), subject);
}

Result<String*> take_matched_text(Realm& realm, Object* regexp, Value result, String* subject,
                                  bool by_code_point) {
  String* matched = TRY(to_string(realm, TRY(result.as_object()->get(realm, PropertyKey::from_index(0)))));
  if (matched->length() == 0) {
    const int64_t index = TRY(to_length(realm, TRY(regexp->get(realm, names().lastIndex))));
    TRY(regexp->set_or_throw(realm, names().lastIndex,
                             Value::integer(advance_string_index(subject->view(), index, by_code_point))));
  }
  return matched;
}

Result<Value> regexp_prototype_exec(Realm& realm, CallArgs args) {
  RegExpObject* regexp = TRY(receiver_as<RegExpObject>(realm, args));
  return builtin_exec(realm, regexp, TRY(to_string(realm, args[0])));
}

Result<Value> regexp_prototype_test(Realm& realm, CallArgs args) {
  Object* regexp = TRY(receiver_object(realm, args));
  String* subject = TRY(to_string(realm, args[0]));
  const Value exec = TRY(find_custom_exec(realm, regexp));
  if (!exec.is_undefined())
    return Value::boolean(!TRY(call_custom_exec(realm, exec, regexp, subject)).is_null());
  return Value::boolean(
      static_cast<bool>(TRY(exec_captures(realm, static_cast<RegExpObject*>(regexp), subject))));
}

}  // namespace tercel
