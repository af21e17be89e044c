#include <llvm/IR/IntrinsicsX86.h>

#include "tiers/optimizing/llvm/lowering.h"

namespace tercel {

using ir::Op;
using ir::Rep;

llvm::Type* Lowering::type_of(Rep rep) {
  switch (rep) {
    case Rep::kInt32:
    case Rep::kRef: return out_.getInt32Ty();
    case Rep::kDouble: return out_.getDoubleTy();
    case Rep::kBool: return out_.getInt1Ty();
    default: return out_.getInt64Ty();
  }
}

llvm::Value* Lowering::value(const Node* node) {
  if (node->is(Op::kFramePointer)) return out_.CreatePtrToInt(frame_, out_.getInt64Ty());
  if (!node->is_constant()) return values_[node->id];
  if (node->rep == Rep::kDouble) return llvm::ConstantFP::get(out_.getDoubleTy(), node->number());
  return llvm::ConstantInt::get(type_of(node->rep), node->bits);
}

llvm::Value* Lowering::lower_arithmetic(const Node& node) {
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
    case Op::kRemainder: return node.bits ? out_.CreateURem(left, right) : out_.CreateSRem(left, right);
    case Op::kAnd: return out_.CreateAnd(left, right);
    case Op::kOr: return out_.CreateOr(left, right);
    case Op::kXor: return out_.CreateXor(left, right);
    case Op::kShiftLeft: return out_.CreateShl(left, right);
    case Op::kShiftRight: return out_.CreateAShr(left, right);
    case Op::kShiftRightUnsigned: return out_.CreateLShr(left, right);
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

// The processor's own conversion, which gives the least integer where LLVM's is undefined.
llvm::Value* Lowering::truncate(llvm::Value* number, unsigned bits) {
  llvm::Value* vector = out_.CreateInsertElement(
      llvm::PoisonValue::get(llvm::FixedVectorType::get(out_.getDoubleTy(), 2)), number, uint64_t{0});
  return out_.CreateIntrinsic(
      bits == 64 ? llvm::Intrinsic::x86_sse2_cvttsd2si64 : llvm::Intrinsic::x86_sse2_cvttsd2si, {}, {vector});
}

llvm::Value* Lowering::canonical(llvm::Value* number) {
  if (!graph_.reads_foreign_doubles) return number;
  return out_.CreateSelect(out_.CreateFCmpUNO(number, number), llvm::ConstantFP::getNaN(out_.getDoubleTy()),
                           number);
}

llvm::Value* Lowering::lower_checked(const Node& node) {
  llvm::Value* left = input(node, 0);
  if (node.is(Op::kCheckedToInt32)) {
    llvm::Value* integer = truncate(left, 32);
    llvm::Value* back = out_.CreateSIToFP(integer, out_.getDoubleTy());
    const auto bits = [&](llvm::Value* number) { return out_.CreateBitCast(number, out_.getInt64Ty()); };
    exit_unless(node.bits ? out_.CreateICmpEQ(bits(back), bits(left)) : out_.CreateFCmpOEQ(back, left), node);
    return integer;
  }
  llvm::Value* right = input(node, 1);
  const auto intrinsic = node.is(Op::kCheckedAdd)        ? llvm::Intrinsic::sadd_with_overflow
                         : node.is(Op::kCheckedSubtract) ? llvm::Intrinsic::ssub_with_overflow
                                                         : llvm::Intrinsic::smul_with_overflow;
  llvm::Value* pair = out_.CreateBinaryIntrinsic(intrinsic, left, right);
  exit_unless(out_.CreateNot(out_.CreateExtractValue(pair, 1)), node);
  llvm::Value* result = out_.CreateExtractValue(pair, 0);
  if (node.bits)
    exit_unless(out_.CreateOr(out_.CreateIsNotNull(result), out_.CreateIsNotNeg(out_.CreateOr(left, right))),
                node);
  return result;
}

llvm::Value* Lowering::lower_compare(const Node& node) {
  using Compare = llvm::CmpInst;
  constexpr Compare::Predicate kOnIntegers[] = {Compare::ICMP_EQ,  Compare::ICMP_NE,  Compare::ICMP_SLT,
                                                Compare::ICMP_SLE, Compare::ICMP_ULT, Compare::ICMP_ULE};
  constexpr Compare::Predicate kOnDoubles[] = {Compare::FCMP_OEQ, Compare::FCMP_UNE, Compare::FCMP_OLT,
                                               Compare::FCMP_OLE};
  return out_.CreateCmp(node.inputs[0]->rep == Rep::kDouble ? kOnDoubles[node.bits] : kOnIntegers[node.bits],
                        input(node, 0), input(node, 1));
}

llvm::Value* Lowering::lower_convert(const Node& node) {
  llvm::Value* source = input(node, 0);
  llvm::Type* type = type_of(node.rep);
  if (node.is(Op::kConvertUnsigned)) return out_.CreateUIToFP(source, type);
  if (node.is(Op::kWrapToInt32)) {
    llvm::Value* wide = truncate(source, 64);
    return rarely(out_.CreateICmpEQ(wide, out_.getInt64(INT64_MIN)), out_.CreateTrunc(wide, type), [&] {
      llvm::CallInst* wrapped = call(graph_.slow_paths.wrap_to_int32, type, {source});
      wrapped->setDoesNotAccessMemory();
      return wrapped;
    });
  }
  if (node.rep == Rep::kDouble) return out_.CreateSIToFP(source, type);
  if (node.inputs[0]->rep == Rep::kDouble) return truncate(source, 64);
  return out_.CreateIntCast(source, type, node.inputs[0]->rep != Rep::kBool);
}

llvm::Value* Lowering::lower_box(const Node& node) {
  const Node& source = *node.inputs[0];
  llvm::Value* raw = value(&source);
  const auto tagged = [&](llvm::Value* low, uint32_t tag) {
    return out_.CreateOr(out_.CreateZExt(low, out_.getInt64Ty()), uint64_t{tag} << 32);
  };
  switch (source.rep) {
    case Rep::kInt32: return tagged(raw, kInt32Tag);
    case Rep::kBool:
      return out_.CreateAdd(out_.CreateZExt(raw, out_.getInt64Ty()), out_.getInt64(Value::kFalse));
    case Rep::kRef: {
      llvm::Value* boxed = tagged(raw, ir::tag_for(source.type));
      return source.type & ir::kNullType
                 ? out_.CreateSelect(out_.CreateIsNull(raw), out_.getInt64(Value::kNull), boxed)
                 : boxed;
    }
    default: {
      // Other code has seen integers as int32s, and would slow down if they came back as doubles.
      llvm::Value* bits = out_.CreateBitCast(canonical(raw), out_.getInt64Ty());
      llvm::Value* integer = truncate(raw, 32);
      llvm::Value* is_exact = out_.CreateICmpEQ(
          out_.CreateBitCast(out_.CreateSIToFP(integer, out_.getDoubleTy()), out_.getInt64Ty()), bits);
      return out_.CreateSelect(is_exact, tagged(integer, kInt32Tag), bits);
    }
  }
}

llvm::Value* Lowering::lower_unbox(const Node& node) {
  llvm::Value* boxed = input(node, 0);
  if (node.inputs[0]->rep == node.rep) return boxed;
  if (node.rep == Rep::kBool) return out_.CreateICmpEQ(boxed, out_.getInt64(Value::kTrue));
  llvm::Value* low = out_.CreateTrunc(boxed, out_.getInt32Ty());
  if (node.rep == Rep::kDouble) {
    return out_.CreateSelect(has_type(boxed, ir::kInt32Type), out_.CreateSIToFP(low, out_.getDoubleTy()),
                             out_.CreateBitCast(boxed, out_.getDoubleTy()));
  }
  return node.type & ir::kNullType ? out_.CreateSelect(has_type(boxed, ir::kNullType), out_.getInt32(0), low)
                                   : low;
}

llvm::Value* Lowering::has_type(llvm::Value* boxed, ir::Type type) {
  llvm::Value* result = nullptr;
  const auto accept = [&](ir::Type part, auto test) {
    if ((type & part) != part) return;
    type &= ~part;
    result = result ? out_.CreateOr(result, test()) : test();
  };
  const auto tag = [&] { return out_.CreateTrunc(out_.CreateLShr(boxed, 32), out_.getInt32Ty()); };
  const auto specials = [&](ir::Type part, int64_t first, uint64_t count) {
    accept(part, [&] {
      return count == 1
                 ? out_.CreateICmpEQ(boxed, out_.getInt64(first))
                 : out_.CreateICmpULT(out_.CreateSub(boxed, out_.getInt64(first)), out_.getInt64(count));
    });
  };
  accept(ir::kNumberType, [&] { return out_.CreateICmpULE(tag(), out_.getInt32(kInt32Tag)); });
  accept(ir::kDoubleType, [&] { return out_.CreateICmpULT(tag(), out_.getInt32(kInt32Tag)); });
  constexpr std::pair<ir::Type, uint32_t> kTags[] = {
      {ir::kInt32Type, kInt32Tag},   {ir::kObjectType, kObjectTag}, {ir::kStringType, kStringTag},
      {ir::kSymbolType, kSymbolTag}, {ir::kBigIntType, kBigIntTag}, {ir::kCellType, kCellTag}};
  for (const auto& part : kTags)
    accept(part.first, [&] { return out_.CreateICmpEQ(tag(), out_.getInt32(part.second)); });
  specials(ir::kNullishType | ir::kBooleanType, Value::kUndefined, 4);
  specials(ir::kNullishType, Value::kUndefined, 2);
  specials(ir::kBooleanType, Value::kFalse, 2);
  specials(ir::kUndefinedType, Value::kUndefined, 1);
  specials(ir::kNullType, Value::kNull, 1);
  specials(ir::kHoleType, Value::kHole, 1);
  TERCEL_CHECK(type == 0);
  return result;
}

}  // namespace tercel
