#pragma once

// From the graph to LLVM IR, node by node.

#include <llvm/IR/IRBuilder.h>

#include <vector>

#include "ir/graph.h"

namespace tercel {

// The size of the call that a patchpoint becomes.
constexpr uint32_t kExitCallSize = 13;

class Lowering {
 public:
  Lowering(const ir::Graph& graph, llvm::Module& module, const std::string& name);
  llvm::Function* run();

 private:
  using Node = ir::Node;

  // lower_control.cpp
  void lower_prologue();
  llvm::Value* lower(const Node& node);
  void lower_terminator(const Node& node);
  llvm::BasicBlock* exit_for(const Node& node);
  void exit_unless(llvm::Value* condition, const Node& node);
  void lower_exit(const Node& checkpoint, llvm::PHINode* guard);
  llvm::Value* lower_call(const Node& node);
  llvm::CallInst* call(uintptr_t function, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments,
                       llvm::CallingConv::ID convention = llvm::CallingConv::C);
  // `rest` is the argument count, or a DirectEntry's arguments.
  llvm::CallInst* call_entry(llvm::Value* entry, llvm::Value* frame, llvm::ArrayRef<llvm::Value*> rest);
  llvm::FunctionType* entry_type(size_t rest);
  llvm::Value* lower_parameter(const Node& node);
  // Runs `slow` out of line when the condition holds, and gives its result or else `usual`, which may be
  // null.
  llvm::Value* rarely(llvm::Value* condition, llvm::Value* usual, llvm::function_ref<llvm::Value*()> slow);
  void branch(llvm::Value* condition, llvm::BasicBlock* if_true, llvm::BasicBlock* if_false,
              ir::Likelihood likelihood);
  llvm::BasicBlock* add_block() { return llvm::BasicBlock::Create(out_.getContext(), "", function_); }

  // lower_values.cpp
  llvm::Type* type_of(ir::Rep rep);
  llvm::Value* value(const Node* node);
  llvm::Value* input(const Node& node, size_t index) { return value(node.inputs[index]); }
  llvm::Value* lower_arithmetic(const Node& node);
  llvm::Value* lower_checked(const Node& node);
  llvm::Value* lower_compare(const Node& node);
  llvm::Value* lower_convert(const Node& node);
  llvm::Value* lower_box(const Node& node);
  llvm::Value* lower_unbox(const Node& node);
  llvm::Value* has_type(llvm::Value* boxed, ir::Type type);
  llvm::Value* truncate(llvm::Value* number, unsigned bits);
  llvm::Value* canonical(llvm::Value* number);

  // lower_memory.cpp
  llvm::Value* offset(llvm::Value* pointer, int64_t bytes);
  llvm::Value* absolute(const void* address);
  llvm::Value* cell_address(llvm::Value* reference);
  llvm::Value* pointer_to(const Node* base);
  llvm::Value* address_of(const Node& node, size_t base_input);
  llvm::Type* type_of(ir::Width width);
  void describe(llvm::Instruction* access, ir::Place place);
  llvm::StoreInst* store(llvm::Value* address, ir::Access access, llvm::Value* stored);
  llvm::Value* lower_load(const Node& node);
  void lower_store(const Node& node);
  llvm::Value* lower_allocate(const Node& node);
  llvm::Value* lower_string_data(const Node& node);

  const ir::Graph& graph_;
  llvm::IRBuilder<> out_;
  llvm::Function* function_;
  llvm::Value* frame_;
  llvm::Value* base_;
  std::vector<llvm::Value*> values_;
  std::vector<llvm::BasicBlock*> block_starts_;
  std::vector<llvm::BasicBlock*> block_ends_;
  std::vector<const Node*> used_checkpoints_;
  llvm::MDNode* place_tags_[static_cast<size_t>(ir::Place::kCount)] = {};
};

}  // namespace tercel
