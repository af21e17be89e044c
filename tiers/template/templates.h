#pragma once

// The templates, by family. Each emits one instruction; see emitter.h for the rules.

#include <absl/functional/function_ref.h>

#include "engine/object/elements.h"
#include "tiers/template/emitter.h"

namespace tercel::templates {

// arithmetic.cpp
void emit_arithmetic(Emitter& a, Instruction& op);  // Add, Subtract and Multiply.
void emit_divide(Emitter& a, Instruction& op);
void emit_remainder(Emitter& a, Instruction& op);
void emit_bitwise(Emitter& a, Instruction& op);
void emit_step(Emitter& a, Instruction& op);
void emit_negate(Emitter& a, Instruction& op);
void emit_conversion(Emitter& a, Instruction& op);
// Guards that all inputs are int32s, by a guess if they always were.
void guess_int32s(Emitter& a, const Instruction& op);
// ToInt32 of an int32, or of a double if `with_doubles`.
void load_truncated(Emitter& a, Reg to, Register from, bool with_doubles);
// Makes a number of kResult32, which is unsigned. Without `may_be_double`, one that is no int32 goes to
// slow().
void box_uint32(Emitter& a, bool may_be_double);
// Makes an int32 of the double that is in both kResult and kLeftDouble, if that is exact.
void narrow_to_int32(Emitter& a, Label otherwise);

// branch.cpp
void emit_truthiness(Emitter& a, Instruction& op);
void emit_value_test(Emitter& a, Instruction& op);
void emit_type_test(Emitter& a, Instruction& op);
void emit_comparison(Emitter& a, Instruction& op);
void emit_equality(Emitter& a, Instruction& op);

// variable.cpp
void emit_load_captured(Emitter& a, Instruction& op);
void emit_store_captured(Emitter& a, Instruction& op);
void emit_load_global(Emitter& a, Instruction& op);
void emit_store_global(Emitter& a, Instruction& op);
void emit_check_initialized(Emitter& a, Instruction& op);
void emit_coerce_this(Emitter& a, Instruction& op);

// property.cpp. These also serve keyed instructions whose key is a name.
void emit_read(Emitter& a, Instruction& op);
void emit_write(Emitter& a, Instruction& op);
void emit_get_prototype(Emitter& a, Instruction& op);
void emit_instance_of(Emitter& a, Instruction& op);
// Loads the bits that a field of this storage holds for a value, or goes to slow() if it does not fit.
// Returns the register in the field's width.
Reg load_for_storage(Emitter& a, Reg to, Register from, Storage storage);

// element.cpp
void emit_get_element(Emitter& a, Instruction& op);
void emit_set_element(Emitter& a, Instruction& op);
// These take an object's index in kCell32, and an element's in kIndex32.
// Emits a case for some of `modes`, which has a bit for each; other objects go to slow().
void for_each_mode(Emitter& a, uint32_t modes, absl::FunctionRef<void(ElementMode)> emit_case);
// Goes to slow() unless Array::if_plain would accept the object, its mode apart.
void guard_plain_array(Emitter& a);
// Leaves the address of the Elements in kData.
void load_dense_element(Emitter& a, ElementMode mode, Label past_end);
// Adds the first unused element of a plain array.
void append_element(Emitter& a, Register value, void (*load_result)(Emitter&));
// With a string's index in kCell32 and a position in kIndex32, these load a code unit, or a string of one.
void load_code_unit(Emitter& a);
void load_character(Emitter& a);

// iteration.cpp
void emit_iterator_open(Emitter& a, Instruction& op);
void emit_iterator_cursor(Emitter& a, Instruction& op);
void emit_iterator_step(Emitter& a, Instruction& op);
void emit_iterator_advance(Emitter& a, Instruction& op);
void emit_iterator_close(Emitter& a, Instruction& op);
void emit_scripted_test(Emitter& a, Instruction& op);
void emit_still_there_test(Emitter& a, Instruction& op);
void emit_for_in_key(Emitter& a, Instruction& op);

// allocation.cpp
void emit_new_object(Emitter& a, Instruction& op);
void emit_new_array(Emitter& a, Instruction& op);
void emit_new_closure(Emitter& a, Instruction& op);
void emit_new_environment(Emitter& a, Instruction& op);
// Makes the object that a base constructor gets for this `new.target`, if its layout has settled.
void allocate_receiver(Emitter& a, Register new_target, Label otherwise);

// call.cpp
void emit_call(Emitter& a, Instruction& op);
void emit_construct(Emitter& a, Instruction& op);
void emit_argument_count(Emitter& a, Instruction& op);
void emit_load_argument(Emitter& a, Instruction& op);
// Calls the function whose index is in kCell32.
void call_getter(Emitter& a, const Instruction& op, Register receiver);

// builtin_call.cpp
// Goes to slow() unless the object whose index is in `callee` is this builtin.
void guard_builtin(Emitter& a, Reg callee, KnownBuiltin builtin);
// The template of a call whose callee has been checked to be this builtin, or null if there is none.
using BuiltinTemplate = void (*)(Emitter& a, const CallPayload& call);
BuiltinTemplate template_for(KnownBuiltin builtin, const CallPayload& call);

constexpr uint64_t kSignBit = uint64_t{1} << 63;

// How dense elements of this mode hold a value.
constexpr Storage storage_for(ElementMode mode) {
  if (mode == ElementMode::kInt32) return Storage::kInt32;
  return mode == ElementMode::kDouble ? Storage::kDouble : Storage::kInline;
}

inline int argument_count(const CallPayload& call) {
  return call.count - (kFirstArgumentRegister - kCalleeRegister);
}

}  // namespace tercel::templates
