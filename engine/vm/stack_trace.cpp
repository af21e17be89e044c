#include "engine/vm/stack_trace.h"

#include "engine/bytecode/function_code.h"
#include "engine/vm/runtime.h"

namespace tercel {

namespace {

// A message stays one short line, whatever expression it is about.
constexpr size_t kMaxCulpritLength = 80;

// Frames that the optimizer does without are shown in no tier.
bool is_shown(const Activation& activation) {
  if (activation.code) return true;
  const auto* native = activation.frame->callee.try_as<NativeFunction>();
  if (!native || !native->name || native->name->length() == 0 || native->name->view()[0] == '$') return false;
  return native->known != KnownBuiltin::kFunctionCall && native->known != KnownBuiltin::kFunctionApply;
}

bool is_call_of(const Activation& activation, Object* function) {
  if (activation.frame) return activation.frame->callee == Value(function);
  return function->kind() == CellKind::kFunction &&
         static_cast<Function*>(function)->code() == activation.code;
}

uint32_t source_position(FunctionCode* code, const Instruction* instruction) {
  const Bytecode::Position* position = instruction ? code->bytecode->position_of(instruction) : nullptr;
  return position ? position->source : code->source_begin;
}

SourceLocation locate_in(Script* script, uint32_t position, std::string function) {
  if (script->is_builtin) return {.function = std::move(function)};
  const auto [line, column] = script->locate(position);
  return {std::move(function), script->name ? script->name->to_utf8() : "", line, column};
}

std::string name_of(const FunctionCode& code) {
  String* name = code.name && code.name->length() > 0 ? code.name.get() : code.display_name.get();
  return name ? name->to_utf8() : "";
}

}  // namespace

StackWalker::StackWalker() : frame_(runtime().top_frame), site_(frame_ ? frame_->inline_site() : nullptr) {}

bool StackWalker::next(Activation& activation) {
  if (!frame_) return false;
  if (site_) {
    activation = {site_->code, site_->instruction, site_->caller ? nullptr : frame_};
    site_ = site_->caller;
    if (site_) return true;
  } else {
    const auto* function = frame_->callee.try_as<Function>();
    activation = {function ? function->code() : nullptr, reinterpret_cast<const Instruction*>(frame_->site),
                  frame_};
  }
  frame_ = frame_->caller();
  site_ = frame_ ? frame_->inline_site() : nullptr;
  return true;
}

FunctionCode* running_code() {
  Frame* frame = runtime().top_frame;
  const InlineSite* site = frame->inline_site();
  return site ? site->code : frame->callee.as<Function>()->code();
}

std::string culprit_of(FunctionCode* code, const Instruction* instruction) {
  const Bytecode::Position* position = code->bytecode->position_of(instruction);
  if (!position || position->culprit_begin >= position->culprit_end || code->script->is_builtin) return "";
  const StringView source =
      code->script->source->view().substring(position->culprit_begin, position->culprit_end);
  const bool is_long = source.length() > kMaxCulpritLength;
  std::string text = is_long ? "..." : "";
  // A chain of calls is often spread over lines.
  bool after_break = false;
  for (const char byte :
       source.substring(is_long ? source.length() - kMaxCulpritLength : 0, source.length()).to_utf8()) {
    after_break = byte == '\n' || byte == '\r' || (after_break && (byte == ' ' || byte == '\t'));
    if (!after_break) text += byte;
  }
  return text;
}

std::string display_name(const FunctionCode& code) {
  const std::string name = name_of(code);
  return !name.empty() ? name : code.kind == FunctionKind::kTopLevel ? "(top level)" : "(anonymous)";
}

SourceLocation locate(FunctionCode* code, const Instruction* instruction) {
  return locate_in(code->script, source_position(code, instruction), name_of(*code));
}

// Each call is a pair: its FunctionCode and source position, or the name of a native function and undefined.
Value capture_frames(size_t limit, Object* below) {
  ValueVector pairs;
  StackWalker walker;
  for (Activation activation{}; pairs.size() / 2 < limit && walker.next(activation);) {
    if (below) {
      if (is_call_of(activation, below)) below = nullptr;
    } else if (activation.code) {
      pairs.push_back(Value::cell(activation.code));
      pairs.push_back(Value::int32(source_position(activation.code, activation.instruction)));
    } else if (is_shown(activation)) {
      pairs.push_back(&*activation.frame->callee.as<NativeFunction>()->name);
      pairs.push_back({});
    }
  }
  return List::create(pairs).value();
}

Value frames_at(Script* script, uint32_t position) {
  const Value pair[] = {Value::cell(script), Value::int32(position)};
  return List::create(pair).value();
}

std::vector<SourceLocation> locate_frames(Value frames) {
  std::vector<SourceLocation> locations;
  const Values pairs = List(frames).items();
  for (size_t i = 0; i < pairs.size(); i += 2) {
    if (pairs[i].is_string()) {
      locations.push_back({.function = pairs[i].as_string()->to_utf8()});
    } else if (const auto* code = pairs[i].try_as<FunctionCode>()) {
      locations.push_back(locate_in(code->script, pairs[i + 1].as_int32(),
                                    (code->is_class_constructor() ? "new " : "") + name_of(*code)));
    } else {
      locations.push_back(locate_in(pairs[i].as<Script>(), pairs[i + 1].as_int32(), ""));
    }
  }
  return locations;
}

}  // namespace tercel
