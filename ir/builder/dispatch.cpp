// One case for each opcode that has a lowering. Any other calls its op_ function.

#include "ir/builder/dispatch.h"

#include "ir/builder/appending.h"
#include "ir/builder/arguments.h"
#include "ir/builder/arithmetic.h"
#include "ir/builder/bigints.h"
#include "ir/builder/branches.h"
#include "ir/builder/calls.h"
#include "ir/builder/comparisons.h"
#include "ir/builder/coroutines.h"
#include "ir/builder/creation.h"
#include "ir/builder/elements.h"
#include "ir/builder/intrinsics.h"
#include "ir/builder/iteration.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/properties.h"
#include "ir/builder/runtime_calls.h"
#include "ir/builder/variables.h"
#include "ir/builder/walk.h"

namespace tercel::ir {

void visit(Builder& b, Instruction& op) {
  if ((op.types_seen & kSawBigInt) && visit_on_bigints(b, op)) return;
  switch (op.opcode) {
    case Opcode::kKeepArraySite:
    case Opcode::kNop: return;
    case Opcode::kMove: return b.registers.set_output(b.registers.input(0));
    case Opcode::kLoadConstant:
      return b.registers.set_output(constant(b, op.payload_as<ConstantPayload>().value()));

    case Opcode::kAdd: return b.registers.set_output(visit_add(b));
    case Opcode::kSubtract:
      return b.registers.set_output(arithmetic(b, Op::kSubtract, b.registers.input(0), b.registers.input(1)));
    case Opcode::kMultiply:
      return b.registers.set_output(arithmetic(b, Op::kMultiply, b.registers.input(0), b.registers.input(1)));
    case Opcode::kIncrement:
      return b.registers.set_output(arithmetic(b, Op::kAdd, b.registers.input(0), b.graph.int32(1)));
    case Opcode::kDecrement:
      return b.registers.set_output(arithmetic(b, Op::kSubtract, b.registers.input(0), b.graph.int32(1)));
    case Opcode::kDivide: return b.registers.set_output(visit_divide(b));
    case Opcode::kRemainder: return b.registers.set_output(visit_remainder(b));
    case Opcode::kPower:
      return b.registers.set_output(is_numeric(b, op.types_seen)
                                        ? math_intrinsic(b, KnownBuiltin::kMathPow,
                                                         {to_double(b, b.registers.input(0), op.types_seen),
                                                          to_double(b, b.registers.input(1), op.types_seen)})
                                        : generic_on_primitives(b));
    case Opcode::kBitAnd:
      return b.registers.set_output(visit_bitwise(b, Op::kAnd, b.registers.input(0), b.registers.input(1)));
    case Opcode::kBitOr:
      return b.registers.set_output(visit_bitwise(b, Op::kOr, b.registers.input(0), b.registers.input(1)));
    case Opcode::kBitXor:
      return b.registers.set_output(visit_bitwise(b, Op::kXor, b.registers.input(0), b.registers.input(1)));
    case Opcode::kBitNot:
      return b.registers.set_output(visit_bitwise(b, Op::kXor, b.registers.input(0), b.graph.int32(-1)));
    case Opcode::kShiftLeft:
      return b.registers.set_output(
          visit_bitwise(b, Op::kShiftLeft, b.registers.input(0), b.registers.input(1)));
    case Opcode::kShiftRight:
      return b.registers.set_output(
          visit_bitwise(b, Op::kShiftRight, b.registers.input(0), b.registers.input(1)));
    case Opcode::kShiftRightUnsigned:
      return b.registers.set_output(
          visit_bitwise(b, Op::kShiftRightUnsigned, b.registers.input(0), b.registers.input(1)));
    case Opcode::kNegate: return b.registers.set_output(visit_negate(b));
    case Opcode::kToNumber:
    case Opcode::kToNumeric:
    case Opcode::kToString:
    case Opcode::kToPropertyKey: return b.registers.set_output(visit_conversion(b, op));
    case Opcode::kTypeOf: return b.registers.set_output(visit_type_of(b, b.registers.input(0)));

    case Opcode::kJump: return jump_to(b, op.jump_target(), b.flow.leave());
    case Opcode::kJumpIfTruthy: return visit_truthiness(b, b.registers.input(0));
    case Opcode::kJumpIfUndefined: return branch(b, has_type(b, b.registers.input(0), kUndefinedType));
    case Opcode::kJumpIfNullish: return branch(b, has_type(b, b.registers.input(0), kNullishType));
    case Opcode::kJumpIfLooselyNull:
      return branch(b, b.assume(Invariant::kNoUndetectableObjects)
                           ? has_type(b, b.registers.input(0), kNullishType)
                           : generic(b));
    case Opcode::kJumpIfHole: return branch(b, has_type(b, b.registers.input(0), kHoleType));
    case Opcode::kJumpIfObject: return branch(b, has_type(b, b.registers.input(0), kObjectType));
    case Opcode::kJumpIfTypeOf:
      return branch(b, type_test(b, b.registers.input(0), op.payload_as<TypeTestPayload>().type));
    case Opcode::kJumpIfStrictEqual: return branch(b, visit_equality(b, true));
    case Opcode::kJumpIfEqual: return branch(b, visit_equality(b, false));
    case Opcode::kJumpIfLess:
      return branch(b, visit_relation(b, Condition::kLess, b.registers.input(0), b.registers.input(1)));
    case Opcode::kJumpIfLessEqual:
      return branch(b, visit_relation(b, Condition::kLessEqual, b.registers.input(0), b.registers.input(1)));
    case Opcode::kJumpIfGreater:
      return branch(b, visit_relation(b, Condition::kLess, b.registers.input(1), b.registers.input(0)));
    case Opcode::kJumpIfGreaterEqual:
      return branch(b, visit_relation(b, Condition::kLessEqual, b.registers.input(1), b.registers.input(0)));
    case Opcode::kSwitch: return visit_switch(b, op);
    case Opcode::kLoop: return visit_loop(b, op);
    case Opcode::kReturn: return visit_return(b, b.registers.input(0));
    case Opcode::kThrow: return visit_throw(b);

    case Opcode::kNewEnvironment:
      return b.registers.set_output(visit_new_environment(b, op.payload_as<EnvironmentPayload>()));
    case Opcode::kCloneEnvironment:
      return b.registers.set_output(visit_clone_environment(b, op.payload_as<CountPayload>().count));
    case Opcode::kLoadCaptured:
      return b.registers.set_output(visit_load_captured(b, op.payload_as<CapturedPayload>()));
    case Opcode::kStoreCaptured: {
      const auto& payload = op.payload_as<CapturedPayload>();
      return store(b, environment(b, b.registers.input(0), payload.depth), field::captured(payload.slot),
                   b.registers.input(1));
    }
    case Opcode::kCheckInitialized: return visit_check_initialized(b);
    case Opcode::kLoadGlobal:
      return b.registers.set_output(visit_load_global(b, op.payload_as<GlobalPayload>()));
    case Opcode::kStoreGlobal: return visit_store_global(b, op.payload_as<GlobalPayload>());
    case Opcode::kCoerceThis: return b.registers.set_output(visit_coerce_this(b));

    case Opcode::kGetProperty:
      return b.registers.set_output(
          read_property(b, op.payload_as<PropertyCache>(), b.registers.input(0), nullptr));
    case Opcode::kGetSuperProperty:
      return b.registers.set_output(
          read_property(b, op.payload_as<PropertyCache>(), b.registers.input(0), b.registers.input(1)));
    case Opcode::kSetProperty:
    case Opcode::kDefineProperty:
      return write_property(b, op.payload_as<PropertyCache>(), b.registers.input(0), b.registers.input(1));
    case Opcode::kGetElement:
      return b.registers.set_output(visit_get_element(b, op.payload_as<KeyedCache>()));
    case Opcode::kSetElement: return visit_set_element(b, op.payload_as<KeyedCache>(), false);
    case Opcode::kDefineElement: return visit_set_element(b, op.payload_as<KeyedCache>(), true);
    case Opcode::kHasElement:
      return b.registers.set_output(visit_has_element(b, op.payload_as<KeyedCache>()));
    case Opcode::kInstanceOf:
      return b.registers.set_output(visit_instance_of(b, op.payload_as<InstanceOfCache>()));
    case Opcode::kGetPrototype: return b.registers.set_output(visit_get_prototype(b));

    case Opcode::kNewObject:
      return b.registers.set_output(visit_new_object(b, op.payload_as<ObjectLiteralPayload>()));
    case Opcode::kNewArray:
      return b.registers.set_output(visit_new_array(b, op.payload_as<ArrayLiteralPayload>()));
    case Opcode::kNewConstantArray:
      return b.registers.set_output(
          visit_new_constant_array(b, op.payload_as<ValuesPayload>().values->values()));
    case Opcode::kAppendElements: return visit_append_elements(b);
    case Opcode::kNewClosure:
      return b.registers.set_output(visit_new_closure(b, *op.payload_as<ClosurePayload>().code));
    case Opcode::kNewArguments:
    case Opcode::kNewRest: return b.registers.set_output(visit_new_arguments(b, op));
    case Opcode::kArgumentCount: return b.registers.set_output(visit_argument_count(b));
    case Opcode::kLoadArgument: return b.registers.set_output(visit_load_argument(b));
    case Opcode::kJumpIfApply: return branch(b, visit_apply_test(b));
    case Opcode::kForwardArguments: return b.registers.set_output(visit_forward_arguments(b));
    case Opcode::kCallSpread:
      return b.registers.set_output(visit_call_spread(b, op.payload_as<CountPayload>().count == 1));
    case Opcode::kCallSpreadLast: return b.registers.set_output(visit_call_spread(b, true, range_values(b)));
    case Opcode::kConstructSpread:
      return b.registers.set_output(visit_construct_spread(b, op.payload_as<CountPayload>().count == 1));
    case Opcode::kCall: return b.registers.set_output(visit_call(b, op.payload_as<CallPayload>()));
    case Opcode::kConstruct: return b.registers.set_output(visit_construct(b, op.payload_as<CallPayload>()));

    case Opcode::kIteratorOpen: return b.registers.set_output(visit_iterator_open(b));
    case Opcode::kIteratorCursor: return b.registers.set_output(visit_iterator_cursor(b));
    case Opcode::kIteratorStep:
      return b.registers.set_output(visit_iterator_step(b, op.payload_as<StepFeedback>()));
    case Opcode::kIteratorAdvance: return b.registers.set_output(visit_iterator_advance(b));
    case Opcode::kJumpIfScripted: return branch(b, visit_scripted_test(b));
    case Opcode::kCheckIteratorResult: return visit_check_iterator_result(b);
    case Opcode::kForInKey: return b.registers.set_output(visit_for_in_key(b));
    case Opcode::kJumpIfStillThere: return branch(b, visit_still_there_test(b));
    case Opcode::kCloneObject: {
      Node* clone = generic(b);
      return b.registers.set_output(unbox(b, clone, kObjectType, anchor(b)));
    }
    case Opcode::kIteratorClose: return visit_iterator_close(b);

    case Opcode::kSaveFrame: return visit_save_frame(b, op);
    case Opcode::kResumedMode: return b.registers.set_output(visit_resumed_mode(b));
    case Opcode::kResumedValue: return b.registers.set_output(visit_resumed_value(b));
    case Opcode::kResumedValueOrThrow: return b.registers.set_output(visit_resumed_value_or_throw(b));
    default: return visit_generically(b, op);
  }
}

void visit_generically(Builder& b, Instruction& op) {
  Node* result = generic(b);
  if (op.info().branches) return branch(b, result);
  if (op.info().outputs > 0) b.registers.set_output(result);
  if (op.info().effects & kEndsBlock) exit_for(b, Reason::kAfterCall);
}

}  // namespace tercel::ir
