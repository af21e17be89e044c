#include "tiers/template/emitter.h"

#include <utility>

#include "tiers/interpreter/interpreter.h"
#include "tiers/template/handlers.h"

namespace tercel::templates {

namespace {

constexpr uint64_t tag_bits(uint32_t tag) { return uint64_t{tag} << 32; }
constexpr int32_t byte_offset(Register slot) { return slot * static_cast<int32_t>(sizeof(Value)); }
constexpr bool fits_int32(int64_t number) { return number == static_cast<int32_t>(number); }

}  // namespace

Emitter::Emitter(asmjit::CodeHolder& holder, FunctionCode& function, const TemplateCode* owner)
    : Assembler(&holder), function_(function), owner_(owner), hot_(holder.textSection()), current_(hot_) {
  holder.newSection(&cold_, ".cold", SIZE_MAX, asmjit::SectionFlags::kExecutable, 1, 1);
  holder.newSection(&colder_, ".colder", SIZE_MAX, asmjit::SectionFlags::kExecutable, 1, 2);
}

Emitter::OutOfLine::OutOfLine(Emitter& emitter, const Label& entry)
    : emitter_(emitter), outer_(emitter.current_), in_rax_(emitter.in_rax_) {
  TERCEL_CHECK(outer_ != emitter.colder_);
  emitter.section(emitter.current_ = outer_ == emitter.hot_ ? emitter.cold_ : emitter.colder_);
  emitter.bind(entry);
  emitter.forget_rax();
}

Emitter::OutOfLine::~OutOfLine() {
  emitter_.section(emitter_.current_ = outer_);
  emitter_.in_rax_ = in_rax_;
}

void Emitter::begin_block(const Knowledge& knowledge) {
  knowledge_ = knowledge;
  is_unreached_ = false;
  in_rax_ = constant_slot_ = kNoRegister;
}

void Emitter::begin_instruction(Instruction& instruction, const Label& target, const Label& on_throw) {
  instruction_ = &instruction;
  target_ = target;
  on_throw_ = on_throw;
  slow_.reset();
  done_.reset();
  wrong_guess_.reset();
  result_is_guessed_ = false;
  may_guess_ = !is_unreached_;
  result_tag_ = 0;
  has_result_ = instruction.info().outputs > 0;
}

void Emitter::emit_slow_path() {
  const OutOfLine cold(*this, slow_);
  miss();
  if (!result_is_guessed_) return static_cast<void>(jmp(done()));
  const Register output = instruction_->output();
  mov(ptr(kFrame, byte_offset(output)), rax);
  cmp(ptr(kFrame, byte_offset(output) + 4, sizeof(uint32_t)), static_cast<int32_t>(result_tag_));
  je(done());
  lea(rsi, data(*instruction_));
  lea(kEntryArgument, ptr(rsi, instruction_->info().size));
  jmp(on_demand(exit_after_));
}

bool Emitter::guesses() const { return may_guess_ && owner_->may_guess(instruction_); }

void Emitter::guess_tag(Register index, uint32_t tag) {
  if (known_tag(index) == tag) return;
  // A constant of another type has shown the guess to be wrong already.
  if (index == constant_slot_ || !guesses()) return guard_tag(index, tag);
  guard_tag(index, tag, wrong_guess());
  learn(index, tag);
}

void Emitter::guess_result_tag(uint32_t tag) {
  if (!guesses()) return;
  result_tag_ = tag;
  result_is_guessed_ = true;
}

void Emitter::emit_exit_to_interpreter() {
  if (!exit_before_.isValid() && !exit_after_.isValid()) return;
  const OutOfLine cold(*this, on_demand(exit_before_));
  mov(kEntryArgument, rsi);
  bind(on_demand(exit_after_));
  load_pointer(rdi, owner_);
  call_function(reinterpret_cast<const void*>(TemplateCode::on_wrong_guess));
  mov(kEntryFrame, kFrame);
  pop(kFrame);
  load_pointer(rax, reinterpret_cast<const void*>(interpret_at));
  jmp(rax);
}

void Emitter::end_instruction() {
  if (slow_.isValid()) emit_slow_path();
  if (wrong_guess_.isValid()) {
    const OutOfLine cold(*this, wrong_guess_);
    if (constant_slot_ != kNoRegister && !constant_is_stored_)
      store(ptr(kFrame, byte_offset(constant_slot_), sizeof(Value)), constant_);
    lea(rsi, data(*instruction_));
    jmp(on_demand(exit_before_));
  }
  if (done_.isValid()) bind(done_);
  if (instruction_->opcode == Opcode::kLoadConstant) return;
  if (!constant_is_stored_) constant_slot_ = kNoRegister;
  in_rax_ = kNoRegister;
  if (!has_result_) return;
  in_rax_ = instruction_->output();
  overwrite(in_rax_, result_tag_);
  mov(slot(in_rax_), rax);
}

void Emitter::learn(Register index, uint32_t tag) {
  const uint64_t bit = Knowledge::bit(index);
  knowledge_.int32s = (knowledge_.int32s & ~bit) | (tag == kInt32Tag ? bit : 0);
  knowledge_.objects = (knowledge_.objects & ~bit) | (tag == kObjectTag ? bit : 0);
}

void Emitter::overwrite(Register index, uint32_t tag) {
  learn(index, tag);
  if (constant_slot_ == index) constant_slot_ = kNoRegister;
}

void Emitter::set_constant(Register index, Value value, bool is_stored) {
  overwrite(index, value.tag());
  if (in_rax_ == index) forget_rax();
  if (is_stored) store(slot(index), value);
  constant_slot_ = index;
  constant_ = value;
  constant_is_stored_ = is_stored;
}

const Label& Emitter::on_demand(Label& label) {
  if (!label.isValid()) label = newLabel();
  return label;
}

void Emitter::branch_always(bool test) {
  if (test == sense()) jmp(target_);
}

void Emitter::run_handler() {
  call_handler(handler_for(instruction_->opcode));
  if (!instruction_->info().branches) return;
  cmp(eax, Value::kTrue);
  branch(CondCode::kEqual);
}

void Emitter::miss() {
  count_miss();
  run_handler();
}

void Emitter::call_handler(const void* handler) {
  constexpr asmjit::x86::Gpq kInputs[kMaxInputs] = {rdx, rcx, r8, r9};
  const OpcodeInfo& info = instruction_->info();
  for (int i = 0; i < info.inputs; ++i) load(kInputs[i], instruction_->input(i));
  mov(rdi, kFrame);
  lea(rsi, data(*instruction_));
  call_function(handler);
  if (info.effects != kPure) leave_if_thrown();
}

void Emitter::call_function(const void* address) {
  load_pointer(rax, address);
  call(rax);
  forget_rax();
}

void Emitter::call_hook_if(const Mem& flag, void (*hook)(Frame*, const Instruction*)) {
  const Label wanted = newLabel();
  const Label done = newLabel();
  cmp(flag, 0);
  jne(wanted);
  bind(done);
  const OutOfLine cold(*this, wanted);
  push(rax);
  push(rcx);
  mov(rdi, kFrame);
  lea(rsi, data(*instruction_));
  load_pointer(rax, reinterpret_cast<const void*>(hook));
  call(rax);
  pop(rcx);
  pop(rax);
  jmp(done);
}

void Emitter::guard_memo(void (*hook)(Frame*, const Instruction*)) {
  if (function_.purity == Purity::kPure) call_hook_if(fixed(runtime().memo_low), hook);
}

void Emitter::offer_sample() {
  if (runtime().options.is_sampled) call_hook_if(fixed(runtime().wants_sample), take_sample);
}

void Emitter::leave_if_thrown() {
  cmp(rax, Value::kException);
  je(on_throw_);
}

void Emitter::restore_registers() {
  load_pointer(kBase, heap_base);
  load_pointer(kBytecode, function_.first_instruction);
  knowledge_.has_int32_bits = knowledge_.has_object_bits = false;
  forget_rax();
}

Mem Emitter::slot(Register index) const {
  TERCEL_CHECK(index == kNoRegister || index != constant_slot_ || constant_is_stored_);
  return ptr(kFrame, byte_offset(index), sizeof(Value));
}

Mem Emitter::payload_of(Register index) const {
  Mem half = slot(index);
  half.setSize(sizeof(uint32_t));
  return half;
}

Mem Emitter::tag_of(Register index) const { return payload_of(index).cloneAdjusted(sizeof(uint32_t)); }

Mem Emitter::in_bytecode(const void* address, uint32_t size) const {
  const uint32_t offset = function_.bytecode->offset_of(static_cast<const Instruction*>(address));
  return ptr(kBytecode, static_cast<int32_t>(offset), size);
}

Mem Emitter::in_region(const void* address, uint32_t size) {
  const ptrdiff_t offset = static_cast<const char*>(address) - heap_base;
  if (fits_int32(offset)) return ptr(kBase, static_cast<int32_t>(offset), size);
  load_pointer(r11, address);
  return ptr(r11, 0, size);
}

Mem Emitter::field(const Gp& base, const Gp& cell, Member member) {
  // An addressing mode scales by at most 8.
  if constexpr (kCellShift == 3) return ptr(base, cell.r64(), 3, member.offset, member.size);
  lea(r11, ptr(base, cell.r64(), 3));
  return ptr(r11, cell.r64(), 3, member.offset, member.size);
}

std::optional<Value> Emitter::constant(Register index) const {
  return index == constant_slot_ ? std::optional(constant_) : std::nullopt;
}

uint32_t Emitter::known_tag(Register index) const {
  if (index == constant_slot_) return constant_.is_double() ? 0 : constant_.tag();
  if (knowledge_.int32s & Knowledge::bit(index)) return kInt32Tag;
  return knowledge_.objects & Knowledge::bit(index) ? kObjectTag : 0;
}

void Emitter::load(const Gp& to, Value value) {
  if (to.id() == rax.id()) forget_rax();
  if (value.bits() <= UINT32_MAX) {
    mov(to.r32(), value.payload());
  } else {
    mov(to, value.bits());
  }
}

void Emitter::load(const Gp& to, Register from) {
  if (from == constant_slot_) return load(to, constant_);
  if (from != in_rax_) {
    mov(to, slot(from));
    if (to.id() == rax.id()) forget_rax();
  } else if (to.id() != rax.id()) {
    mov(to, rax);
  }
}

void Emitter::load_payload(const Gp& to, Register from) {
  if (from == constant_slot_) {
    mov(to.r32(), constant_.payload());
  } else if (from == in_rax_) {
    mov(to.r32(), eax);
  } else {
    mov(to.r32(), payload_of(from));
  }
  if (to.id() == rax.id()) forget_rax();
}

void Emitter::load_pointer(const Gp& to, const void* address) {
  load(to, Value::from_bits(reinterpret_cast<uintptr_t>(address)));
}

void Emitter::store(const Mem& to, Value value) {
  if (fits_int32(static_cast<int64_t>(value.bits()))) {
    mov(to, value.as_int32());
  } else {
    load(rdx, value);
    mov(to, rdx);
  }
}

void Emitter::compare_tag(Register index, uint32_t tag) {
  if (index == constant_slot_) {
    mov(r11d, constant_.tag());
    cmp(r11d, static_cast<int32_t>(tag));
  } else {
    cmp(tag_of(index), static_cast<int32_t>(tag));
  }
}

void Emitter::compare(Register index, Value special) {
  if (index == constant_slot_) {
    load(r11, constant_);
    cmp(r11, special.as_int32());
  } else if (index == in_rax_) {
    cmp(rax, special.as_int32());
  } else {
    cmp(slot(index), special.as_int32());
  }
}

void Emitter::guard_tag(Register index, uint32_t tag, const Label& otherwise) {
  if (known_tag(index) == tag) return;
  compare_tag(index, tag);
  jne(otherwise);
}

void Emitter::guard_tag(Register index, uint32_t tag) {
  if (known_tag(index) != tag) guard_tag(index, tag, slow());
}

void Emitter::convert_int32(const Xmm& to, Register from) {
  // Clearing the register first ends the conversion's dependence on its old value.
  xorps(to, to);
  cvtsi2sd(to, payload_of(from));
}

void Emitter::load_number(const Xmm& to, Register from) {
  if (from == constant_slot_) {
    if (!constant_.is_number()) return static_cast<void>(jmp(slow()));
    load(r11, Value::raw_double(constant_.as_number()));
    movq(to, r11);
    return;
  }
  if (known_tag(from) == kInt32Tag) return convert_int32(to, from);
  const Label not_double = newLabel();
  const Label loaded = newLabel();
  compare_tag(from, kInt32Tag);
  jae(not_double);
  if (from == in_rax_) {
    movq(to, rax);
  } else {
    movsd(to, slot(from));
  }
  bind(loaded);
  const OutOfLine cold(*this, not_double);
  ja(slow());
  convert_int32(to, from);
  jmp(loaded);
}

void Emitter::pin(uint32_t tag) {
  if (tag != kInt32Tag && tag != kObjectTag) return;
  bool& is_pinned = tag == kInt32Tag ? knowledge_.has_int32_bits : knowledge_.has_object_bits;
  if (!std::exchange(is_pinned, true)) mov(tag == kInt32Tag ? kInt32Bits : kObjectBits, tag_bits(tag));
}

void Emitter::box(const Gp& value, uint32_t tag) {
  if (tag == kInt32Tag && knowledge_.has_int32_bits) {
    or_(value, kInt32Bits);
  } else if (tag == kObjectTag && knowledge_.has_object_bits) {
    or_(value, kObjectBits);
  } else {
    mov(r11, tag_bits(tag));
    or_(value, r11);
  }
}

void Emitter::record(uint8_t bits) {
  if (bits & ~instruction_->seen) or_(data(instruction_->seen), static_cast<int8_t>(bits));
}

void Emitter::guard_invariant(Invariant invariant, const Label& otherwise) {
  cmp(fixed(runtime().broken_invariants[static_cast<size_t>(invariant)]), 0);
  jne(otherwise);
}

void Emitter::write_barrier(const Gp& cell, const Mem& address, Register from) {
  if (known_tag(from) == kInt32Tag || (from == constant_slot_ && !constant_.is_cell())) return;
  const Label is_old = newLabel();
  cmp(field(cell, MEMBER(Cell, barrier_state)), static_cast<uint8_t>(BarrierState::kNone));
  jne(is_old);
  const OutOfLine cold(*this, is_old);
  constexpr int kCellBitsShift = 49;
  load(r8, from);
  shr(r8, kCellBitsShift);
  cmp(r8d, tag_bits(kObjectTag) >> kCellBitsShift);
  jne(done());
  lea(r8, address);
  load_address(rdi, cell);
  mov(rsi, r8);
  if (has_result_) mov(r14, rax);
  call_function(reinterpret_cast<const void*>(remember_write));
  if (has_result_) mov(rax, r14);
  jmp(done());
}

}  // namespace tercel::templates
