// Blocks, branches, calls and exits, in LLVM IR.

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "tiers/optimizing/backend.h"
#include "tiers/optimizing/llvm/translator.h"

namespace tercel {

using ir::Op;

namespace {

constexpr uint32_t kLikelyWeight = 16;
constexpr uint32_t kNearlyCertainWeight = 1 << 14;

// The lines of this debug information are numbers in Graph::lines, which listings turn into text.
void add_debug_information(llvm::Function& function) {
  llvm::DIBuilder debug(*function.getParent());
  llvm::DIFile* file = debug.createFile("lines", "");
  debug.createCompileUnit(llvm::dwarf::DW_LANG_C, file, "", true, "", 0, "",
                          llvm::DICompileUnit::DebugDirectivesOnly);
  function.setSubprogram(debug.createFunction(file, function.getName(), "", file, 0,
                                              debug.createSubroutineType(debug.getOrCreateTypeArray({})), 0,
                                              llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition));
  debug.finalize();
}

}  // namespace

Translator::Translator(const ir::Graph& graph, llvm::Module& module, const std::string& name,
                       bool has_wrapping_conversion)
    : graph_(graph),
      has_wrapping_conversion_(has_wrapping_conversion),
      out_(module.getContext()),
      values_(graph.nodes.size()),
      block_ends_(graph.blocks.size()) {
  function_ = llvm::Function::Create(entry_type(std::max(graph.register_arguments, 1U)),
                                     llvm::Function::ExternalLinkage, name, module);
  if (graph.register_arguments > 0)
    function_->setPrologueData(
        llvm::ConstantDataArray::get(out_.getContext(), llvm::ArrayRef(graph.argument_loader)));
  function_->setCallingConv(llvm::CallingConv::PreserveNone);
  function_->addFnAttr(llvm::Attribute::NoUnwind);
  // The exit thunk leaves the native frame by its frame pointer.
  function_->addFnAttr("frame-pointer", "all");
  function_->addFnAttr("prefer-vector-width", "256");
  if (has_wrapping_conversion) function_->addFnAttr("target-features", kWrappingFeature);
  if (!graph.lines.empty()) add_debug_information(*function_);
  frame_ = function_->getArg(0);
  base_ = function_->getArg(1);
}

llvm::Function* Translator::run() {
  out_.SetInsertPoint(add_block());
  for (size_t i = 0; i < graph_.blocks.size(); ++i) block_starts_.push_back(add_block());
  translate_prologue();
  for (const ir::Block& block : graph_.blocks) {
    out_.SetInsertPoint(block_starts_[block.id]);
    for (const Node* node : block.nodes) {
      if (node->line != 0)
        out_.SetCurrentDebugLocation(
            llvm::DILocation::get(out_.getContext(), node->line, 0, function_->getSubprogram()));
      values_[node->id] = translate(*node);
    }
    block_ends_[block.id] = out_.GetInsertBlock();
  }
  for (const ir::Block& block : graph_.blocks) {
    for (const Node* node : block.nodes) {
      if (!node->is(Op::kPhi)) break;
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        llvm::cast<llvm::PHINode>(values_[node->id])
            ->addIncoming(input(*node, i), block_ends_[block.predecessors[i]->id]);
      }
    }
  }
  for (const Node* checkpoint : used_checkpoints_)
    translate_exit(*checkpoint, llvm::cast<llvm::PHINode>(values_[checkpoint->id]));
  return function_;
}

void Translator::translate_prologue() {
  if (graph_.is_entered_midway) {
    out_.CreateBr(block_starts_[0]);
    return;
  }
  llvm::BasicBlock* refused = add_block();
  const auto require = [&](llvm::Value* condition) {
    llvm::BasicBlock* next = add_block();
    out_.CreateCondBr(condition, next, refused,
                      llvm::MDBuilder(out_.getContext()).createBranchWeights(kNearlyCertainWeight, 1));
    out_.SetInsertPoint(next);
  };
  const bool is_direct = graph_.register_arguments > 0;
  if (graph_.parameter_count > 0 && !is_direct)
    require(out_.CreateICmpUGE(function_->getArg(2), out_.getInt64(graph_.parameter_count)));
  llvm::Value* lowest = offset(frame_, -int64_t{graph_.stack_slots} * int64_t{sizeof(Value)});
  require(out_.CreateICmpUGT(lowest, out_.CreateLoad(out_.getPtrTy(), absolute(graph_.stack_limit))));
  if (!graph_.is_leaf) {
    llvm::Value* native_frame =
        out_.CreateIntrinsic(llvm::Intrinsic::frameaddress, {out_.getPtrTy()}, {out_.getInt32(0)});
    require(out_.CreateICmpUGT(native_frame,
                               out_.CreateLoad(out_.getPtrTy(), absolute(graph_.native_stack_limit))));
  }
  out_.CreateBr(block_starts_[0]);

  out_.SetInsertPoint(refused);
  const llvm::SmallVector<llvm::Value*, 3> rest(
      llvm::drop_begin(llvm::make_pointer_range(function_->args()), 2));
  llvm::CallInst* result = call_entry(
      out_.getInt64(is_direct ? graph_.slow_paths.enter_direct : graph_.slow_paths.enter), frame_, rest);
  result->setTailCallKind(llvm::CallInst::TCK_MustTail);
  out_.CreateRet(result);
}

llvm::Value* Translator::translate(const Node& node) {
  switch (node.op) {
    case Op::kParameter: return translate_parameter(node);
    case Op::kPhi: return out_.CreatePHI(type_of(node.rep), node.inputs.size());
    case Op::kAnchor: return nullptr;
    case Op::kRefine: return input(node, 0);
    case Op::kCompare: return translate_compare(node);
    case Op::kSelect: return out_.CreateSelect(input(node, 0), input(node, 1), input(node, 2));
    case Op::kCheckedAdd:
    case Op::kCheckedSubtract:
    case Op::kCheckedMultiply:
    case Op::kCheckedToInt32: return translate_checked(node);
    case Op::kConvert:
    case Op::kConvertUnsigned:
    case Op::kWrapToInt32: return translate_convert(node);
    case Op::kReinterpret: return translate_reinterpret(node);
    case Op::kHasType:
      if (node.inputs[0]->rep == ir::Rep::kValue) return has_type(input(node, 0), node.tested_type());
      return node.tested_type() & ir::kNullType ? out_.CreateIsNull(input(node, 0))
                                                : out_.CreateIsNotNull(input(node, 0));
    case Op::kAddressOf: return out_.CreatePtrToInt(address_of(node, 0), out_.getInt64Ty());
    case Op::kLoad: return translate_load(node);
    case Op::kStore: translate_store(node); return nullptr;
    case Op::kCallIf: return translate_call_if(node);
    case Op::kCallPure:
    case Op::kCallHelper:
    case Op::kCallEntry: return translate_call(node);
    case Op::kCountDown: {
      llvm::Value* counter = pointer_to(node.inputs[0]);
      llvm::Value* rest = out_.CreateSub(out_.CreateLoad(out_.getInt32Ty(), counter, true), input(node, 1));
      out_.CreateStore(rest, counter, true);
      exit_unless(out_.CreateIsNotNeg(rest), node);
      return nullptr;
    }
    case Op::kGuard: exit_unless(input(node, 0), node); return nullptr;
    default:
      if (!node.has(ir::kEnds)) return translate_arithmetic(node);
      translate_terminator(node);
      return nullptr;
  }
}

void Translator::translate_terminator(const Node& node) {
  const auto successor = [&](size_t index) { return block_starts_[node.block->successors[index]->id]; };
  switch (node.op) {
    case Op::kJump: out_.CreateBr(successor(0)); return;
    case Op::kBranch: return branch(input(node, 0), successor(0), successor(1), node.likelihood());
    case Op::kReturn: out_.CreateRet(input(node, 0)); return;
    case Op::kExit: out_.CreateBr(exit_for(node)); return;
    default: {
      const size_t cases = node.block->successors.size() - 1;
      llvm::SwitchInst* table = out_.CreateSwitch(input(node, 0), successor(cases), cases);
      for (size_t i = 0; i < cases; ++i) table->addCase(out_.getInt32(i), successor(i));
    }
  }
}

void Translator::branch(llvm::Value* condition, llvm::BasicBlock* if_true, llvm::BasicBlock* if_false,
                        ir::Likelihood likelihood) {
  const bool is_likely = likelihood == ir::Likelihood::kLikely;
  llvm::MDNode* weights =
      likelihood == ir::Likelihood::kEven
          ? nullptr
          : llvm::MDBuilder(out_.getContext())
                .createBranchWeights(is_likely ? kLikelyWeight : 1, is_likely ? 1 : kLikelyWeight);
  out_.CreateCondBr(condition, if_true, if_false, weights);
}

llvm::Value* Translator::rarely(llvm::Value* condition, llvm::Value* usual,
                                llvm::function_ref<llvm::Value*()> slow) {
  llvm::BasicBlock* origin = out_.GetInsertBlock();
  llvm::BasicBlock* rare = add_block();
  llvm::BasicBlock* done = add_block();
  out_.CreateCondBr(condition, rare, done,
                    llvm::MDBuilder(out_.getContext()).createBranchWeights(1, kNearlyCertainWeight));
  out_.SetInsertPoint(rare);
  llvm::Value* unusual = slow();
  rare = out_.GetInsertBlock();
  out_.CreateBr(done);
  out_.SetInsertPoint(done);
  if (!usual) return nullptr;
  llvm::PHINode* result = out_.CreatePHI(usual->getType(), 2);
  result->addIncoming(usual, origin);
  result->addIncoming(unusual, rare);
  return result;
}

// All guards of a checkpoint share one block, which starts with a phi that says which of them failed.
llvm::BasicBlock* Translator::exit_for(const Node& node) {
  llvm::Value*& guard = values_[node.checkpoint->id];
  if (!guard) {
    guard = llvm::PHINode::Create(out_.getInt32Ty(), 2, "", add_block());
    used_checkpoints_.push_back(node.checkpoint);
  }
  auto* phi = llvm::cast<llvm::PHINode>(guard);
  phi->addIncoming(out_.getInt32(node.guard->number), out_.GetInsertBlock());
  return phi->getParent();
}

void Translator::exit_unless(llvm::Value* condition, const Node& node) {
  llvm::BasicBlock* next = add_block();
  out_.CreateCondBr(condition, next, exit_for(node));
  out_.SetInsertPoint(next);
}

void Translator::translate_exit(const Node& checkpoint, llvm::PHINode* guard) {
  out_.SetInsertPoint(guard->getParent());
  llvm::Value* thunk = out_.CreateIntToPtr(out_.getInt64(graph_.slow_paths.exit), out_.getPtrTy());
  std::vector<llvm::Value*> operands = {out_.getInt64(reinterpret_cast<uintptr_t>(checkpoint.state)),
                                        out_.getInt32(kExitCallSize),
                                        thunk,
                                        out_.getInt32(0),
                                        guard,
                                        frame_};
  for (const Node* held : checkpoint.inputs)
    operands.push_back(held->rep == ir::Rep::kBool ? out_.CreateZExt(value(held), out_.getInt32Ty())
                                                   : value(held));
  out_.CreateIntrinsic(llvm::Intrinsic::experimental_patchpoint_void, {}, operands);
  out_.CreateUnreachable();
}

llvm::CallInst* Translator::call(uintptr_t function, llvm::Type* result,
                                 llvm::ArrayRef<llvm::Value*> arguments, llvm::CallingConv::ID convention) {
  llvm::SmallVector<llvm::Type*, 6> parameters;
  for (const llvm::Value* argument : arguments) parameters.push_back(argument->getType());
  llvm::CallInst* made =
      out_.CreateCall(llvm::FunctionType::get(result, parameters, false),
                      out_.CreateIntToPtr(out_.getInt64(function), out_.getPtrTy()), arguments);
  made->setCallingConv(convention);
  made->setDoesNotThrow();
  return made;
}

llvm::FunctionType* Translator::entry_type(size_t rest) {
  llvm::SmallVector<llvm::Type*, 5> parameters(2, out_.getPtrTy());
  parameters.append(rest, out_.getInt64Ty());
  return llvm::FunctionType::get(out_.getInt64Ty(), parameters, false);
}

llvm::Value* Translator::translate_parameter(const Node& node) {
  if (const std::optional<uint32_t> index = register_argument_of(graph_, node))
    return out_.CreateTrunc(function_->getArg(2 + *index), type_of(node.rep));
  llvm::LoadInst* load =
      out_.CreateLoad(out_.getInt64Ty(), offset(frame_, int64_t{node.frame_slot()} * int64_t{sizeof(Value)}));
  describe(load, ir::Place::kFrame);
  return load;
}

llvm::CallInst* Translator::call_entry(llvm::Value* entry, llvm::Value* frame,
                                       llvm::ArrayRef<llvm::Value*> rest) {
  llvm::SmallVector<llvm::Value*, 5> arguments = {frame, base_};
  arguments.append(rest.begin(), rest.end());
  llvm::CallInst* made =
      out_.CreateCall(entry_type(rest.size()), out_.CreateIntToPtr(entry, out_.getPtrTy()), arguments);
  made->setCallingConv(llvm::CallingConv::PreserveNone);
  return made;
}

llvm::Value* Translator::translate_call_if(const Node& node) {
  llvm::Value* usual = node.rep == ir::Rep::kNone ? nullptr : input(node, 3);
  return rarely(input(node, 0), usual, [&] {
    return call(node.callee(), usual ? usual->getType() : out_.getVoidTy(),
                {frame_, input(node, 1), input(node, 2)}, llvm::CallingConv::PreserveMost);
  });
}

llvm::Value* Translator::translate_call(const Node& node) {
  llvm::SmallVector<llvm::Value*, 6> arguments;
  for (const Node* argument : node.inputs) arguments.push_back(value(argument));
  if (node.is(Op::kCallEntry))
    return call_entry(arguments[0], pointer_to(node.inputs[1]), llvm::ArrayRef(arguments).drop_front(2));
  llvm::CallInst* made = call(node.callee(), type_of(node.rep), arguments);
  if (node.is(Op::kCallPure)) {
    made->setOnlyReadsMemory();
    made->addFnAttr(llvm::Attribute::WillReturn);
  }
  return made;
}

}  // namespace tercel
