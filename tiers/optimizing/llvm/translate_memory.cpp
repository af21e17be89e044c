// Addresses, loads and stores, in LLVM IR. Their places become its alias information.

#include <llvm/IR/MDBuilder.h>

#include "tiers/optimizing/llvm/translator.h"

namespace tercel {

using ir::Op;
using ir::Place;
using ir::Rep;
using ir::Width;

llvm::Value* Translator::offset(llvm::Value* pointer, int64_t bytes) {
  return bytes ? out_.CreatePtrAdd(pointer, out_.getInt64(bytes)) : pointer;
}

// An address near the heap's base needs no register of its own.
llvm::Value* Translator::absolute(const void* address) {
  const auto distance = static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) -
                                             reinterpret_cast<uintptr_t>(graph_.heap_base));
  if (distance == static_cast<int32_t>(distance)) return offset(base_, distance);
  return out_.CreateIntToPtr(out_.getInt64(reinterpret_cast<uintptr_t>(address)), out_.getPtrTy());
}

llvm::Value* Translator::cell_address(llvm::Value* reference) {
  return out_.CreateGEP(llvm::ArrayType::get(out_.getInt8Ty(), kCellAlignment), base_,
                        out_.CreateZExt(reference, out_.getInt64Ty()));
}

llvm::Value* Translator::pointer_to(const Node* base) {
  if (base->rep == Rep::kRef) return cell_address(value(base));
  if (base->is(Op::kFramePointer)) return frame_;
  if (base->is(Op::kHeapBase)) return base_;
  if (base->is_constant()) return absolute(reinterpret_cast<const void*>(base->constant_bits()));
  return out_.CreateIntToPtr(value(base), out_.getPtrTy());
}

llvm::Type* Translator::type_of(Width width) {
  if (width == Width::kFloat32) return out_.getFloatTy();
  return width == Width::kFloat64 ? out_.getDoubleTy() : out_.getIntNTy(8 * size_of(width));
}

llvm::Value* Translator::address_of(const Node& node, size_t base_input) {
  llvm::Value* address = offset(pointer_to(node.inputs[base_input]), node.access.offset);
  if (node.inputs.size() == base_input + 1) return address;
  return out_.CreateGEP(out_.getIntNTy(8 * stride_of(node.access.width)), address,
                        out_.CreateSExt(input(node, base_input + 1), out_.getInt64Ty()));
}

void Translator::describe(llvm::Instruction* access, Place place) {
  if (place == Place::kRaw) return;
  llvm::MDNode*& tag = place_tags_[static_cast<size_t>(place)];
  if (!tag) {
    llvm::MDBuilder metadata(out_.getContext());
    llvm::MDNode* type = metadata.createTBAAScalarTypeNode(std::to_string(static_cast<int>(place)),
                                                           metadata.createTBAARoot("places"));
    tag = metadata.createTBAAStructTagNode(type, type, 0);
  }
  access->setMetadata(llvm::LLVMContext::MD_tbaa, tag);
}

llvm::Value* Translator::translate_load(const Node& node) {
  const ir::MemoryAccess access = node.access;
  llvm::LoadInst* loaded = out_.CreateAlignedLoad(type_of(access.width), address_of(node, 0), llvm::Align(1),
                                                  access.place == Place::kVolatile);
  describe(loaded, access.place);
  if (node.rep == Rep::kDouble) return out_.CreateFPExt(loaded, out_.getDoubleTy());
  return out_.CreateIntCast(loaded, type_of(node.rep),
                            access.width == Width::kInt8 || access.width == Width::kInt16);
}

void Translator::translate_store(const Node& node) {
  llvm::Type* type = type_of(node.access.width);
  llvm::Value* stored =
      type->isIntegerTy() ? out_.CreateTrunc(input(node, 0), type) : out_.CreateFPTrunc(input(node, 0), type);
  describe(out_.CreateAlignedStore(stored, address_of(node, 1), llvm::Align(1),
                                   node.access.place == Place::kVolatile),
           node.access.place);
}

}  // namespace tercel
