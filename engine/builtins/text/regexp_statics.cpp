// The legacy properties of the RegExp constructor: $1 to $9, input, lastMatch and the rest.

#include "engine/builtins/text/regexps.h"

namespace tercel {
namespace {

// What the accessors can give besides groups 0 to 9.
enum Part : uint8_t { kLastGroup = 10, kBefore, kAfter };

Result<ValueArray*> record_for(Realm& realm, CallArgs args) {
  if (args.receiver() != realm.intrinsic(Intrinsic::kRegExp)) return throw_incompatible_receiver(realm, args);
  return LastMatch::of(realm);
}

Result<Captures> last_captures(Realm& realm, ValueArray* record) {
  const Value place = record->get(LastMatch::kPlace);
  if (place.is_int32()) {
    auto* program = record->get(LastMatch::kProgram).as<RegExpProgram>();
    const StringView subject = record->get(LastMatch::kSubject).as_string()->view();
    const int32_t* bounds =
        TRY(program->match(realm, subject, place.as_int32(), regexp::Search::kOnlyAtStart));
    const size_t count = size_t{2} * program->info().group_count;
    auto* copy = Heap::current().make<Bytes>(sizeof(Cell) + count * sizeof(int32_t));
    std::copy_n(bounds, count, reinterpret_cast<int32_t*>(copy->data()));
    record->set(LastMatch::kPlace, Value::cell(copy));
  }
  return Captures(reinterpret_cast<const int32_t*>(record->get(LastMatch::kPlace).as<Bytes>()->data()));
}

[[gnu::noinline]] Result<Value> read_part(Realm& realm, CallArgs args, uint32_t part) {
  ValueArray* record = TRY(record_for(realm, args));
  if (record->get(LastMatch::kProgram).is_undefined()) return String::empty();
  const Captures captures = TRY(last_captures(realm, record));
  String* subject = record->get(LastMatch::kSubject).as_string();
  if (part == kBefore) return subject->substring(0, captures.start());
  if (part == kAfter) return subject->substring(captures.end(), subject->length());
  const uint32_t count = record->get(LastMatch::kProgram).as<RegExpProgram>()->info().group_count;
  const uint32_t group = part == kLastGroup ? std::max(count - 1, 1U) : part;
  return group < count && captures.took_part(group) ? captures.value(subject, group) : String::empty();
}

template <uint32_t kPart>
Result<Value> get_part(Realm& realm, CallArgs args) {
  return read_part(realm, args, kPart);
}

Result<Value> get_input(Realm& realm, CallArgs args) {
  return TRY(record_for(realm, args))->get(LastMatch::kInput);
}

Result<Value> set_input(Realm& realm, CallArgs args) {
  ValueArray* record = TRY(record_for(realm, args));
  record->set(LastMatch::kInput, TRY(to_string(realm, args[0])));
  return Value::undefined();
}

constexpr Getter kAccessors[] = {
    {"input", get_input, set_input},
    {"$_", get_input, set_input},
    {"lastMatch", get_part<0>},
    {"$&", get_part<0>},
    {"lastParen", get_part<kLastGroup>},
    {"$+", get_part<kLastGroup>},
    {"leftContext", get_part<kBefore>},
    {"$`", get_part<kBefore>},
    {"rightContext", get_part<kAfter>},
    {"$'", get_part<kAfter>},
    {"$1", get_part<1>},
    {"$2", get_part<2>},
    {"$3", get_part<3>},
    {"$4", get_part<4>},
    {"$5", get_part<5>},
    {"$6", get_part<6>},
    {"$7", get_part<7>},
    {"$8", get_part<8>},
    {"$9", get_part<9>},
};

}  // namespace

void LastMatch::define_accessors(Realm& realm, Object* constructor) {
  realm.regexp_statics.set(&realm, Value::cell(ValueArray::of({{}, String::empty(), String::empty(), {}})));
  define_getters(realm, constructor, kAccessors);
}

}  // namespace tercel
