#pragma once

// A realm: one global object, with its own intrinsics and common shapes.

#include "engine/object/function.h"
#include "engine/object/object_runtime.h"

namespace tercel {

class Host;
class JobQueue;

enum class Intrinsic : uint8_t {
#define INTRINSIC(Name, installer) k##Name,
#include "engine/object/intrinsics.def"
  kCount,
};

// Shapes that a realm keeps at hand. Whoever needs one first makes it.
enum class CommonShape : uint8_t {
  kObject,
  kArray,
  kFunction,
  kConstructor,
  kGeneratorFunction,
  kAsyncFunction,
  kAsyncGeneratorFunction,
  kNativeFunction,
  kBoundFunction,
  kIteratorResult,
  kStrictArguments,
  kSloppyArguments,
  kMappedArguments,
  kRegExp,
  kRegExpResult,
  kPromise,
  kDataDescriptor,
  kAccessorDescriptor,
  // These stand for primitives in caches.
  kString,
  kNumber,
  kBoolean,
  kSymbol,
  kBigInt,
  kCount,
};

// Facts about a realm's builtins that fast paths rely on. See Realm::is_pristine.
enum class Protocol : uint8_t {
  kArrayIteration,
  kArraySpecies,
  kRegExp,
  kPromise,

  kTypedArraySpecies,
  // No script has shown that it may ask a sloppy call in progress for its arguments; or for its very closure
  // or receiver. See ir/builder/call_records.cpp.
  kUnaskedArguments,
  kUnaskedIdentities,
  kCount,
};

// A global object with its own builtins. It costs almost nothing until they are touched.
class Realm : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kRealm;

  // What the core needs from engine/builtins.
  struct Builtins {
    // Makes an intrinsic, and the rest of its group, with set_intrinsic.
    void (*install)(Realm&, Intrinsic);
    // The value of a free name in a builtin written in JavaScript.
    Value (*private_value)(Realm&, PropertyKey name);
    // An iterator over the array's values that has reached `index`.
    Object* (*array_iterator_at)(Realm&, Object* array, int64_t index);
    // Appends all that a fresh builtin iterator of a string, Map or Set would give, to an array that no
    // script has seen, with room for `spare` more. False, with nothing done, for any other iterator.
    Result<bool> (*append_items)(Realm&, Value iterator, Value next, Object* array, uint32_t spare);
    // The value of a JSON module.
    Result<Value> (*parse_json)(Realm&, String* text);
  };

  static Realm* create(const Builtins& builtins);

  Object* intrinsic(Intrinsic id) {
    const Field<Object>& field = intrinsics_[static_cast<size_t>(id)];
    if (!field) [[unlikely]]
      builtins->install(*this, id);
    return &*field;
  }
  Object* intrinsic_if_made(Intrinsic id) const { return intrinsics_[static_cast<size_t>(id)]; }
  // An installer sets its objects before it fills them, since filling may need them.
  void set_intrinsic(Intrinsic id, Object* object) { intrinsics_[static_cast<size_t>(id)].set(this, object); }

  Shape* common_shape(CommonShape id) const { return shapes_[static_cast<size_t>(id)]; }
  void set_common_shape(CommonShape id, Shape* shape) { shapes_[static_cast<size_t>(id)].set(this, shape); }

  // True until a property passed to guard() for this protocol is added, changed or deleted.
  bool is_pristine(Protocol protocol) const { return !broken_protocols[static_cast<size_t>(protocol)]; }
  // An installer calls this once `object` is filled. The property need not exist. Changing the object's
  // prototype also breaks the protocol.
  void guard(Protocol protocol, Object* object, PropertyKey key);
  // Breaks kUnaskedArguments or kUnaskedIdentities.
  void expect_inspection(Protocol protocol);

  void trace(Marker& marker) const;
  // The generator is seeded again on first need, so that no two rewinds give the same numbers.
  void save(Snapshot&) { random_state[0] = random_state[1] = 0; }

  const Builtins* builtins = nullptr;
  Host* host = nullptr;
  // What the host knows it by, the cell that owns that, and the queue for work that it starts by itself. A
  // realm that only the engine uses has none of them.
  void* host_context = nullptr;
  Slot host_context_owner;
  JobQueue* jobs = nullptr;
  Field<Object> global_object;
  // Objects without prototypes that map names to Binding cells: top-level let, const and class; and the
  // free names of builtins written in JavaScript.
  Field<Object> lexical_bindings;
  Field<Object> private_bindings;
  // State that a builtin makes on first need.
  Slot regexp_statics;
  Slot modules;
  Slot stack_key;
  Slot intl_fallback_symbol;
  bool is_preparing_stack = false;  // Error.prepareStackTrace is running.
  uint64_t random_state[2] = {};
  bool broken_protocols[static_cast<size_t>(Protocol::kCount)] = {};

 private:
  Field<Object> intrinsics_[static_cast<size_t>(Intrinsic::kCount)];
  Field<Shape> shapes_[static_cast<size_t>(CommonShape::kCount)];
};

// The shape that stands for a primitive in caches. It is neither undefined nor null.
Shape* primitive_shape(Realm& realm, Value value);

}  // namespace tercel
