#pragma once

// The cases that are too long for fast_paths.h but still neither throw, collect nor run code, so the frame
// need not be published. A `leaf` is tried once its opcode's `quick` has failed, and follows the same rules.

#include "engine/bytecode/function_code.h"
#include "engine/object/array.h"
#include "tiers/interpreter/fast_paths.h"

namespace tercel::interpreter {

// What create_receiver gives for a constructor.
inline Value leaf_receiver(Object* callee, Object* new_target) {
  const auto* function = callee->try_as<Function>();
  if (!function || function->code()->kind == FunctionKind::kDerivedConstructor) return Value::hole();
  const auto* target = new_target->try_as<Function>();
  const Layout* layout = target ? Layout::if_current(target) : nullptr;
  if (!layout || !layout->settled_shape) return kSlow;
  const Shape* shape = &*layout->settled_shape;
  auto* object = Heap::current().make_without_collecting<Object>(shape->inline_end);
  if (!object) return kSlow;
  object->set_shape(shape);
  object->flags = shape->is_packed() ? Object::kPacked : 0;
  return object;
}

// The shape that caches know an object or a string by, or 0.
[[gnu::always_inline]] inline uint32_t cache_shape(Frame* frame, Value base) {
  if (base.is_object()) return base.as_object()->word;
  if (!base.is_string()) return 0;
  const Realm& realm = frame->callee.as<Function>()->code()->realm();
  return Ref<Shape>(realm.common_shape(CommonShape::kString)).index();
}

// The interned form of a string or a symbol if it is known, or 0. No cache holds one that is an array index.
inline uint32_t known_name(Value key) {
  return key.is_string() || key.is_symbol() ? key.as<Name>()->atom.index() : 0;
}

inline Value typed_array_length(const CacheEntry& entry, Value base) {
  const auto* getter = cell_at<Object>(entry.target.index())->try_as<NativeFunction>();
  if (!getter || getter->known != KnownBuiltin::kTypedArrayLength || !base.is_object() ||
      !is_typed(base.as_object()->element_mode()))
    return kSlow;
  const auto* array = base.as<TypedArray>();
  return Value::integer(array->buffer->is_detached ? 0 : static_cast<int64_t>(array->fixed_length));
}

[[gnu::always_inline]] inline Value read_by_name(Frame* frame, const PropertyCache& cache, Value base,
                                                 uint32_t name) {
  const uint32_t shape = cache_shape(frame, base);
  if (shape == 0) return kSlow;
  const CacheEntry* entry = cache.state == CacheState::kMegamorphic
                                ? runtime().megamorphic->find_read(shape, name)
                            : cache.name.index() == name ? find_entry(cache, shape)
                                                         : nullptr;
  if (!entry) return kSlow;
  if (entry->action == CacheAction::kAccessor) return typed_array_length(*entry, base);
  return unless_hole(read_cached(*entry, base));
}

[[gnu::always_inline]] inline Value write_by_name(const PropertyCache& cache, Access access, Value base,
                                                  uint32_t name, Value value) {
  if (!base.is_object()) return kSlow;
  if (cache.state != CacheState::kMegamorphic)
    return cache.name.index() == name ? write_property(cache, base, value) : kSlow;
  if (access == Access::kDefine) return kSlow;
  const CacheEntry* entry = runtime().megamorphic->find_write(base.as_object()->word, name);
  return entry && write_cached(*entry, base.as_object(), value) ? Value() : kSlow;
}

[[gnu::always_inline]] inline Value leaf(Frame* frame, op::GetProperty& op, Value base) {
  return read_by_name(frame, op.payload, base, op.payload.name.index());
}

inline Value leaf(Frame*, op::SetProperty& op, Value base, Value value) {
  return write_by_name(op.payload, Access::kWrite, base, op.payload.name.index(), value);
}

// The object, if it is a typed array of numbers that has this element.
inline TypedArray* with_typed_element(Object* object, uint32_t index) {
  if (!is_typed(object->element_mode()) || object->element_mode() >= ElementMode::kBigInt64Array)
    return nullptr;
  auto* array = static_cast<TypedArray*>(object);
  return index < array->fixed_length && !array->buffer->is_detached ? array : nullptr;
}

inline Value leaf(Frame* frame, op::GetElement& op, Value base, Value key) {
  if (const uint32_t name = known_name(key)) return read_by_name(frame, op.payload, base, name);
  if (!base.is_object() || !key.is_int32() || key.as_int32() < 0) return kSlow;
  if (const TypedArray* array = with_typed_element(base.as_object(), key.payload())) {
    const Value value = array->load_element(key.payload());
    if (value.is_double()) op.seen |= kSawDouble;
    return value;
  }
  if (!Array::if_plain(base)) return kSlow;
  op.payload.elements.seen |= ElementFeedback::kOutOfBounds;
  return Value::undefined();
}

inline Value leaf(Frame*, op::SetElement& op, Value base, Value key, Value value) {
  if (const uint32_t name = known_name(key))
    return write_by_name(op.payload, Access::kWrite, base, name, value);
  if (!base.is_object() || !key.is_int32() || key.as_int32() < 0 || !value.is_number()) return kSlow;
  TypedArray* array = with_typed_element(base.as_object(), key.payload());
  if (!array) return kSlow;
  op.payload.elements.seen |= 1U << array->mode;
  if (value.is_double()) op.seen |= kSawDouble;
  array->store_element(key.payload(), value);
  return {};
}

inline Value leaf(Frame*, op::DefineElement& op, Value base, Value key, Value value) {
  const uint32_t name = known_name(key);
  return name ? write_by_name(op.payload, Access::kDefine, base, name, value) : kSlow;
}

inline Value leaf(Frame*, op::JumpIfStillThere&, Value base, Value key) {
  const uint32_t name = known_name(key);
  if (!base.is_object() || name == 0) return kSlow;
  const CacheEntry* entry = runtime().megamorphic->find_read(base.as_object()->word, name);
  if (!entry || entry->action == CacheAction::kUncacheable) return kSlow;
  return Value::boolean(entry->action != CacheAction::kAbsent);
}

}  // namespace tercel::interpreter
