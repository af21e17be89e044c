// The library's private realm, and the inspector that runs there.

#include "engine/library/library.h"

#include "engine/builtins/collections/keyed_collection.h"
#include "engine/builtins/realms.h"
#include "engine/library/conversions.h"
#include "engine/library/library_host.h"
#include "engine/library/web.h"
#include "engine/object/typed_array.h"
#include "engine/vm/async/promise.h"
#include "engine/vm/operations/sources.h"

namespace tercel::library {

// The text of inspect.js, which the build embeds.
extern const char kInspectSource[];

namespace {

// For the inspector: the name of an object's kind, followed by what no script could find out about it.
Result<Value> look_inside(Realm& realm, CallArgs args) {
  const auto answer = [&](const char* kind, Value first = {}, Value second = {}) {
    return Array::create(realm, std::initializer_list<Value>{String::create(kind), first, second});
  };
  if (!args[0].is_object()) return answer("Object");
  Object* object = args[0].as_object();
  if (const Value name = interface_of(object); name.is_string()) return answer("Interface", name);
  switch (object->kind()) {
    case CellKind::kPromise: {
      const auto* promise = static_cast<Promise*>(object);
      const bool is_pending = promise->state() == Promise::State::kPending;
      return answer("Promise", Value::int32(static_cast<int>(promise->state())),
                    is_pending ? Value() : promise->result());
    }
    case CellKind::kProxy: {
      const auto* proxy = static_cast<Proxy*>(object);
      return answer("Proxy", proxy->is_revoked() ? Value::null() : Value(proxy->target.get()));
    }
    case CellKind::kMapIterator:
    case CellKind::kSetIterator: {
      Array* items = Array::create(realm);
      const IterationKind iteration = TRY(preview_collection_iterator(realm, object, items));
      return answer("Iterator", items, Value::boolean(iteration == IterationKind::kEntries));
    }
    case CellKind::kBooleanObject: return answer("Box", static_cast<BooleanObject*>(object)->primitive);
    case CellKind::kNumberObject: return answer("Box", static_cast<NumberObject*>(object)->primitive);
    case CellKind::kStringObject: return answer("Box", static_cast<StringObject*>(object)->primitive);
    case CellKind::kSymbolObject: return answer("Box", static_cast<SymbolObject*>(object)->primitive);
    case CellKind::kBigIntObject: return answer("Box", static_cast<BigIntObject*>(object)->primitive);
    case CellKind::kArguments:
    case CellKind::kMappedArguments: return answer("Arguments");
    case CellKind::kWeakMap:
    case CellKind::kWeakSet: return answer("Weak");
    case CellKind::kWeakRef: return answer("WeakRef");
    case CellKind::kMap: return answer("Map");
    case CellKind::kSet: return answer("Set");
    case CellKind::kDate: return answer("Date");
    case CellKind::kRegExp: return answer("RegExp");
    case CellKind::kArrayBuffer: return answer("Buffer");
    case CellKind::kDataView: return answer("DataView");
#define FORMATTER(Name) \
  case CellKind::kIntl##Name: return answer("Formatter", String::create(#Name))
      FORMATTER(Collator);
      FORMATTER(DateTimeFormat);
      FORMATTER(DisplayNames);
      FORMATTER(DurationFormat);
      FORMATTER(ListFormat);
      FORMATTER(NumberFormat);
      FORMATTER(PluralRules);
      FORMATTER(RelativeTimeFormat);
      FORMATTER(Segmenter);
#undef FORMATTER
    case CellKind::kIntlLocale: return answer("Locale");
#define TEMPORAL(Name) \
  case CellKind::kTemporal##Name: return answer("Temporal", String::create(#Name))
      TEMPORAL(Duration);
      TEMPORAL(Instant);
      TEMPORAL(PlainDate);
      TEMPORAL(PlainDateTime);
      TEMPORAL(PlainMonthDay);
      TEMPORAL(PlainTime);
      TEMPORAL(PlainYearMonth);
      TEMPORAL(ZonedDateTime);
#undef TEMPORAL
    default: return answer("Object");
  }
}

// Each context has its own inspector, in a realm whose builtins its scripts have not changed.
Result<Value> find_inspector(Realm& realm) {
  LibraryHost& host = LibraryHost::current();
  if (const Value known = host.context_value(realm, kInspectSource); known.is_object()) return known;

  Realm& own = private_realm(realm);
  Function* script =
      TRY(compile_script(own, String::from_utf8(kInspectSource), String::create("tercel:inspect")));
  const Value factory = TRY(call(own, script, own.global_object.get()));
  const Value inspector = TRY(call(own, factory, Value(), {NativeFunction::create(own, look_inside, 1)}));
  host.set_context_value(realm, kInspectSource, inspector);
  return inspector;
}

}  // namespace

Realm& private_realm(Realm& realm) {
  static constexpr char kPurpose = 0;
  LibraryHost& host = LibraryHost::current();
  if (const Value known = host.context_value(realm, &kPurpose); known.is_cell()) return *known.as<Realm>();
  Realm* own = create_realm();
  own->host = &host;
  host.set_context_value(realm, &kPurpose, Value::cell(own));
  return *own;
}

Result<std::string> call_inspector(Realm& realm, const char* function, bool color, Values values) {
  const Value inspector = TRY(find_inspector(realm));
  const Value text = TRY(invoke(realm, inspector, PropertyKey::from_text(function),
                                {Value::boolean(color), Array::create(realm, values)}));
  return string_to_host(TRY(to_string(realm, text)));
}

}  // namespace tercel::library
