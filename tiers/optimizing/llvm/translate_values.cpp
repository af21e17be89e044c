// Arithmetic, comparisons and conversions, in LLVM IR.

#include "ir/type_tests.h"
#include "tiers/optimizing/llvm/translator.h"

namespace tercel {

using ir::Op;
using ir::Rep;

namespace {

llvm::CmpInst::Predicate predicate_of(ir::Condition condition, bool is_on_doubles) {
  using Compare = llvm::CmpInst;
  switch (condition) {
    case ir::Condition::kEqual: return is_on_doubles ? Compare::FCMP_OEQ : Compare::ICMP_EQ;
    case ir::Condition::kNotEqual: return is_on_doubles ? Compare::FCMP_UNE : Compare::ICMP_NE;
    case ir::Condition::kLess: return is_on_doubles ? Compare::FCMP_OLT : Compare::ICMP_SLT;
    case ir::Condition::kLessEqual: return is_on_doubles ? Compare::FCMP_OLE : Compare::ICMP_SLE;
    case ir::Condition::kBelow: return Compare::ICMP_ULT;
    case ir::Condition::kBelowEqual: return Compare::ICMP_ULE;
  }
  TERCEL_UNREACHABLE();
}

}  // namespace

llvm::Type* Translator::type_of(Rep rep) {
  switch (rep) {
    case Rep::kInt32:
    case Rep::kRef: return out_.getInt32Ty();
    case Rep::kDouble: return out_.getDoubleTy();
    case Rep::kBool: return out_.getInt1Ty();
    default: return out_.getInt64Ty();
  }
}

llvm::Value* Translator::value(const Node* node) {
  if (node->is(Op::kFramePointer)) return out_.CreatePtrToInt(frame_, out_.getInt64Ty());
  if (node->is(Op::kHeapBase)) return out_.CreatePtrToInt(base_, out_.getInt64Ty());
  if (!node->is_constant()) return values_[node->id];
  if (node->rep == Rep::kDouble) return llvm::ConstantFP::get(out_.getDoubleTy(), node->number());
  return llvm::ConstantInt::get(type_of(node->rep), node->constant_bits());
}

llvm::Value* Translator::translate_arithmetic(const Node& node) {
  llvm::Value* left = input(node, 0);
  llvm::Value* right = node.inputs.size() > 1 ? input(node, 1) : nullptr;
  const bool is_double = node.rep == Rep::kDouble;
  switch (node.op) {
    case Op::kAdd:
      return is_double ? out_.CreateFAdd(left, right)
                       : out_.CreateAdd(left, right, "", false, node.never_wraps);
    case Op::kSubtract:
      return is_double ? out_.CreateFSub(left, right)
                       : out_.CreateSub(left, right, "", false, node.never_wraps);
    case Op::kMultiply:
      return is_double ? out_.CreateFMul(left, right)
                       : out_.CreateMul(left, right, "", false, node.never_wraps);
    case Op::kDivide: return out_.CreateFDiv(left, right);
    case Op::kRemainder:
      return node.is_unsigned() ? out_.CreateURem(left, right) : out_.CreateSRem(left, right);
    case Op::kAnd: return out_.CreateAnd(left, right);
    case Op::kOr: return out_.CreateOr(left, right);
    case Op::kXor: return out_.CreateXor(left, right);
    case Op::kShiftLeft: return out_.CreateShl(left, right);
    case Op::kShiftRight: return out_.CreateAShr(left, right);
    case Op::kShiftRightUnsigned: return out_.CreateLShr(left, right);
    case Op::kRotateRight:
      return out_.CreateIntrinsic(llvm::Intrinsic::fshr, {left->getType()}, {left, left, right});
    case Op::kLeadingZeros: return out_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, left, out_.getFalse());
    case Op::kSwapBytes: return out_.CreateUnaryIntrinsic(llvm::Intrinsic::bswap, left);
    case Op::kNegate: return out_.CreateFNeg(left);
    case Op::kAbs: return out_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, left);
    case Op::kSqrt: return out_.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, left);
    case Op::kFloor: return out_.CreateUnaryIntrinsic(llvm::Intrinsic::floor, left);
    case Op::kCeil: return out_.CreateUnaryIntrinsic(llvm::Intrinsic::ceil, left);
    case Op::kTrunc: return out_.CreateUnaryIntrinsic(llvm::Intrinsic::trunc, left);
    case Op::kRoundToFloat:
      return out_.CreateFPExt(out_.CreateFPTrunc(left, out_.getFloatTy()), out_.getDoubleTy());
    default: TERCEL_UNREACHABLE();
  }
}

// Freezing makes the result some integer where the number does not fit, rather than undefined.
llvm::Value* Translator::truncate(llvm::Value* number, unsigned bits) {
  return out_.CreateFreeze(out_.CreateFPToSI(number, out_.getIntNTy(bits)));
}

llvm::Value* Translator::translate_checked(const Node& node) {
  llvm::Value* left = input(node, 0);
  if (node.is(Op::kCheckedToInt32)) {
    llvm::Value* integer = truncate(left, 32);
    llvm::Value* back = out_.CreateSIToFP(integer, out_.getDoubleTy());
    const auto bits = [&](llvm::Value* number) { return out_.CreateBitCast(number, out_.getInt64Ty()); };
    exit_unless(node.exits_on_minus_zero() ? out_.CreateICmpEQ(bits(back), bits(left))
                                           : out_.CreateFCmpOEQ(back, left),
                node);
    return integer;
  }
  llvm::Value* right = input(node, 1);
  const auto intrinsic = node.is(Op::kCheckedAdd)        ? llvm::Intrinsic::sadd_with_overflow
                         : node.is(Op::kCheckedSubtract) ? llvm::Intrinsic::ssub_with_overflow
                                                         : llvm::Intrinsic::smul_with_overflow;
  llvm::Value* pair = out_.CreateBinaryIntrinsic(intrinsic, left, right);
  exit_unless(out_.CreateNot(out_.CreateExtractValue(pair, 1)), node);
  llvm::Value* result = out_.CreateExtractValue(pair, 0);
  if (node.exits_on_minus_zero())
    exit_unless(out_.CreateOr(out_.CreateIsNotNull(result), out_.CreateIsNotNeg(out_.CreateOr(left, right))),
                node);
  return result;
}

llvm::Value* Translator::translate_compare(const Node& node) {
  return out_.CreateCmp(predicate_of(node.condition(), node.inputs[0]->rep == Rep::kDouble), input(node, 0),
                        input(node, 1));
}

llvm::Value* Translator::translate_convert(const Node& node) {
  llvm::Value* source = input(node, 0);
  llvm::Type* type = type_of(node.rep);
  if (node.is(Op::kConvertUnsigned)) return out_.CreateUIToFP(source, type);
  if (node.is(Op::kWrapToInt32)) {
    if (has_wrapping_conversion_)
      return out_.CreateIntrinsic(llvm::Function::lookupIntrinsicID(kWrappingIntrinsic), {}, {source});
    llvm::Value* is_large = out_.CreateFCmpUGE(out_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, source),
                                               llvm::ConstantFP::get(out_.getDoubleTy(), 0x1p63));
    return rarely(is_large, out_.CreateTrunc(truncate(source, 64), type), [&] {
      llvm::CallInst* wrapped =
          call(graph_.slow_paths.wrap_to_int32, type,
               {frame_, out_.getInt64(0), out_.CreateBitCast(source, out_.getInt64Ty())},
               llvm::CallingConv::PreserveMost);
      wrapped->setDoesNotAccessMemory();
      return wrapped;
    });
  }
  if (node.rep == Rep::kDouble) return out_.CreateSIToFP(source, type);
  if (node.inputs[0]->rep == Rep::kDouble) return truncate(source, type->getIntegerBitWidth());
  return out_.CreateIntCast(source, type, node.inputs[0]->rep != Rep::kBool);
}

llvm::Value* Translator::translate_reinterpret(const Node& node) {
  const bool has_double = node.rep == Rep::kDouble || node.inputs[0]->rep == Rep::kDouble;
  return has_double ? out_.CreateBitCast(input(node, 0), type_of(node.rep))
                    : out_.CreateZExtOrTrunc(input(node, 0), type_of(node.rep));
}

llvm::Value* Translator::has_type(llvm::Value* boxed, ir::Type type) {
  llvm::Value* result = nullptr;
  while (type != 0) {
    const ir::TypeTest& test = ir::first_test_for(type);
    type &= ~test.type;
    llvm::Value* tested = test.is_on_tag ? out_.CreateTrunc(out_.CreateLShr(boxed, 32), out_.getInt32Ty())
                                         : out_.CreateSub(boxed, out_.getInt64(test.first));
    llvm::Value* holds = out_.CreateCmp(predicate_of(test.holds, false), tested,
                                        llvm::ConstantInt::get(tested->getType(), test.operand));
    result = result ? out_.CreateOr(result, holds) : holds;
  }
  return result;
}

}  // namespace tercel
