// The templates of calls and constructions.

#include "tiers/template/handlers.h"
#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

// The frame of a call, which lies on the caller's lowest registers.
class InnerFrame {
 public:
  InnerFrame(int callee, int end)
      : start_(callee - kCalleeRegister), argument_count_(end - start_ - kFirstArgumentRegister) {}

  Register callee() const { return slot(kCalleeRegister); }
  Register slot(Register index) const { return static_cast<Register>(start_ + index); }
  // The header may lie below the lowest register that an operand can name.
  Mem operator[](Register index) const {
    return ptr(kFrame, (start_ + index) * static_cast<int>(sizeof(Value)), sizeof(Value));
  }

  // Links the frame to its caller, and notes where that stands.
  void link(Emitter& a, const Instruction& op) const {
    a.lea(rdx, a.data(op));
    a.mov(ptr(kFrame, offsetof(Frame, site)), rdx);
    a.store((*this)[0], Value::tagged(argument_count_, -start_));
  }
  // Calls the Executable whose index is in ecx.
  void enter(Emitter& a) const {
    a.lea(kEntryFrame, (*this)[0]);
    a.mov(kEntryArgument.r32(), argument_count_);
    a.call(a.field(rcx, MEMBER(Executable, entry)));
    a.restore_registers();
    a.leave_if_thrown();
  }

 private:
  int start_;
  int argument_count_;
};

void guard_callable(Emitter& a, const Label& otherwise) {
  a.test(a.field(rax, MEMBER(Cell, flags)), Object::kCallable);
  a.jz(otherwise);
}

void load_executable(Emitter& a) { a.mov(ecx, a.field(rax, MEMBER(Callable, executable))); }

// Leaves the callee's Executable in ecx, once the site's feedback covers the callee.
void load_noted_callee(Emitter& a, const CallPayload& call) {
  using State = CallPayload::State;
  const Label other = a.newLabel();
  const Label unnoted = a.newLabel();
  const Label noted = a.newLabel();
  a.guard_tag(call.first, kObjectTag, unnoted);
  a.load_payload(eax, call.first);
  if (call.state <= State::kOneFunction) {
    a.cmp(eax, a.data(call.target));
    a.jne(other);
  } else {
    guard_callable(a, unnoted);
  }
  load_executable(a);
  if (call.state == State::kOneCode) {
    a.cmp(ecx, a.data(call.target));
    a.jne(other);
  }
  a.bind(noted);

  const Emitter::OutOfLine cold(a, other);
  if (call.state != State::kMany) a.count_miss();
  if (call.state <= State::kOneFunction) {
    guard_callable(a, unnoted);
    load_executable(a);
    a.cmp(ecx, a.data(call.target));
    a.je(noted);
  }
  if (call.state != State::kMany) {
    a.cmp(a.data(call.state), static_cast<uint8_t>(State::kMany));
    a.je(noted);
  }
  a.bind(unnoted);
  a.call_handler(reinterpret_cast<const void*>(check_callee));
  a.mov(eax, eax);
  load_executable(a);
  a.jmp(noted);
}

// For `f.call(...)` and `$call(f, ...)`, whose operands already form a frame for `f`, `skipped` slots on.
void forward_call(Emitter& a, const Instruction& op, int skipped) {
  const auto& call = op.payload_as<CallPayload>();
  const InnerFrame inner(call.first + skipped, call.first + call.count);
  a.guard_tag(inner.callee(), kObjectTag);
  a.load_payload(eax, inner.callee());
  guard_callable(a, a.slow());
  load_executable(a);
  inner.link(a, op);
  a.store(inner[kNewTargetRegister], Value::undefined());
  inner.enter(a);
}

// What enter_native does. The frame lies within the caller's, whose entry has checked both stacks.
void call_native(Emitter& a, const Instruction& op, const InnerFrame& inner) {
  a.cmp(a.field(rcx, MEMBER(Cell, cell_kind)), static_cast<uint8_t>(CellKind::kNativeFunction));
  a.jne(a.slow());
  inner.link(a, op);
  a.store(inner[kNewTargetRegister], Value::undefined());
  if (op.payload_as<CallPayload>().no_receiver) a.store(inner[kReceiverRegister], Value::undefined());
  a.lea(rsi, inner[0]);
  a.mov(ptr(rsi, offsetof(Frame, site), sizeof(uintptr_t)), 0);
  a.mov(a.fixed(runtime().top_frame), rsi);
  a.mov(edi, a.field(rcx, MEMBER(NativeFunction, realm)));
  a.load_address(rdi, rdi);
  a.call(a.field(rcx, MEMBER(NativeFunction, body)));
  a.leave_if_thrown();
}

void emit_native_call(Emitter& a, const Instruction& op, const InnerFrame& inner, KnownBuiltin builtin) {
  const auto& call = op.payload_as<CallPayload>();
  const int skipped = builtin == KnownBuiltin::kFunctionCall && !call.no_receiver ? 1
                      : builtin == KnownBuiltin::kPrivateCall                     ? 2
                                                                                  : 0;
  const bool forwards = skipped > 0 && argument_count(call) >= skipped;
  const BuiltinTemplate special = template_for(builtin, call);
  if (special) a.pin(kInt32Tag);
  a.guard_tag(call.first, kObjectTag);
  a.load_payload(ecx, call.first);
  a.cmp(ecx, a.data(call.target));
  a.jne(a.slow());
  if (!special && !forwards) return call_native(a, op, inner);
  guard_builtin(a, rcx, builtin);
  if (forwards) return forward_call(a, op, skipped);
  special(a, call);
}

// Leaves a construction's receiver in rax, once the site's feedback covers the callee.
void load_receiver(Emitter& a, const CallPayload& call, const InnerFrame& inner) {
  using State = CallPayload::State;
  const auto by_handler = [&] { a.call_handler(reinterpret_cast<const void*>(begin_construction)); };
  const FunctionCode* code =
      call.state == State::kOneCode ? cell_at<FunctionCode>(call.target.index()) : nullptr;
  if (call.state == State::kOneFunction) {
    if (const auto* function = cell_at<Object>(call.target.index())->try_as<Function>())
      code = function->code();
  }
  if (call.state == State::kUnreached) a.count_miss();
  if (!code) return by_handler();

  const bool is_derived = code->kind == FunctionKind::kDerivedConstructor;
  const Label other = a.newLabel();
  const Label loaded = a.newLabel();
  if (!is_derived) a.pin(kObjectTag);
  a.guard_tag(inner.callee(), kObjectTag, other);
  a.load_payload(eax, inner.callee());
  a.cmp(a.field(rax, MEMBER(Cell, cell_kind)), static_cast<uint8_t>(CellKind::kFunction));
  a.jne(other);
  load_executable(a);
  // Only constructors become targets.
  a.cmp(call.state == State::kOneCode ? ecx : eax, a.data(call.target));
  a.jne(other);
  a.cmp(a.field(rcx, MEMBER(FunctionCode, kind)), static_cast<uint8_t>(FunctionKind::kDerivedConstructor));
  a.j(is_derived ? CondCode::kNotEqual : CondCode::kEqual, other);
  if (is_derived) {
    a.load(rax, Value::hole());
  } else {
    allocate_receiver(a, inner.slot(kNewTargetRegister), other);
  }
  a.bind(loaded);

  const Emitter::OutOfLine cold(a, other);
  a.count_miss();
  by_handler();
  a.jmp(loaded);
}

}  // namespace

void call_getter(Emitter& a, const Instruction& op, Register receiver) {
  a.guard_memo(check_memo_getter);
  const int end = -static_cast<int>(a.function().frame_size);
  const InnerFrame inner(end - (kFirstArgumentRegister - kCalleeRegister), end);
  a.load(rax, receiver);
  a.mov(inner[kReceiverRegister], rax);
  a.mov(eax, ecx);
  load_executable(a);
  a.box(rax, kObjectTag);
  a.mov(inner[kCalleeRegister], rax);
  inner.link(a, op);
  a.store(inner[kNewTargetRegister], Value::undefined());
  inner.enter(a);
}

void emit_call(Emitter& a, Instruction& op) {
  a.guard_memo(check_memo_call);
  a.offer_sample();
  const auto& call = op.payload_as<CallPayload>();
  const InnerFrame inner(call.first, call.first + call.count);
  if (call.state == CallPayload::State::kOneFunction) {
    if (const auto* native = cell_at<Object>(call.target.index())->try_as<NativeFunction>())
      return emit_native_call(a, op, inner, native->known);
  }
  // The callee may turn out to be a builtin.
  if (call.state == CallPayload::State::kUnreached) {
    a.note_unreached();
    a.count_miss();
  }
  load_noted_callee(a, call);
  inner.link(a, op);
  a.store(inner[kNewTargetRegister], Value::undefined());
  if (call.no_receiver) a.store(inner[kReceiverRegister], Value::undefined());
  inner.enter(a);
}

void emit_argument_count(Emitter& a, Instruction&) {
  a.mov(eax, ptr(kFrame, offsetof(Frame, argument_count)));
  a.box(rax, kInt32Tag);
  a.set_result_tag(kInt32Tag);
}

void emit_load_argument(Emitter& a, Instruction& op) {
  a.guard_tag(op.input(0), kInt32Tag);
  a.load_payload(ecx, op.input(0));
  a.cmp(ecx, ptr(kFrame, offsetof(Frame, argument_count)));
  a.jae(a.slow());
  a.mov(rax, ptr(kFrame, rcx, 3, sizeof(Frame)));
}

void emit_construct(Emitter& a, Instruction& op) {
  a.guard_memo(check_memo_call);
  a.offer_sample();
  const auto& call = op.payload_as<CallPayload>();
  const InnerFrame inner(call.first + kCalleeRegister - kNewTargetRegister, call.first + call.count);
  const Label no_object = a.newLabel();
  load_receiver(a, call, inner);
  a.mov(inner[kReceiverRegister], rax);
  a.load_payload(eax, inner.callee());
  load_executable(a);
  inner.link(a, op);
  inner.enter(a);
  a.mov(rdx, rax);
  a.shr(rax, 32);
  a.cmp(eax, static_cast<int32_t>(kObjectTag));
  a.mov(rax, rdx);
  a.je(a.done());
  a.mov(rax, inner[kReceiverRegister]);
  a.cmp(rax, Value::kHole);
  a.je(no_object);
  a.set_result_tag(kObjectTag);

  const Emitter::OutOfLine cold(a, no_object);
  a.call_handler(reinterpret_cast<const void*>(end_construction));
  a.jmp(a.done());
}

}  // namespace tercel::templates
