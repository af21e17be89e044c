// The common cases of hot builtins. Any other case is an ordinary call.

#include "engine/object/array.h"
#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

Register receiver(const CallPayload& call) {
  return static_cast<Register>(call.first + kReceiverRegister - kCalleeRegister);
}

Register argument(const CallPayload& call, int index) {
  return static_cast<Register>(call.first + kFirstArgumentRegister - kCalleeRegister + index);
}

void load_tagged(Emitter& a, Reg to, Register from, uint32_t tag) {
  a.guard_tag(from, tag);
  a.load_payload(to, from);
}

void load_boolean(Emitter& a, Condition condition) {
  a.load_condition(kResult32, condition);
  a.add(kResult, Value::kFalse);
}

void string_char_code_at(Emitter& a, const CallPayload& call) {
  load_tagged(a, kCell32, receiver(call), kStringTag);
  load_tagged(a, kIndex32, argument(call, 0), kInt32Tag);
  load_code_unit(a);
  a.guess_result_tag(kInt32Tag);
  a.box(kResult, kInt32Tag);
}

void string_char_at(Emitter& a, const CallPayload& call) {
  load_tagged(a, kCell32, receiver(call), kStringTag);
  load_tagged(a, kIndex32, argument(call, 0), kInt32Tag);
  load_character(a);
}

// Leaves the index of a plain array in kCell32, and its length in kIndex32.
void load_plain_array(Emitter& a, Register from) {
  load_tagged(a, kCell32, from, kObjectTag);
  guard_plain_array(a);
  a.move(kIndex32, a.field(kCell, MEMBER(Array, length)));
}

void array_push(Emitter& a, const CallPayload& call) {
  load_plain_array(a, receiver(call));
  append_element(a, argument(call, 0), [](Emitter& a) {
    a.load_address(kResult32, at(kIndex, 1));
    a.box(kResult, kInt32Tag);
  });
}

void array_pop(Emitter& a, const CallPayload& call) {
  load_plain_array(a, receiver(call));
  a.subtract(kIndex32, 1);
  for_each_mode(a, mode_set(ElementMode::kInt32) | mode_set(ElementMode::kValue), [&](ElementMode mode) {
    load_dense_element(a, mode, a.slow());
    // The builtin gives back storage that is mostly unused.
    a.move(kBits32, at(kData, offsetof(Cell, word)));
    a.shift(Shift::kRightUnsigned, kBits32, 2);
    a.subtract(kBits32, kIndex32);
    a.jump_if(kBits32, kGreater, Elements::kStackSlack, a.slow());
    a.move(at(kData, offsetof(Elements, used)), kIndex32);
    a.move(a.field(kCell, MEMBER(Array, length)), kIndex32);
  });
}

void array_is_array(Emitter& a, const CallPayload& call) {
  a.load(kResult, Value::boolean(false));
  a.guard_tag(argument(call, 0), kObjectTag, a.done());
  a.load_payload(kCell32, argument(call, 0));
  a.move(kCell32, a.field(kCell, MEMBER(Cell, cell_kind)));
  a.jump_if(kCell32, kEqual, static_cast<uint8_t>(CellKind::kProxy), a.slow());
  a.compare(kCell32, static_cast<uint8_t>(CellKind::kArray));
  load_boolean(a, kEqual);
}

// Serves Math.trunc too: the two agree on numbers without a sign.
void math_floor(Emitter& a, const CallPayload& call) {
  a.load(kResult, argument(call, 0));
  a.compare_tag(argument(call, 0), kInt32Tag);
  a.jump_if(kEqual, a.done());
  a.jump_if(kResult, kLess, 0, a.slow());
  a.move(kLeftDouble, kResult);
  a.truncate_or_jump(kResult, kLeftDouble, a.slow());
  a.jump_if(kResult, kAbove, INT32_MAX, a.slow());
  a.box(kResult, kInt32Tag);
}

void math_abs(Emitter& a, const CallPayload& call) {
  const Label not_int32 = a.new_label();
  a.guard_tag(argument(call, 0), kInt32Tag, not_int32);
  a.load_payload(kCell32, argument(call, 0));
  a.clear(kResult32);
  a.compute_checked(Operation::kSubtract, kResult32, kResult32, kCell32, a.slow());
  a.compare(kResult32, 0);
  a.move_if(kLess, kResult32, kCell32);
  a.box(kResult, kInt32Tag);

  const Emitter::OutOfLine cold(a, not_int32);
  a.jump_if(kAbove, a.slow());
  a.load(kResult, argument(call, 0));
  a.bit_and(kResult, a.pooled(~kSignBit));
  a.jump(a.done());
}

void math_sqrt(Emitter& a, const CallPayload& call) {
  a.load_number(kLeftDouble, argument(call, 0));
  a.square_root(kLeftDouble, kLeftDouble);
  a.move(kResult, kLeftDouble);
  narrow_to_int32(a, a.done());
}

template <bool kIsMax>
void math_extreme(Emitter& a, const CallPayload& call) {
  const Label not_int32s = a.new_label();
  a.guard_tag(argument(call, 0), kInt32Tag, not_int32s);
  a.guard_tag(argument(call, 1), kInt32Tag, not_int32s);
  a.load(kCell, argument(call, 1));
  a.load(kResult, argument(call, 0));
  a.compare(kCell32, kResult32);
  a.move_if(kIsMax ? kGreater : kLess, kResult, kCell);

  // If neither is greater and their bits differ, they may be the two zeros, or one is a NaN.
  const Emitter::OutOfLine cold(a, not_int32s);
  a.load_number(kLeftDouble, argument(call, 0));
  a.load_number(kRightDouble, argument(call, 1));
  a.load(kCell, argument(call, 1));
  a.load(kResult, argument(call, 0));
  a.jump_if(kResult, kEqual, kCell, a.done());
  a.jump_if(
      a.compare_doubles(kIsMax ? kRightDouble : kLeftDouble, kLess, kIsMax ? kLeftDouble : kRightDouble),
      a.done());
  a.move(kResult, kCell);
  a.jump_if(
      a.compare_doubles(kIsMax ? kLeftDouble : kRightDouble, kLess, kIsMax ? kRightDouble : kLeftDouble),
      a.done());
  a.jump(a.slow());
}

void math_imul(Emitter& a, const CallPayload& call) {
  load_truncated(a, kCell32, argument(call, 1), true);
  load_truncated(a, kResult32, argument(call, 0), true);
  a.compute(Operation::kMultiply, kResult32, kCell32);
  a.set_result_tag(kInt32Tag);
  a.box(kResult, kInt32Tag);
}

void private_to_object(Emitter& a, const CallPayload& call) {
  a.guard_tag(argument(call, 0), kObjectTag);
  a.load(kResult, argument(call, 0));
}

void private_to_length(Emitter& a, const CallPayload& call) {
  a.guard_tag(argument(call, 0), kInt32Tag);
  a.load(kResult, argument(call, 0));
  a.jump_if(kResult32, kLess, 0, a.slow());
}

void private_is_callable(Emitter& a, const CallPayload& call) {
  load_tagged(a, kCell32, argument(call, 0), kObjectTag);
  a.test_bits(a.field(kCell, MEMBER(Cell, flags)), Object::kCallable);
  load_boolean(a, kNotEqual);
}

void private_define_element(Emitter& a, const CallPayload& call) {
  load_plain_array(a, argument(call, 0));
  load_tagged(a, kIndex32, argument(call, 1), kInt32Tag);
  append_element(a, argument(call, 2), [](Emitter& a) { a.load(kResult, Value::undefined()); });
}

BuiltinTemplate template_of(KnownBuiltin builtin) {
  switch (builtin) {
    case KnownBuiltin::kStringCharCodeAt: return string_char_code_at;
    case KnownBuiltin::kStringCharAt: return string_char_at;
    case KnownBuiltin::kArrayPush: return array_push;
    case KnownBuiltin::kArrayPop: return array_pop;
    case KnownBuiltin::kArrayIsArray: return array_is_array;
    case KnownBuiltin::kMathFloor:
    case KnownBuiltin::kMathTrunc: return math_floor;
    case KnownBuiltin::kMathAbs: return math_abs;
    case KnownBuiltin::kMathSqrt: return math_sqrt;
    case KnownBuiltin::kMathMax: return math_extreme<true>;
    case KnownBuiltin::kMathMin: return math_extreme<false>;
    case KnownBuiltin::kMathImul: return math_imul;
    case KnownBuiltin::kPrivateToObject: return private_to_object;
    case KnownBuiltin::kPrivateToLength: return private_to_length;
    case KnownBuiltin::kPrivateIsCallable: return private_is_callable;
    case KnownBuiltin::kPrivateDefineElement: return private_define_element;
    default: return nullptr;
  }
}

}  // namespace

void guard_builtin(Emitter& a, Reg callee, KnownBuiltin builtin) {
  a.jump_if(a.field(callee, MEMBER(Cell, cell_kind)), kNotEqual,
            static_cast<uint8_t>(CellKind::kNativeFunction), a.slow());
  a.jump_if(a.field(callee, MEMBER(NativeFunction, known)), kNotEqual, static_cast<uint8_t>(builtin),
            a.slow());
}

BuiltinTemplate template_for(KnownBuiltin builtin, const CallPayload& call) {
  const BuiltinInfo& info = info_of(builtin);
  const bool fits = argument_count(call) == info.arity && !(info.reads_receiver && call.no_receiver);
  return fits ? template_of(builtin) : nullptr;
}

}  // namespace tercel::templates
