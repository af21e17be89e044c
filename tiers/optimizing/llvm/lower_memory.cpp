#include <llvm/IR/MDBuilder.h>

#include "engine/value/string.h"
#include "gc/heap.h"
#include "tiers/optimizing/llvm/lowering.h"

namespace tercel {

using ir::Op;
using ir::Place;
using ir::Rep;
using ir::Width;

llvm::Value* Lowering::offset(llvm::Value* pointer, int64_t bytes) {
  return bytes ? out_.CreatePtrAdd(pointer, out_.getInt64(bytes)) : pointer;
}

// An address near the heap's base needs no register of its own.
llvm::Value* Lowering::absolute(const void* address) {
  const auto distance = static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) -
                                             reinterpret_cast<uintptr_t>(graph_.heap_base));
  if (distance == static_cast<int32_t>(distance)) return offset(base_, distance);
  return out_.CreateIntToPtr(out_.getInt64(reinterpret_cast<uintptr_t>(address)), out_.getPtrTy());
}

llvm::Value* Lowering::cell_address(llvm::Value* reference) {
  return out_.CreateGEP(llvm::ArrayType::get(out_.getInt8Ty(), kCellAlignment), base_,
                        out_.CreateZExt(reference, out_.getInt64Ty()));
}

llvm::Value* Lowering::pointer_to(const Node* base) {
  if (base->rep == Rep::kRef) return cell_address(value(base));
  if (base->is(Op::kFramePointer)) return frame_;
  if (base->is_constant()) return absolute(reinterpret_cast<const void*>(base->bits));
  return out_.CreateIntToPtr(value(base), out_.getPtrTy());
}

llvm::Type* Lowering::type_of(Width width) {
  if (width == Width::kFloat32) return out_.getFloatTy();
  return width == Width::kFloat64 ? out_.getDoubleTy() : out_.getIntNTy(8 * size_of(width));
}

llvm::Value* Lowering::address_of(const Node& node, size_t base_input) {
  llvm::Value* address = offset(pointer_to(node.inputs[base_input]), node.access.offset);
  if (node.inputs.size() == base_input + 1) return address;
  return out_.CreateGEP(type_of(node.access.width), address,
                        out_.CreateSExt(input(node, base_input + 1), out_.getInt64Ty()));
}

void Lowering::describe(llvm::Instruction* access, Place place) {
  llvm::MDNode*& tag = place_tags_[static_cast<size_t>(place)];
  if (!tag) {
    llvm::MDBuilder metadata(out_.getContext());
    llvm::MDNode* type = metadata.createTBAAScalarTypeNode(std::to_string(static_cast<int>(place)),
                                                           metadata.createTBAARoot("places"));
    tag = metadata.createTBAAStructTagNode(type, type, 0);
  }
  access->setMetadata(llvm::LLVMContext::MD_tbaa, tag);
}

llvm::Value* Lowering::lower_load(const Node& node) {
  const ir::Access access = node.access;
  llvm::LoadInst* loaded = out_.CreateAlignedLoad(type_of(access.width), address_of(node, 0), llvm::Align(1),
                                                  access.place == Place::kVolatile);
  describe(loaded, access.place);
  if (node.rep == Rep::kDouble) return out_.CreateFPExt(loaded, out_.getDoubleTy());
  return out_.CreateIntCast(loaded, type_of(node.rep),
                            access.width == Width::kInt8 || access.width == Width::kInt16);
}

llvm::StoreInst* Lowering::store(llvm::Value* address, ir::Access access, llvm::Value* stored) {
  if (stored->getType()->isDoubleTy()) {
    stored = out_.CreateFPTrunc(access.place == Place::kTypedData ? stored : canonical(stored),
                                type_of(access.width));
  } else {
    stored = out_.CreateTrunc(stored, type_of(access.width));
  }
  return out_.CreateAlignedStore(stored, address, llvm::Align(1), access.place == Place::kVolatile);
}

void Lowering::lower_store(const Node& node) {
  llvm::Value* address = address_of(node, 1);
  describe(store(address, node.access, input(node, 0)), node.access.place);
  if (!node.bits) return;
  llvm::Value* owner = pointer_to(node.inputs[1]);
  llvm::Value* is_old =
      out_.CreateIsNotNull(out_.CreateLoad(out_.getInt8Ty(), offset(owner, offsetof(Cell, barrier_state))));
  const Node& stored = *node.inputs[0];
  // A large array stays old however often it is written, so numbers must not reach the slow path.
  if (stored.rep == Rep::kValue && (stored.type & ir::kNumberType) &&
      node.access.place == Place::kDenseData) {
    is_old = out_.CreateAnd(is_old, out_.CreateNot(has_type(input(node, 0), ir::kNumberType)));
  }
  rarely(is_old, nullptr, [&] {
    return call(graph_.slow_paths.remember, out_.getVoidTy(), {owner, address},
                llvm::CallingConv::PreserveMost);
  });
}

llvm::Value* Lowering::lower_allocate(const Node& node) {
  const uint32_t size = node.plan->size;
  llvm::Value* run = offset(base_, Heap::free_run_offset(size));
  llvm::Value* cursor = out_.CreateLoad(out_.getPtrTy(), run);
  llvm::Value* end = out_.CreateLoad(out_.getPtrTy(), offset(run, offsetof(Heap::FreeRun, end)));
  llvm::Value* cell = rarely(out_.CreateICmpEQ(cursor, end), cursor, [&] {
    return call(graph_.slow_paths.allocate, out_.getPtrTy(),
                {frame_, out_.getInt64(reinterpret_cast<uintptr_t>(node.site)), out_.getInt64(size)},
                llvm::CallingConv::PreserveMost);
  });
  // The slow path too takes the cell at the run's cursor.
  out_.CreateStore(offset(cell, size), run);

  out_.CreateStore(out_.getInt64(constant_header(node)), cell);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const ir::Access field = node.plan->fields[i];
    if (needs_store(node, i)) store(offset(cell, field.offset), field, input(node, i));
  }
  llvm::Value* distance = out_.CreateSub(out_.CreatePtrToInt(cell, out_.getInt64Ty()),
                                         out_.CreatePtrToInt(base_, out_.getInt64Ty()));
  return out_.CreateTrunc(out_.CreateLShr(distance, kCellShift), out_.getInt32Ty());
}

llvm::Value* Lowering::lower_string_data(const Node& node) {
  llvm::Value* string = pointer_to(node.inputs[0]);
  llvm::Value* flags = out_.CreateLoad(out_.getInt8Ty(), offset(string, offsetof(Cell, flags)));
  const auto has = [&](uint8_t mask) { return out_.CreateIsNotNull(out_.CreateAnd(flags, mask)); };
  llvm::BasicBlock* flat = out_.GetInsertBlock();
  llvm::BasicBlock* indirect = add_block();
  llvm::BasicBlock* done = add_block();
  branch(has(String::kSlice | String::kRope), indirect, done, ir::Likelihood::kEven);

  out_.SetInsertPoint(indirect);
  rarely(has(String::kRope), nullptr, [&] {
    return call(graph_.slow_paths.flatten, out_.getVoidTy(),
                {frame_, out_.getInt64(reinterpret_cast<uintptr_t>(node.site)), string},
                llvm::CallingConv::PreserveMost);
  });
  llvm::Value* owner = cell_address(out_.CreateLoad(out_.getInt32Ty(), offset(string, String::kFirstOffset)));
  llvm::Value* start = out_.CreateZExt(
      out_.CreateLoad(out_.getInt32Ty(), offset(string, String::kSecondOffset)), out_.getInt64Ty());
  llvm::Value* shifted =
      out_.CreatePtrAdd(owner, out_.CreateShl(start, out_.CreateZExt(has(String::kWide), out_.getInt64Ty())));
  indirect = out_.GetInsertBlock();
  out_.CreateBr(done);

  out_.SetInsertPoint(done);
  llvm::PHINode* origin = out_.CreatePHI(out_.getPtrTy(), 2);
  origin->addIncoming(string, flat);
  origin->addIncoming(shifted, indirect);
  return out_.CreatePtrToInt(offset(origin, String::kCharsOffset), out_.getInt64Ty());
}

}  // namespace tercel
