// Steps through frames and the calls inlined in them, and finds their places in the source.

#include "engine/vm/core/stack_walker.h"

#include "engine/vm/core/function_code.h"
#include "engine/vm/core/runtime.h"
#include "engine/vm/core/upcalls.h"

namespace tercel {

namespace {

// A message stays one short line, whatever expression it is about.
constexpr size_t kMaxCulpritLength = 80;

Value restore(const SavedValue& saved, Frame* frame) {
  if (saved.kind == SavedValue::Kind::kConstant) return saved.constant;
  const Value value = (*frame)[saved.slot];
  return saved.kind == SavedValue::Kind::kInSlot ? value : Value::tagged(kObjectTag, value.payload());
}

}  // namespace

bool Activation::is_shown() const {
  if (code) return true;
  const auto* native = callee.try_as<NativeFunction>();
  if (!native || !native->name || native->name->length() == 0 || native->name->view()[0] == '$') return false;
  return native->known != KnownBuiltin::kFunctionCall && native->known != KnownBuiltin::kFunctionApply &&
         native->known != KnownBuiltin::kReflectApply && native->known != KnownBuiltin::kReflectConstruct;
}

std::optional<Values> Activation::arguments() const {
  return first_argument ? std::optional(Values(first_argument, argument_count)) : std::nullopt;
}

StackWalker::StackWalker() { enter(runtime().top_frame); }

void StackWalker::enter(Frame* frame) {
  frame_ = frame;
  site_ = frame ? frame->inline_site() : nullptr;
  record_ = site_ ? site_->record : nullptr;
}

Activation StackWalker::inlined_call() const {
  Activation call{.code = site_->code, .instruction = site_->instruction, .callee = Value::cell(site_->code)};
  if (!record_) return call;
  call.callee = restore(record_->callee, frame_);
  call.receiver = restore(record_->receiver, frame_);
  call.is_construction = record_->is_construction;
  if (record_->has_arguments) call.first_argument = frame_->shifted(-ptrdiff_t{site_->depth})->arguments();
  call.argument_count = record_->argument_count;
  return call;
}

Activation StackWalker::framed_call() const {
  const InlineSite* origin = frame_->caller() ? frame_->caller()->inline_site() : nullptr;
  const OutgoingCall made_by = origin ? origin->outgoing : OutgoingCall::kUsual;
  const auto* function = frame_->callee.try_as<Function>();
  Activation call{
      .code = function ? function->code() : nullptr,
      .instruction = site_ ? site_->instruction : reinterpret_cast<const Instruction*>(frame_->site),
      .frame = frame_,
      .callee = frame_->callee,
      .receiver = made_by == OutgoingCall::kDirectWithoutReceiver ? Value() : frame_->receiver,
      .is_construction = made_by == OutgoingCall::kUsual && !frame_->new_target.is_undefined(),
      .argument_count = frame_->argument_count & ~Frame::kAnchorMark};
  const bool are_in_registers =
      site_ && register_argument_count(*site_->code) > 0 && !(record_ && record_->has_arguments);
  const bool were_dropped =
      made_by != OutgoingCall::kUsual && call.code && call.argument_count > call.code->parameter_count;
  if (!are_in_registers && !were_dropped) call.first_argument = frame_->arguments();
  return call;
}

bool StackWalker::next(Activation& activation) {
  if (!frame_) return false;
  if (site_ && site_->caller) {
    activation = inlined_call();
    site_ = site_->caller;
    if (record_) record_ = record_->caller;
  } else {
    activation = framed_call();
    enter(frame_->caller());
  }
  return true;
}

FunctionCode* running_code() {
  Frame* frame = runtime().top_frame;
  const InlineSite* site = frame->inline_site();
  return site ? site->code : frame->callee.as<Function>()->code();
}

std::string culprit_of(FunctionCode* code, const Instruction* instruction) {
  const Code::Position* position = code->bytecode->position_of(instruction);
  if (!position || position->culprit_begin >= position->culprit_end || code->script->is_builtin) return "";
  const StringView source = code->script->text().substring(position->culprit_begin, position->culprit_end);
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

std::string name_of(const FunctionCode& code) {
  String* name = code.name && code.name->length() > 0 ? code.name.get() : code.display_name.get();
  return name ? name->to_utf8() : "";
}

std::string display_name(const FunctionCode& code) {
  const std::string name = name_of(code);
  return !name.empty() ? name : code.form == FunctionForm::kTopLevel ? "(top level)" : "(anonymous)";
}

uint32_t source_position(FunctionCode* code, const Instruction* instruction) {
  const Code::Position* position = instruction ? code->bytecode->position_of(instruction) : nullptr;
  return position ? position->source : code->source_begin;
}

SourceLocation locate(FunctionCode* code, const Instruction* instruction) {
  Script* script = code->script;
  if (script->is_builtin) return {.function = name_of(*code)};
  const uint32_t position = source_position(code, instruction);
  if (SourceLocation original; locate_original(*code, position, original)) return original;
  const auto [line, column] = script->locate(position);
  return {name_of(*code), script->name ? script->name->to_utf8() : "", line, column};
}

}  // namespace tercel
