#pragma once

// The cases that the interpreter does without a call. Each `fast_path` takes what the opcode's op_ function
// takes, but for the realm; records the same feedback; and gives kSlow for all that it leaves to that
// function.

#include "engine/object/typed_array.h"
#include "engine/vm/feedback/caches.h"
#include "engine/vm/operations/arithmetic.h"

namespace tercel::interpreter {

constexpr Value kSlow = Value::exception();

inline bool both_int32(Value left, Value right) { return left.is_int32() && right.is_int32(); }

template <class Compute>
[[gnu::always_inline]] inline Value on_doubles(Instruction& op, Value left, Value right, Compute compute) {
  if (!left.is_number() || !right.is_number() || both_int32(left, right)) return kSlow;
  op.types_seen |= kSawDouble;
  const auto result = compute(left.as_number(), right.as_number());
  if constexpr (std::is_same_v<decltype(result), const bool>) {
    return Value::boolean(result);
  } else {
    return Value::raw_double(result);
  }
}

inline Value fast_path(op::Add& op, Value left, Value right) {
  int32_t sum = 0;
  if (both_int32(left, right) && !__builtin_add_overflow(left.as_int32(), right.as_int32(), &sum)) [[likely]]
    return Value::int32(sum);
  return on_doubles(op, left, right, std::plus());
}

inline Value fast_path(op::Subtract& op, Value left, Value right) {
  int32_t difference = 0;
  if (both_int32(left, right) && !__builtin_sub_overflow(left.as_int32(), right.as_int32(), &difference))
      [[likely]]
    return Value::int32(difference);
  return on_doubles(op, left, right, std::minus());
}

inline Value fast_path(op::Multiply& op, Value left, Value right) {
  int32_t product = 0;
  if (both_int32(left, right) && !__builtin_mul_overflow(left.as_int32(), right.as_int32(), &product) &&
      (product != 0 || (left.as_int32() | right.as_int32()) >= 0)) [[likely]]
    return Value::int32(product);
  return on_doubles(op, left, right, std::multiplies());
}

inline Value fast_path(op::Divide& op, Value left, Value right) {
  return on_doubles(op, left, right, std::divides());
}

inline Value fast_path(op::Remainder&, Value left, Value right) {
  if (!both_int32(left, right) || left.as_int32() < 0 || right.as_int32() <= 0) return kSlow;
  return Value::int32(left.payload() % right.payload());
}

#define TERCEL_QUICK_BITWISE(Name, expression)                 \
  inline Value fast_path(op::Name&, Value left, Value right) { \
    if (!both_int32(left, right)) [[unlikely]]                 \
      return kSlow;                                            \
    const int32_t a = left.as_int32();                         \
    const int32_t b = right.as_int32();                        \
    return Value::int32(expression);                           \
  }
TERCEL_QUICK_BITWISE(BitAnd, (a & b))
TERCEL_QUICK_BITWISE(BitOr, (a | b))
TERCEL_QUICK_BITWISE(BitXor, (a ^ b))
TERCEL_QUICK_BITWISE(ShiftLeft, (a << (b & 31)))
TERCEL_QUICK_BITWISE(ShiftRight, (a >> (b & 31)))
#undef TERCEL_QUICK_BITWISE

inline Value fast_path(op::ShiftRightUnsigned& op, Value left, Value right) {
  if (!both_int32(left, right)) return kSlow;
  const Value result = Value::integer(left.payload() >> (right.payload() & 31));
  if (!result.is_int32()) op.types_seen |= kSawOverflow;
  return result;
}

inline Value fast_path(op::BitNot&, Value value) {
  return value.is_int32() ? Value::int32(~value.as_int32()) : kSlow;
}

inline Value fast_path(op::Increment&, Value value) {
  return value.is_int32() && value.as_int32() != INT32_MAX ? Value::int32(value.as_int32() + 1) : kSlow;
}

inline Value fast_path(op::Decrement&, Value value) {
  return value.is_int32() && value.as_int32() != INT32_MIN ? Value::int32(value.as_int32() - 1) : kSlow;
}

inline Value fast_path(op::ToNumeric&, Value value) { return value.is_int32() ? value : kSlow; }
inline Value fast_path(op::ToNumber&, Value value) { return value.is_int32() ? value : kSlow; }
inline Value fast_path(op::ToPropertyKey&, Value value) { return value.is_int32() ? value : kSlow; }

#define TERCEL_QUICK_COMPARISON(Name, Compare)                             \
  inline Value fast_path(op::Name& op, Value left, Value right) {          \
    if (both_int32(left, right)) [[likely]]                                \
      return Value::boolean(Compare()(left.as_int32(), right.as_int32())); \
    return on_doubles(op, left, right, Compare());                         \
  }
TERCEL_QUICK_COMPARISON(JumpIfLess, std::less)
TERCEL_QUICK_COMPARISON(JumpIfLessEqual, std::less_equal)
TERCEL_QUICK_COMPARISON(JumpIfGreater, std::greater)
TERCEL_QUICK_COMPARISON(JumpIfGreaterEqual, std::greater_equal)
TERCEL_QUICK_COMPARISON(JumpIfEqual, std::equal_to)
#undef TERCEL_QUICK_COMPARISON

inline Value fast_path(op::JumpIfStrictEqual& op, Value left, Value right) {
  if (both_int32(left, right)) return Value::boolean(left == right);
  if (left.is_double() || right.is_double()) return on_doubles(op, left, right, std::equal_to());
  if (left != right && left.tag() == right.tag() && (left.is_string() || left.is_bigint())) return kSlow;
  op.types_seen |= feedback_for(left) | feedback_for(right);
  return Value::boolean(left == right);
}

inline Value fast_path(op::JumpIfTruthy& op, Value value) {
  const auto noting = [&](uint8_t seen, bool truth) {
    op.types_seen |= seen;
    return Value::boolean(truth);
  };
  if (value.tag() == kSpecialTag) return noting(feedback_for(value), value.is_true());
  if (value.is_object()) return noting(kSawObject, !(value.as_object()->flags & Object::kUndetectable));
  if (value.is_string()) return noting(kSawString, value.as_string()->length() != 0);
  return value.is_int32() ? noting(kSawInteger, value.as_int32() != 0) : kSlow;
}

inline Value fast_path(op::JumpIfUndefined&, Value value) { return Value::boolean(value.is_undefined()); }
inline Value fast_path(op::JumpIfNullish&, Value value) { return Value::boolean(value.is_nullish()); }
inline Value fast_path(op::JumpIfHole&, Value value) { return Value::boolean(value.is_hole()); }
inline Value fast_path(op::JumpIfScripted&, Value cursor) {
  return Value::boolean(cursor.try_as<Function>() != nullptr);
}
inline Value fast_path(op::CheckIteratorResult&, Value result) { return result.is_object() ? result : kSlow; }
inline Value fast_path(op::JumpIfObject&, Value value) { return Value::boolean(value.is_object()); }
inline Value fast_path(op::JumpIfLooselyNull&, Value value) {
  return Value::boolean(value.is_nullish() ||
                        (value.is_object() && (value.as_object()->flags & Object::kUndetectable)));
}

inline Value unless_hole(Value value) { return value.is_hole() ? kSlow : value; }

inline Value fast_path(op::Move&, Value value) { return value; }
inline Value fast_path(op::LoadConstant& op) { return op.payload.value(); }
inline Value fast_path(op::Nop&) { return {}; }
inline Value fast_path(op::CheckInitialized&, Value value) { return unless_hole(value); }
inline Value fast_path(op::CoerceThis&, Value value) { return value.is_object() ? value : kSlow; }
inline Value fast_path(op::LoadGlobal& op) { return unless_hole(op.payload.binding->value.get()); }

inline Value fast_path(op::StoreGlobal& op, Value value) {
  Binding* binding = &*op.payload.binding;
  if (binding->state() != Binding::State::kMutable) return kSlow;
  binding->value.set(binding, value);
  return {};
}

inline Value fast_path(op::LoadCaptured& op, Value environment) {
  return environment.as<Environment>()->ancestor(op.payload.depth)->slot(op.payload.slot).get();
}

inline Value fast_path(op::StoreCaptured& op, Value environment, Value value) {
  Environment* owner = environment.as<Environment>()->ancestor(op.payload.depth);
  owner->slot(op.payload.slot).set(owner, value);
  return {};
}

[[gnu::always_inline]] inline Value fast_path(op::GetProperty& op, Value base) {
  const CacheEntry* entry = base.is_object() ? find_entry(op.payload, base.as_object()->word) : nullptr;
  return entry ? unless_hole(read_cached(*entry, base)) : kSlow;
}

[[gnu::always_inline]] inline Value write_property(const PropertyCache& cache, Value base, Value value) {
  const CacheEntry* entry = base.is_object() ? find_entry(cache, base.as_object()->word) : nullptr;
  return entry && write_cached(*entry, base.as_object(), value) ? Value() : kSlow;
}

inline Value fast_path(op::SetProperty& op, Value base, Value value) {
  return write_property(op.payload, base, value);
}
inline Value fast_path(op::DefineProperty& op, Value base, Value value) {
  return write_property(op.payload, base, value);
}

inline Value fast_path(op::GetElement& op, Value base, Value key) {
  if (!base.is_object() || !key.is_int32() ||
      !is_in(base.as_object()->element_mode(), op.payload.elements.seen))
    return kSlow;
  return unless_hole(base.as_object()->dense_element(key.payload()));
}

inline Value fast_path(op::SetElement& op, Value base, Value key, Value value) {
  if (!base.is_object() || !key.is_int32()) return kSlow;
  Object* object = base.as_object();
  const ElementMode mode = object->element_mode();
  if (!is_in(mode, op.payload.elements.seen & kWritableDenseModes) || mode_for(value) > mode ||
      object->dense_element(key.payload()).is_hole())
    return kSlow;
  object->elements->set(key.payload(), value);
  return {};
}

inline Value fast_path(op::IteratorStep& op, Value iterable, Value iterator, Value cursor) {
  if (!iterator.is_hole() || !cursor.is_int32()) return kSlow;
  op.payload.seen |= 1U << iterable.as_object()->mode;
  return unless_hole(iterable.as_object()->dense_element(cursor.payload()));
}

inline Value fast_path(op::IteratorAdvance&, Value cursor) {
  return cursor.is_int32() && cursor.as_int32() != INT32_MAX ? Value::int32(cursor.as_int32() + 1) : kSlow;
}

}  // namespace tercel::interpreter
