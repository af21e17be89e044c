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

void load_tagged(Emitter& a, const Gp& to, Register from, uint32_t tag) {
  a.guard_tag(from, tag);
  a.load_payload(to, from);
}

void load_boolean(Emitter& a, CondCode condition) {
  a.set(condition, al);
  a.movzx(eax, al);
  a.add(rax, Value::kFalse);
}

void string_char_code_at(Emitter& a, const CallPayload& call) {
  load_tagged(a, ecx, receiver(call), kStringTag);
  load_tagged(a, edx, argument(call, 0), kInt32Tag);
  load_code_unit(a);
  a.guess_result_tag(kInt32Tag);
  a.box(rax, kInt32Tag);
}

void string_char_at(Emitter& a, const CallPayload& call) {
  load_tagged(a, ecx, receiver(call), kStringTag);
  load_tagged(a, edx, argument(call, 0), kInt32Tag);
  load_character(a);
}

// Leaves the index of a plain array in ecx, and its length in edx.
void load_plain_array(Emitter& a, Register from) {
  load_tagged(a, ecx, from, kObjectTag);
  guard_plain_array(a);
  a.mov(edx, a.field(rcx, MEMBER(Array, length)));
}

void array_push(Emitter& a, const CallPayload& call) {
  load_plain_array(a, receiver(call));
  append_element(a, argument(call, 0), [](Emitter& a) {
    a.lea(eax, ptr(rdx, 1));
    a.box(rax, kInt32Tag);
  });
}

void array_pop(Emitter& a, const CallPayload& call) {
  load_plain_array(a, receiver(call));
  a.sub(edx, 1);
  for_each_mode(a, bit_of(ElementMode::kInt32) | bit_of(ElementMode::kValue), [&](ElementMode mode) {
    load_dense_element(a, mode, a.slow());
    // The builtin gives back storage that is mostly unused.
    a.mov(edi, ptr(rsi, offsetof(Cell, word)));
    a.shr(edi, 2);
    a.sub(edi, edx);
    a.cmp(edi, Elements::kStackSlack);
    a.jg(a.slow());
    a.mov(ptr(rsi, offsetof(Elements, used)), edx);
    a.mov(a.field(rcx, MEMBER(Array, length)), edx);
  });
}

void array_is_array(Emitter& a, const CallPayload& call) {
  a.load(rax, Value::boolean(false));
  a.guard_tag(argument(call, 0), kObjectTag, a.done());
  a.load_payload(ecx, argument(call, 0));
  a.movzx(ecx, a.field(rcx, MEMBER(Cell, cell_kind)));
  a.cmp(ecx, static_cast<uint8_t>(CellKind::kProxy));
  a.je(a.slow());
  a.cmp(ecx, static_cast<uint8_t>(CellKind::kArray));
  load_boolean(a, CondCode::kEqual);
}

// Serves Math.trunc too: the two agree on numbers without a sign.
void math_floor(Emitter& a, const CallPayload& call) {
  a.load(rax, argument(call, 0));
  a.compare_tag(argument(call, 0), kInt32Tag);
  a.je(a.done());
  a.test(rax, rax);
  a.js(a.slow());
  a.movq(xmm0, rax);
  a.cvttsd2si(eax, xmm0);
  a.test(eax, eax);
  a.js(a.slow());
  a.box(rax, kInt32Tag);
}

void math_abs(Emitter& a, const CallPayload& call) {
  const Label not_int32 = a.newLabel();
  a.guard_tag(argument(call, 0), kInt32Tag, not_int32);
  a.load_payload(ecx, argument(call, 0));
  a.mov(eax, ecx);
  a.neg(eax);
  a.jo(a.slow());
  a.cmovs(eax, ecx);
  a.box(rax, kInt32Tag);

  const Emitter::OutOfLine cold(a, not_int32);
  a.ja(a.slow());
  a.load(rax, argument(call, 0));
  a.btr(rax, 63);
  a.jmp(a.done());
}

void math_sqrt(Emitter& a, const CallPayload& call) {
  a.load_number(xmm0, argument(call, 0));
  a.sqrtsd(xmm0, xmm0);
  a.movq(rax, xmm0);
  narrow_to_int32(a, a.done());
}

template <bool kIsMax>
void math_extreme(Emitter& a, const CallPayload& call) {
  const Label not_int32s = a.newLabel();
  a.guard_tag(argument(call, 0), kInt32Tag, not_int32s);
  a.guard_tag(argument(call, 1), kInt32Tag, not_int32s);
  a.load(rcx, argument(call, 1));
  a.load(rax, argument(call, 0));
  a.cmp(ecx, eax);
  a.cmov(kIsMax ? CondCode::kSignedGT : CondCode::kSignedLT, rax, rcx);

  // Equal numbers with unequal bits may be the two zeros.
  const Emitter::OutOfLine cold(a, not_int32s);
  a.load_number(xmm0, argument(call, 0));
  a.load_number(xmm1, argument(call, 1));
  a.load(rcx, argument(call, 1));
  a.load(rax, argument(call, 0));
  a.cmp(rax, rcx);
  a.je(a.done());
  a.ucomisd(xmm1, xmm0);
  a.je(a.slow());
  a.cmov(kIsMax ? CondCode::kA : CondCode::kB, rax, rcx);
  a.jmp(a.done());
}

void math_imul(Emitter& a, const CallPayload& call) {
  load_truncated(a, ecx, argument(call, 1), true);
  load_truncated(a, eax, argument(call, 0), true);
  a.imul(eax, ecx);
  a.set_result_tag(kInt32Tag);
  a.box(rax, kInt32Tag);
}

void private_to_object(Emitter& a, const CallPayload& call) {
  a.guard_tag(argument(call, 0), kObjectTag);
  a.load(rax, argument(call, 0));
}

void private_to_length(Emitter& a, const CallPayload& call) {
  a.guard_tag(argument(call, 0), kInt32Tag);
  a.load(rax, argument(call, 0));
  a.test(eax, eax);
  a.js(a.slow());
}

void private_is_callable(Emitter& a, const CallPayload& call) {
  load_tagged(a, ecx, argument(call, 0), kObjectTag);
  a.test(a.field(rcx, MEMBER(Cell, flags)), Object::kCallable);
  load_boolean(a, CondCode::kNotZero);
}

void private_define_element(Emitter& a, const CallPayload& call) {
  load_plain_array(a, argument(call, 0));
  load_tagged(a, edx, argument(call, 1), kInt32Tag);
  append_element(a, argument(call, 2), [](Emitter& a) { a.load(rax, Value::undefined()); });
}

struct Case {
  KnownBuiltin builtin;
  int argument_count;
  bool reads_receiver;
  BuiltinTemplate emit;
};

constexpr Case kCases[] = {
    {KnownBuiltin::kStringCharCodeAt, 1, true, string_char_code_at},
    {KnownBuiltin::kStringCharAt, 1, true, string_char_at},
    {KnownBuiltin::kArrayPush, 1, true, array_push},
    {KnownBuiltin::kArrayPop, 0, true, array_pop},
    {KnownBuiltin::kArrayIsArray, 1, false, array_is_array},
    {KnownBuiltin::kMathFloor, 1, false, math_floor},
    {KnownBuiltin::kMathTrunc, 1, false, math_floor},
    {KnownBuiltin::kMathAbs, 1, false, math_abs},
    {KnownBuiltin::kMathSqrt, 1, false, math_sqrt},
    {KnownBuiltin::kMathMax, 2, false, math_extreme<true>},
    {KnownBuiltin::kMathMin, 2, false, math_extreme<false>},
    {KnownBuiltin::kMathImul, 2, false, math_imul},
    {KnownBuiltin::kPrivateToObject, 1, false, private_to_object},
    {KnownBuiltin::kPrivateToLength, 1, false, private_to_length},
    {KnownBuiltin::kPrivateIsCallable, 1, false, private_is_callable},
    {KnownBuiltin::kPrivateDefineElement, 3, false, private_define_element},
};

}  // namespace

void guard_builtin(Emitter& a, const Gp& callee, KnownBuiltin builtin) {
  a.cmp(a.field(callee, MEMBER(Cell, cell_kind)), static_cast<uint8_t>(CellKind::kNativeFunction));
  a.jne(a.slow());
  a.cmp(a.field(callee, MEMBER(NativeFunction, known)), static_cast<uint8_t>(builtin));
  a.jne(a.slow());
}

BuiltinTemplate template_for(KnownBuiltin builtin, const CallPayload& call) {
  for (const Case& candidate : kCases) {
    if (candidate.builtin == builtin && candidate.argument_count == argument_count(call) &&
        !(candidate.reads_receiver && call.no_receiver))
      return candidate.emit;
  }
  return nullptr;
}

}  // namespace tercel::templates
