// Makes the web interfaces on first touch, and gives those in JavaScript their natives.

#include "engine/library/web.h"

#include "engine/library/dom_exception.h"
#include "engine/library/host_object.h"
#include "engine/library/library.h"
#include "engine/library/library_host.h"
#include "engine/vm/async/job_queue.h"
#include "engine/vm/operations/sources.h"

namespace tercel::library {

// The texts of events.js and messages.js, which the build embeds.
extern const char kEventsSource[];
extern const char kMessagesSource[];

namespace {

// Its address is the purpose of an instance's hidden value.
constexpr char kInterfaceName = 0;
// Thirty years, which the clock can still add to the present.
constexpr double kLongestDelayMs = 1e12;

// ---- Globals that are made on first touch. Their accessors capture their name, and the getter its Part.

Result<Value> get_lazy_global(Realm& realm, CallArgs args) {
  const PropertyKey key = PropertyKey::from_string(args.captured().as_string());
  const Part* part = *args.captured(1).as<Bytes>()->at<const Part*>(sizeof(Cell));
  const Value value = TRY(TRY(load_part(realm, *part))->get(realm, key));
  // A script may have put something else there since. If it has frozen the global object, the accessor stays.
  PropertyDescriptor present;
  if (realm.global_object->ordinary_get_own_property(key, present) && present.getter == Value(args.callee()))
    TRY(realm.global_object->define_own_property(realm, key,
                                                 PropertyDescriptor::data(value, kMethodAttributes)));
  return value;
}

Result<Value> set_lazy_global(Realm& realm, CallArgs args) {
  Object* target = args.receiver().is_object() ? args.receiver().as_object() : realm.global_object.get();
  TRY(target->define_own_property(realm, PropertyKey::from_string(args.captured().as_string()),
                                  PropertyDescriptor::data(args[0], kMethodAttributes)));
  return Value::undefined();
}

// ---- The natives of all parts

// requireArguments(given, needed)
Result<Value> require_arguments(Realm& realm, CallArgs args) {
  if (args[0].as_number() >= args[1].as_number()) return Value::undefined();
  return throw_type_error(realm, args[1].as_number() == 1 ? "An argument is required"
                                                          : describe(args[1]) + " arguments are required");
}

// option(dictionary, name)
Result<Value> option(Realm& realm, CallArgs args) {
  return read_option(realm, args[0], PropertyKey::from_string(args[1].as_string()));
}

// brand(instance, interfaceName)
Result<Value> brand(Realm&, CallArgs args) {
  LibraryHost::current().set_hidden_value(args[0].as_object(), &kInterfaceName, args[1]);
  return Value::undefined();
}

Result<void> make_members_enumerable(Realm& realm, Object* object) {
  ValueVector keys;
  TRY(object->own_keys(realm, keys));
  for (const Value packed : keys) {
    const PropertyKey key = PropertyKey::unpack(packed);
    if (key.is_symbol() || key == names().constructor || key == names().prototype || key == names().length ||
        key == names().name) {
      continue;
    }
    PropertyDescriptor enumerable;
    enumerable.set(kEnumerable, true);
    TRY(object->define_property_or_throw(realm, key, enumerable));
  }
  return {};
}

// exposeClass(constructor): gives a class the attributes and the tag of an interface.
Result<Value> expose_class(Realm& realm, CallArgs args) {
  Object* constructor = args[0].as_object();
  Object* prototype = TRY(constructor->get(realm, names().prototype)).as_object();
  TRY(make_members_enumerable(realm, constructor));
  TRY(make_members_enumerable(realm, prototype));
  prototype->put(names().symbol_toStringTag, TRY(constructor->get(realm, names().name)), kConfigurable);
  return constructor;
}

constexpr Method kCommonNatives[] = {{"requireArguments", 2, require_arguments},
                                     {"option", 2, option},
                                     {"brand", 2, brand},
                                     {"exposeClass", 1, expose_class}};

// ---- Events and messages

// newException(message, name)
Result<Value> new_exception(Realm& realm, CallArgs args) {
  return create_dom_exception(realm, {args[1].as_string(), args[0].as_string()});
}

// HTML, "report an exception": a job throws it, so that it reaches the host and not the caller.
Result<Value> report_exception(Realm& realm, CallArgs args) {
  const auto job = [](Realm&, Value error, Value, Value) -> Result<void> {
    return runtime().throw_value(error);
  };
  runtime().jobs->enqueue(realm, job, args[0]);
  return Value::undefined();
}

Result<Value> now(Realm&, CallArgs) { return Value::number(runtime().microseconds() / 1000.0); }

// (callback, milliseconds = 0)
template <Timers::Kind kKind>
Result<Value> queue_task(Realm& realm, CallArgs args) {
  const double delay = args.size() > 1 ? std::min(args[1].as_number(), kLongestDelayMs) : 0;
  LibraryHost::current().timers().add(realm, args.from(0).first(1),
                                      std::chrono::milliseconds(static_cast<int64_t>(delay)), kKind);
  return Value::undefined();
}

// clone(value, buffers, standIns), with arrays for the lists of clone_value.
Result<Value> clone(Realm& realm, CallArgs args) {
  ValueVector buffers;
  ValueVector stand_ins;
  TRY(create_list_from_array_like(realm, args[1], buffers));
  TRY(create_list_from_array_like(realm, args[2], stand_ins));
  return clone_value(realm, args[0], buffers, stand_ins);
}

Result<Object*> create_events(Realm& realm) {
  static constexpr Method kNatives[] = {{"newException", 2, new_exception},
                                        {"reportException", 1, report_exception},
                                        {"now", 0, now},
                                        {"queueBackgroundTask", 2, queue_task<Timers::Kind::kBackground>}};
  return run_part(realm, kEventsSource, kNatives);
}

constexpr Part kEvents{create_events};

Result<Object*> create_messages(Realm& realm) {
  static constexpr Method kNatives[] = {{"newException", 2, new_exception},
                                        {"queueTask", 1, queue_task<Timers::Kind::kOnce>},
                                        {"clone", 3, clone}};
  return run_part(realm, kMessagesSource, kNatives, TRY(load_part(realm, kEvents)));
}

constexpr Part kMessages{create_messages};

}  // namespace

Result<Object*> load_part(Realm& realm, const Part& part) {
  LibraryHost& host = LibraryHost::current();
  if (const Value known = host.context_value(realm, &part); known.is_object()) return known.as_object();
  Object* made = TRY(part.create(realm));
  host.set_context_value(realm, &part, made);
  return made;
}

void define_lazily(Realm& realm, Object* globals, const Part& part,
                   std::initializer_list<const char*> names) {
  auto* address = Heap::current().make<Bytes>(sizeof(Cell) + sizeof(void*));
  *address->at<const Part*>(sizeof(Cell)) = &part;
  for (const char* text : names) {
    String* name = String::intern(text);
    globals->put_accessor(PropertyKey::from_string(name),
                          NativeFunction::closure(realm, get_lazy_global, 0, name, Value::cell(address)),
                          NativeFunction::closure(realm, set_lazy_global, 1, name));
  }
}

Result<Object*> run_part(Realm& realm, const char* source, std::span<const Method> natives,
                         Value dependency) {
  Object* given = Object::create(static_cast<Object*>(nullptr));
  define_methods(realm, given, kCommonNatives);
  define_methods(realm, given, natives);
  given->put("TypeError"_key, realm.intrinsic(Intrinsic::kTypeError));
  given->put("iteratorPrototype"_key, realm.intrinsic(Intrinsic::kIteratorPrototype));
  Function* create = create_builtin_function(realm, String::empty(), 0, source);
  return TRY(call(realm, create, Value(), {private_realm(realm).global_object.get(), given, dependency}))
      .as_object();
}

Object* define_class(Realm& realm, Object* globals, const Method& constructor,
                     std::span<const Getter> getters, std::span<const Method> methods) {
  NativeFunction* function = create_method(realm, constructor);
  Object* prototype = make_class(realm, function);
  define_getters(realm, prototype, getters);
  define_methods(realm, prototype, methods);
  define_to_string_tag(prototype, constructor.name);
  globals->put(PropertyKey::from_text(constructor.name), function);
  return prototype;
}

Value interface_of(Object* object) { return LibraryHost::current().hidden_value(object, &kInterfaceName); }

Result<Value> read_option(Realm& realm, Value options, PropertyKey name) {
  if (options.is_nullish()) return Value::undefined();
  if (!options.is_object()) return throw_type_error(realm, "The options must be an object");
  return options.as_object()->get(realm, name);
}

void define_events(Realm& realm, Object* globals) {
  define_dom_exception(realm, globals);
  define_lazily(realm, globals, kEvents,
                {"Event", "CustomEvent", "EventTarget", "AbortController", "AbortSignal"});
}

void define_messages(Realm& realm, Object* globals) {
  define_dom_exception(realm, globals);
  define_lazily(realm, globals, kMessages, {"MessageChannel", "MessagePort", "MessageEvent"});
}

}  // namespace tercel::library
