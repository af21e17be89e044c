#pragma once

// What the classes of Intl share: their objects, their constructors and their installation.

#include "engine/builtins/intl/negotiation.h"

namespace tercel::intl {

// An instance of a class whose state is a T, which names its `kKind` and `kPrototype`.
template <class T>
class Instance : public Object {
 public:
  static constexpr CellKind kKind = T::kKind;

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark(bound);
  }
  void save(Snapshot& snapshot) {
    if (state) state->charge.save(snapshot);
  }

  std::shared_ptr<T> state;
  Field<Object> bound;  // [[BoundCompare]] or [[BoundFormat]]
};

// The state of the receiver, which the call keeps alive.
template <class T>
Result<T*> receiver_state(Realm& realm, CallArgs args) {
  return TRY(receiver_as<Instance<T>>(realm, args))->state.get();
}

// The state of the object that a bound function belongs to.
template <class T>
T& bound_state(CallArgs args) {
  return *args.captured().as<Instance<T>>()->state;
}

template <class T>
Value bound_function(Realm& realm, Instance<T>* instance, NativeBody body, uint32_t length) {
  if (!instance->bound) instance->bound.set(instance, NativeFunction::closure(realm, body, length, instance));
  return instance->bound.get();
}

// A constructor that may be called without `new`. T::create(realm, locales, options) gives the state.
template <class T>
Result<Value> create_instance(Realm& realm, CallArgs args) {
  auto* instance =
      TRY(ordinary_create_from_constructor<Instance<T>>(realm, args.new_target(), T::kPrototype));
  instance->state = TRY(T::create(realm, args[0], args[1]));
  return instance;
}

template <class T>
Result<Value> construct_instance(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  return create_instance<T>(realm, args);
}

// The two halves of the protocol by which old libraries inherit from NumberFormat and DateTimeFormat:
// ECMA-402, ChainNumberFormat and UnwrapNumberFormat.
Result<Value> chain_to_receiver(Realm& realm, CallArgs args, Intrinsic constructor, Value instance);
Result<Value> unwrap_receiver(Realm& realm, CallArgs args, Intrinsic constructor);

template <class T>
Result<Value> create_chained_instance(Realm& realm, CallArgs args) {
  return chain_to_receiver(realm, args, T::kConstructor, TRY(create_instance<T>(realm, args)));
}

template <class T>
Result<Instance<T>*> unwrap_instance(Realm& realm, CallArgs args) {
  if (auto* instance = args.receiver().try_as<Instance<T>>()) [[likely]]
    return instance;
  const Value chained = TRY(unwrap_receiver(realm, args, T::kConstructor));
  if (auto* instance = chained.try_as<Instance<T>>()) return instance;
  return throw_incompatible_receiver(realm, args);
}

struct ClassDefinition {
  Intrinsic id;
  Intrinsic prototype;
  Method constructor;
  std::span<const Method> methods;
  std::span<const Getter> getters;
};

extern const ClassDefinition kCollatorClass;
extern const ClassDefinition kDateTimeFormatClass;
extern const ClassDefinition kDisplayNamesClass;
extern const ClassDefinition kDurationFormatClass;
extern const ClassDefinition kListFormatClass;
extern const ClassDefinition kLocaleClass;
extern const ClassDefinition kNumberFormatClass;
extern const ClassDefinition kPluralRulesClass;
extern const ClassDefinition kRelativeTimeFormatClass;
extern const ClassDefinition kSegmenterClass;

// %IntlSegmentsPrototype% and %IntlSegmentIteratorPrototype%.
void define_segments_prototypes(Realm& realm);

}  // namespace tercel::intl
