// The template compiler's pass over a function: its entries and exits, control flow, and the choice of a
// template for each other instruction.

#include "tiers/template/compiler.h"

#include "engine/bytecode/liveness.h"
#include "engine/bytecode/printer.h"
#include "engine/vm/host.h"
#include "engine/vm/source_quotes.h"
#include "tiers/interpreter/interpreter.h"
#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

// How many instructions ahead to look for a further use of a constant.
constexpr int kMaxLookAhead = 12;
constexpr int kSlotSize = sizeof(Value);

using Template = void (*)(Emitter&, Instruction&);

void emit_move(Emitter& a, Instruction& op) {
  a.set_result_tag(a.known_tag(op.input(0)));
  a.load(rax, op.input(0));
}

void emit_return(Emitter& a, Instruction& op) {
  a.offer_sample();
  a.load(rax, op.input(0));
  a.pop(kFrame);
  a.ret();
}

Template template_for(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case kMove: return emit_move;
    case kAdd:
    case kSubtract:
    case kMultiply: return emit_arithmetic;
    case kDivide: return emit_divide;
    case kRemainder: return emit_remainder;
    case kBitAnd:
    case kBitOr:
    case kBitXor:
    case kBitNot:
    case kShiftLeft:
    case kShiftRight:
    case kShiftRightUnsigned: return emit_bitwise;
    case kIncrement:
    case kDecrement: return emit_step;
    case kNegate: return emit_negate;
    case kToNumber:
    case kToNumeric:
    case kToString:
    case kToPropertyKey: return emit_conversion;
    case kJumpIfTruthy: return emit_truthiness;
    case kJumpIfUndefined:
    case kJumpIfNullish:
    case kJumpIfLooselyNull:
    case kJumpIfHole:
    case kJumpIfObject: return emit_value_test;
    case kJumpIfTypeOf: return emit_type_test;
    case kJumpIfStrictEqual:
    case kJumpIfEqual: return emit_equality;
    case kJumpIfLess:
    case kJumpIfLessEqual:
    case kJumpIfGreater:
    case kJumpIfGreaterEqual: return emit_comparison;
    case kJump: return [](Emitter& a, Instruction&) { a.jmp(a.target()); };
    case kNop: return [](Emitter&, Instruction&) {};
    case kReturn: return emit_return;
    case kLoadCaptured: return emit_load_captured;
    case kStoreCaptured: return emit_store_captured;
    case kLoadGlobal: return emit_load_global;
    case kStoreGlobal: return emit_store_global;
    case kCheckInitialized: return emit_check_initialized;
    case kCoerceThis: return emit_coerce_this;
    case kInstanceOf: return emit_instance_of;
    case kGetPrototype: return emit_get_prototype;
    case kGetProperty:
    case kGetSuperProperty: return emit_read;
    case kSetProperty:
    case kDefineProperty: return emit_write;
    case kGetElement: return emit_get_element;
    case kSetElement:
    case kDefineElement: return emit_set_element;
    case kNewObject: return emit_new_object;
    case kNewArray: return emit_new_array;
    case kNewClosure: return emit_new_closure;
    case kNewEnvironment: return emit_new_environment;
    case kCall: return emit_call;
    case kArgumentCount: return emit_argument_count;
    case kLoadArgument: return emit_load_argument;
    case kConstruct: return emit_construct;
    case kIteratorOpen: return emit_iterator_open;
    case kIteratorCursor: return emit_iterator_cursor;
    case kIteratorStep: return emit_iterator_step;
    case kIteratorAdvance: return emit_iterator_advance;
    case kIteratorClose: return emit_iterator_close;
    case kForInKey: return emit_for_in_key;
    default: return [](Emitter& a, Instruction&) { a.run_handler(); };
  }
}

class AbortOnError final : public asmjit::ErrorHandler {
  void handleError(asmjit::Error, const char* message, asmjit::BaseEmitter*) override {
    check_failed(message, __FILE__, __LINE__);
  }
};

class FunctionCompiler {
 public:
  FunctionCompiler(asmjit::CodeHolder& holder, FunctionCode& code, const TemplateCode* owner)
      : a_(holder, code, owner),
        owner_(owner),
        code_(code),
        bytecode_(*code.bytecode),
        liveness_(code),
        places_(bytecode_.words.size() + 1),
        leave_(a_.newLabel()),
        continuation_(a_.newLabel()) {}

  void compile() {
    find_targets();
    emit_entry();
    for (Instruction* op = bytecode_.begin(); op != bytecode_.end(); op = op->next()) emit_instruction(*op);
    a_.bind(leave_);
    a_.pop(kFrame);
    a_.ret();
    emit_switch_tables();
    emit_continuation();
    a_.emit_exit_to_interpreter();
  }

  // The code that goes on at the address in its third argument.
  const Label& continuation() const { return continuation_; }
  // Calls `visit(bytecode offset, label)` for each place where a frame may go on, in order.
  template <class Visit>
  void for_each_entrance(Visit visit) const {
    for (const uint32_t offset : entrances_) visit(offset, targets_[places_[offset / 4].target - 1].label);
  }

 private:
  struct Target {
    Label label;
    Label loop_start;  // Past the loads of the tags.
    Knowledge knowledge;
    bool is_reached = false;
    bool is_loop = false;
    bool is_entrance = false;
  };
  // Both are positions in targets_, plus one.
  struct Place {
    uint32_t target = 0;
    uint32_t handler = 0;
  };

  Place& place_of(const Instruction* op) { return places_[bytecode_.offset_of(op) / 4]; }

  Target& target_at(const Instruction* op) {
    uint32_t& position = place_of(op).target;
    if (position == 0) {
      targets_.push_back({.label = a_.newLabel()});
      position = targets_.size();
    }
    return targets_[position - 1];
  }

  void find_targets() {
    for (const Instruction* op = bytecode_.begin(); op != bytecode_.end(); op = op->next()) {
      reads_frame_ |= (op->info().effects & kReadsFrame) != 0;
      if (op->opcode != Opcode::kLoop && op->opcode != Opcode::kSaveFrame) continue;
      Target& target = target_at(op->jump_target());
      target.is_reached = target.is_entrance = true;
      target.is_loop |= op->opcode == Opcode::kLoop;
    }
    for (auto handler = bytecode_.handlers.rbegin(); handler != bytecode_.handlers.rend(); ++handler) {
      target_at(bytecode_.at(handler->target)).is_reached = true;
      for (uint32_t word = handler->begin / 4; word < handler->end / 4; ++word)
        places_[word].handler = places_[handler->target / 4].target;
    }
  }

  // The current knowledge reaches this instruction by a forward jump.
  void flow_to(const Instruction* op) {
    Target& target = target_at(op);
    if (!std::exchange(target.is_reached, true)) target.knowledge = a_.knowledge();
    target.knowledge.intersect(a_.knowledge());
  }

  void begin_block(const Instruction& op) {
    if (falls_through_) flow_to(&op);
    Target& target = target_at(&op);
    if (target.is_entrance) entrances_.push_back(bytecode_.offset_of(&op));
    a_.begin_block(target.knowledge);
    a_.bind(target.label);
    if (!target.is_loop) return;
    a_.pin(kInt32Tag);
    a_.pin(kObjectTag);
    a_.bind(target.loop_start = a_.newLabel());
  }

  void emit_instruction(Instruction& op) {
    const Place place = place_of(&op);
    if (place.target != 0) begin_block(op);
    const OpcodeInfo& info = op.info();
    if (a_.hasLogger()) {
      const std::string line = describe_line(code_, op);
      if (line != std::exchange(last_line_, line)) a_.comment(("; " + line).c_str());
      a_.commentf("; %u %s", bytecode_.offset_of(&op), info.name);
    }
    const Label target = info.jumps ? target_at(op.jump_target()).label : Label();
    a_.begin_instruction(op, target, place.handler != 0 ? targets_[place.handler - 1].label : leave_);
    switch (op.opcode) {
      case Opcode::kLoadConstant:
        a_.set_constant(op.output(), op.payload_as<ConstantPayload>().value(), !is_used_up_at_once(op));
        break;
      case Opcode::kLoop: emit_loop(op); break;
      case Opcode::kSwitch: emit_switch(op); break;
      default: template_for(op.opcode)(a_, op);
    }
    a_.end_instruction();
    if (op.opcode != Opcode::kLoop)
      for_each_target(bytecode_, op, [&](const Instruction* to) { flow_to(to); });
    falls_through_ = !(info.effects & kEndsBlock);
  }

  // Whether the next instruction alone reads this one's output, and not as a part of a range.
  bool is_used_up_at_once(const Instruction& load) {
    const Register slot = load.output();
    const Instruction* user = load.next();
    if (slot >= 0 || user->info().has_range || user->opcode == Opcode::kLoadConstant ||
        user->opcode == Opcode::kSwitch)
      return false;
    const Instruction* op = user;
    for (int i = 0; i < kMaxLookAhead; ++i, op = op->next()) {
      if (place_of(op).target != 0) return op != user && !liveness_.at_block(op).contains(slot);
      bool is_needed = (op->info().effects & kReadsFrame) != 0;
      if (op != user) for_each_input(*op, [&](Register input) { is_needed |= input == slot; });
      const auto check = [&](const Instruction* to) { is_needed |= liveness_.at_block(to).contains(slot); };
      for_each_target(bytecode_, *op, check);
      if (place_of(op).handler != 0) check(bytecode_.handler_for(op));
      if (is_needed) return false;
      if ((op->info().effects & kEndsBlock) || (op->info().outputs > 0 && op->output() == slot)) return true;
      if (op->info().branches) return !liveness_.at_block(op->next()).contains(slot);
    }
    return false;
  }

  void jump_to(Entry entry) {
    a_.load_pointer(rax, reinterpret_cast<const void*>(entry));
    a_.jmp(rax);
  }

  void begin_native_frame() {
    a_.push(kFrame);
    a_.mov(kFrame, kEntryFrame);
    a_.load_pointer(kBytecode, code_.first_instruction);
  }

  void emit_entry() {
    const Label hot = a_.newLabel();
    const Label refuse = a_.newLabel();
    const Label outdated = a_.newLabel();
    a_.cmp(a_.fixed(code_.miss_budget), 0);
    a_.js(outdated);
    a_.sub(a_.fixed(code_.heat_budget), code_.call_weight);
    a_.js(hot);
    if (code_.parameter_count > 0) emit_padding();
    a_.lea(rax, ptr(kEntryFrame, -static_cast<int32_t>(code_.frame_size) * kSlotSize));
    a_.cmp(rax, a_.fixed(runtime().stack_limit));
    a_.jbe(refuse);
    a_.cmp(rsp, a_.fixed(runtime().native_stack_limit));
    a_.jbe(refuse);
    begin_native_frame();
    if (reads_frame_ || liveness_.at_block(bytecode_.begin()).contains(kEnvironmentRegister)) {
      a_.load_payload(eax, kCalleeRegister);
      a_.mov(eax, a_.field(rax, MEMBER(Function, environment)));
      a_.box(rax, kCellTag);
      a_.mov(a_.slot(kEnvironmentRegister), rax);
    }
    const Emitter::OutOfLine cold(a_, hot);
    jump_to(enter_hot);
    a_.bind(refuse);
    jump_to(refuse_entry);
    a_.bind(outdated);
    a_.push(rax);  // Aligns the stack.
    a_.load_pointer(rdi, owner_);
    a_.call_function(reinterpret_cast<const void*>(TemplateCode::renew));
    a_.pop(rcx);
    a_.jmp(rax);
  }

  // What pad_frame does.
  void emit_padding() {
    const Label too_few = a_.newLabel();
    const Label padded = a_.newLabel();
    const Label outermost = a_.newLabel();
    const Label fill = a_.newLabel();
    const Label copy = a_.newLabel();
    const int size = kFirstArgumentRegister + code_.parameter_count;
    a_.cmp(kEntryArgument, code_.parameter_count);
    a_.jb(too_few);
    a_.bind(padded);

    const Emitter::OutOfLine cold(a_, too_few);
    a_.mov(rsi, kEntryFrame);
    a_.sub(kEntryFrame, size * kSlotSize);
    a_.mov(rax, ptr(rsi));
    a_.test(eax, eax);
    a_.short_().jz(outermost);
    a_.add(rax, size);
    a_.bind(outermost);
    a_.mov(ptr(kEntryFrame), rax);
    // rcx counts the slots, from new.target on, that are yet to be written.
    const auto last_unwritten = [](const Gp& frame) {
      return ptr(frame, rcx, 3, (kNewTargetRegister - 1) * kSlotSize, kSlotSize);
    };
    a_.mov(ecx, size - kNewTargetRegister);
    a_.add(kEntryArgument, kFirstArgumentRegister - kNewTargetRegister);
    a_.bind(fill);
    a_.store(last_unwritten(kEntryFrame), Value::undefined());
    a_.dec(ecx);
    a_.cmp(rcx, kEntryArgument);
    a_.ja(fill);
    a_.bind(copy);
    a_.mov(rax, last_unwritten(rsi));
    a_.mov(last_unwritten(kEntryFrame), rax);
    a_.dec(ecx);
    a_.jnz(copy);
    a_.jmp(padded);
  }

  void emit_continuation() {
    a_.bind(continuation_);
    if (entrances_.empty()) return;
    begin_native_frame();
    a_.jmp(kEntryArgument);
  }

  void emit_loop(const Instruction& op) {
    const Label start = target_at(op.jump_target()).loop_start;
    const Label hot = a_.newLabel();
    a_.pin(kInt32Tag);
    a_.pin(kObjectTag);
    a_.sub(a_.fixed(code_.heat_budget), op.payload_as<LoopPayload>().weight);
    a_.js(hot);
    a_.cmp(a_.fixed(code_.miss_budget), 0);
    a_.js(hot);
    a_.cmp(a_.fixed(runtime().stop_request), static_cast<uint8_t>(StopReason::kNone));
    a_.je(start);
    a_.jmp(hot);

    const Emitter::OutOfLine cold(a_, hot);
    a_.mov(rdi, kFrame);
    a_.lea(rsi, a_.data(op));
    a_.load_pointer(rdx, owner_);
    a_.call_function(reinterpret_cast<const void*>(TemplateCode::on_back_edge));
    a_.test(rax, rax);
    a_.jz(start);
    a_.mov(kEntryFrame, kFrame);
    a_.mov(kEntryArgument, rdx);
    a_.pop(kFrame);
    a_.jmp(rax);
  }

  void emit_switch(const Instruction& op) {
    const auto& table = op.payload_as<SwitchPayload>();
    const Register key = op.input(0);
    const Label not_int32 = a_.newLabel();
    const Label is_integer = a_.newLabel();
    switches_.emplace_back(&op, a_.newLabel());
    a_.guard_tag(key, kInt32Tag, not_int32);
    a_.load_payload(eax, key);
    a_.bind(is_integer);
    a_.sub(eax, table.lowest);
    a_.cmp(eax, table.count);
    a_.jae(a_.done());
    a_.lea(rcx, ptr(switches_.back().second));
    a_.movsxd(rax, ptr(rcx, rax, 2, 0, sizeof(int32_t)));
    a_.add(rax, rcx);
    a_.jmp(rax);

    // What is not a number reads as NaN.
    const Emitter::OutOfLine cold(a_, not_int32);
    a_.movsd(xmm0, a_.slot(key));
    a_.cvttsd2si(eax, xmm0);
    a_.cvtsi2sd(xmm1, eax);
    a_.ucomisd(xmm0, xmm1);
    a_.jp(a_.done());
    a_.je(is_integer);
    a_.jmp(a_.done());
  }

  void emit_switch_tables() {
    for (const auto& table : switches_) {
      a_.align(asmjit::AlignMode::kData, sizeof(int32_t));
      a_.bind(table.second);
      for_each_target(bytecode_, *table.first, [&](const Instruction* to) {
        a_.embedLabelDelta(target_at(to).label, table.second, sizeof(int32_t));
      });
    }
  }

  Emitter a_;
  const TemplateCode* owner_;
  FunctionCode& code_;
  const Bytecode& bytecode_;
  const Liveness liveness_;
  std::vector<Place> places_;  // One for each word of the bytecode.
  std::vector<Target> targets_;
  std::vector<uint32_t> entrances_;
  std::vector<std::pair<const Instruction*, Label>> switches_;
  Label leave_;  // Returns the exception sentinel, which is in rax.
  Label continuation_;
  std::string last_line_;  // For the listing.
  bool reads_frame_ = false;
  bool falls_through_ = true;
};

}  // namespace

Version compile_version(FunctionCode& code, const TemplateCode* owner) {
  if (asmjit::Environment::host().arch() != asmjit::Arch::kX64) return {};
  AbortOnError on_error;
  asmjit::StringLogger listing;
  asmjit::CodeHolder holder;
  holder.init(asmjit::Environment::host());
  holder.setErrorHandler(&on_error);
  const bool is_dumped = wants_dump(code, kDumpAsm);
  if (is_dumped) holder.setLogger(&listing);

  FunctionCompiler compiler(holder, code, owner);
  compiler.compile();
  holder.flatten();
  holder.resolveUnresolvedLinks();
  TERCEL_CHECK(!holder.hasUnresolvedLinks() && !holder.hasRelocEntries());

  Version version{.memory = CodeMemory::allocate(holder.codeSize())};
  if (!version.memory) return {};
  holder.copyFlattenedData(version.memory.writable(), version.memory.size());
  version.continuation_offset = holder.labelOffset(compiler.continuation());
  compiler.for_each_entrance([&](uint32_t offset, const Label& label) {
    version.entrances.emplace_back(code.bytecode->at(offset), holder.labelOffset(label));
  });
  if (is_dumped) runtime().host->on_dump("template code of " + describe_code(code) + "\n" + listing.data());
  return version;
}

}  // namespace tercel::templates
