// From source text to FunctionCode: scripts, modules, evals, dynamic functions and builtins.

#include "engine/vm/operations/sources.h"
#include "engine/compiler/compiler.h"
#include "engine/regexp/regexp.h"
#include "engine/syntax/line_table.h"
#include "engine/syntax/program.h"
#include "engine/vm/core/host.h"
#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/core/linker.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/diagnostics/call_sites.h"
#include "engine/vm/diagnostics/dumps.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

using syntax::Goal;
using syntax::Tree;

struct ParsedSource {
  // The text of a builtin, which is not parsed until it is called.
  const char* builtin_text = nullptr;
  // It borrows the characters of Script::source.
  std::unique_ptr<syntax::Program> program;
  std::unique_ptr<syntax::LineTable> lines;
  size_t charged_bytes = 0;
};

namespace {

syntax::Text text_of(String* string) {
  const StringView view = string->view();
  return view.is_wide() ? syntax::Text(view.utf16()) : syntax::Text(view.latin1());
}

Script* create_script(Realm& realm, String* source, String* name) {
  auto* script = Heap::current().make<Script>();
  script->realm.set(script, &realm);
  script->source.set(script, source);
  script->name.set(script, name);
  script->parsed = new ParsedSource;
  return script;
}

bool may_go_on_parsing(size_t bytes) {
  return !runtime().poll().threw() && !runtime().make_room_for(bytes).threw();
}

Result<void> report(Script* script, const Tree& tree) {
  if (!tree.error) return {};
  if (tree.error->kind == syntax::ParseError::Kind::TooDeep) return runtime().throw_stack_overflow();
  if (tree.error->kind == syntax::ParseError::Kind::Stopped) return Thrown{};
  ErrorObject* error = create_error(*script->realm, Intrinsic::kSyntaxErrorPrototype, tree.error->message);
  error->frames.set(error, frames_at(script, tree.error->position));
  return runtime().throw_value(error);
}

Result<void> parse(Script* script, syntax::ParseOptions options, std::unique_ptr<Tree>& tree) {
  TRY(script->source->try_flatten());
  // One token may be most of the source, and is copied before the parser next asks.
  TRY(runtime().make_room_for(size_t{script->source->length()} << script->source->is_wide()));
  options.stack_limit = runtime().native_stack_limit;
  options.may_go_on = may_go_on_parsing;
  options.check_regexp = regexp::check_syntax;
  ParsedSource& parsed = *script->parsed;
  parsed.program = std::make_unique<syntax::Program>(text_of(script->source));
  tree = parsed.program->parse(options);
  Heap::current().refund(parsed.charged_bytes);
  parsed.charged_bytes = parsed.program->size();
  Heap::current().charge(parsed.charged_bytes);
  if (const syntax::Text url = parsed.program->source_url(); url.length() > 0)
    script->source_url.set(script, String::intern(view_of(url)));
  if (parsed.program->may_ask_arguments()) script->realm->expect_inspection(Protocol::kUnaskedArguments);
  if (parsed.program->may_ask_identities()) script->realm->expect_inspection(Protocol::kUnaskedIdentities);
  return report(script, *tree);
}

// The one function in a source of Goal::Function.
Result<const syntax::FunctionSummary*> parse_function(Script* script, syntax::ParseOptions options) {
  options.goal = Goal::Function;
  std::unique_ptr<Tree> tree;
  TRY(parse(script, options, tree));
  return tree->function.summary->functions[0];
}

Result<void> compile_and_link(FunctionCode& function, const Tree& tree) {
  compile::Outcome outcome =
      compile::compile_function(tree.function, function.script->parsed->program->source(),
                                {.stack_limit = runtime().native_stack_limit,
                                 .may_go_on = may_go_on_parsing,
                                 .is_builtin = function.script->is_builtin});
  switch (outcome.status) {
    case compile::Status::kTooDeep: return runtime().throw_stack_overflow();
    case compile::Status::kStopped: return Thrown{};
    case compile::Status::kPastLimit: return throw_range_error(function.realm(), outcome.message);
    case compile::Status::kDone: break;
  }
  TRY(link(function, std::move(outcome.code)));
  if (wants_dump(function, kDumpBytecode)) runtime().host->on_dump(print_bytecode(function));
  return {};
}

Result<FunctionCode*> compile_top_level(Script* script, const Tree& tree) {
  FunctionCode* code = create_function_code(script, *tree.function.summary, nullptr);
  TRY(compile_and_link(*code, tree));
  return code;
}

Result<Function*> compile_program(Script* script, const syntax::ParseOptions& options,
                                  Ref<Environment> environment = {}) {
  std::unique_ptr<Tree> tree;
  TRY(parse(script, options, tree));
  return Function::create(TRY(compile_top_level(script, *tree)), environment);
}

// The maker is the innermost code that is no builtin: ECMA-262, GetActiveScriptOrModule.
void note_maker(Script* script) {
  // Code that keeps making its own successor must not keep all its predecessors.
  constexpr int kMaxMakers = 8;
  StackWalker walker;
  Activation call{};
  do {
    if (!walker.next(call)) return;
  } while (!call.code || call.code->script->is_builtin);
  const Script* parent = call.code->script;
  int count = 1;
  for (const Script* link = parent; link->maker; link = link->maker->script) ++count;
  script->maker.set(script, count > kMaxMakers ? parent->maker.get() : call.code);
  script->maker_position =
      count > kMaxMakers ? parent->maker_position : source_position(call.code, call.instruction);
}

// ECMA-262, HostEnsureCanCompileStrings
Result<Script*> create_dynamic_script(Realm& realm, String* source) {
  if (!runtime().options.allow_eval) {
    return throw_error(realm, Intrinsic::kEvalErrorPrototype,
                       "Code generation from strings is not allowed here");
  }
  Script* script = create_script(realm, source, String::intern("<anonymous>"));
  script->is_dynamic = true;
  note_maker(script);
  return script;
}

Object* create_module_bindings(const syntax::ScopeInfo* scope) {
  using syntax::BindingKind;
  Object* bindings = Object::create(static_cast<Object*>(nullptr));
  if (!scope) return bindings;
  for (const syntax::Binding& binding : scope->bindings) {
    if (binding.kind == BindingKind::Import || binding.kind == BindingKind::Hidden) continue;
    const PropertyKey name = PropertyKey::from_text(view_of(binding.name->text));
    const Value value = binding.kind == BindingKind::Var ? Value() : Value::hole();
    bindings->put(name, Value::cell(Binding::create(name, value, binding.kind == BindingKind::Const)));
  }
  return bindings;
}

}  // namespace

Script::~Script() {
  if (parsed) Heap::current().refund(parsed->charged_bytes);
  delete parsed;
}

Script::LineAndColumn Script::locate(uint32_t position) {
  if (!parsed || !source) return {1, position + 1};
  if (!parsed->lines) parsed->lines = std::make_unique<syntax::LineTable>(text_of(source));
  const auto [line, column] = parsed->lines->locate(position);
  return {line, column};
}

Result<Function*> compile_script(Realm& realm, String* source, String* name) {
  return compile_program(create_script(realm, source, name), {});
}

Result<FunctionCode*> compile_module(Realm& realm, String* source, String* name,
                                     const syntax::ModuleSummary*& summary) {
  Script* script = create_script(realm, source, name);
  std::unique_ptr<Tree> tree;
  TRY(parse(script, {.goal = Goal::Module}, tree));
  summary = script->parsed->program->module();
  script->bindings.set(script, create_module_bindings(summary->environment));
  return compile_top_level(script, *tree);
}

Result<void> compile_function(FunctionCode* code) {
  Script* script = code->script;
  if (!code->parsed) {
    script->source.set(script, String::create(script->parsed->builtin_text));
    code->parsed = TRY(parse_function(script, {.is_strict = true}));
  }
  const std::unique_ptr<Tree> tree =
      script->parsed->program->reparse(*code->parsed, runtime().native_stack_limit, may_go_on_parsing);
  TRY(report(script, *tree));
  return compile_and_link(*code, *tree);
}

Result<Value> create_dynamic_function(Realm& realm, CallArgs args, bool is_async, bool is_generator) {
  StringBuilder text;
  text.append(is_async ? "async function" : "function");
  text.append(is_generator ? "* anonymous(" : " anonymous(");
  for (size_t i = 0; i + 1 < args.size(); i++) {
    if (i != 0) text.append(u',');
    text.append(TRY(to_string(realm, args[i])));
  }
  text.append(u'\n');
  const auto parameters_end = static_cast<uint32_t>(text.length());
  text.append(") {\n");
  if (args.size() != 0) text.append(TRY(to_string(realm, args[args.size() - 1])));
  text.append("\n}");

  Script* script = TRY(create_dynamic_script(realm, TRY(text.finish())));
  const syntax::FunctionSummary* summary = TRY(parse_function(script, {.parameters_end = parameters_end}));
  Function* function =
      Function::create(create_function_code(script, *summary, String::intern("anonymous")), nullptr);
  const Intrinsic fallback =
      is_generator
          ? (is_async ? Intrinsic::kAsyncGeneratorFunctionPrototype : Intrinsic::kGeneratorFunctionPrototype)
          : (is_async ? Intrinsic::kAsyncFunctionPrototype : Intrinsic::kFunctionPrototype);
  function->ordinary_set_prototype_of(
      TRY(get_prototype_from_constructor(realm, args.new_target(), fallback)));
  return function;
}

Result<Value> indirect_eval(Realm& realm, Value source) {
  if (!source.is_string()) return source;
  Script* script = TRY(create_dynamic_script(realm, source.as_string()));
  return call(realm, TRY(compile_program(script, {.goal = Goal::Eval})), realm.global_object.get());
}

// ECMA-262, PerformEval
Result<Value> op_DirectEval(Realm& realm, op::DirectEval& instruction, Value environment, Value source) {
  const EvalPayload& site = instruction.payload;
  if (site.has_spread) source = source.as_object()->dense_element(0);
  if (!source.is_string()) return source.is_hole() ? Value() : source;
  Script* script = TRY(create_dynamic_script(realm, source.as_string()));
  const Ref<Script> outer = site.script;
  script->outer.set(script, outer);
  script->bindings.set(script, outer->bindings);
  const syntax::ParseOptions options{.goal = Goal::Eval,
                                     .is_strict = site.strict,
                                     .caller = site.caller.function,
                                     .caller_scope = site.caller.scope};
  return call(realm, TRY(compile_program(script, options, Environment::from_value(environment))), Value());
}

Function* create_builtin_function(Realm& realm, String* name, uint16_t length, const char* source) {
  Script* script = create_script(realm, String::empty(), String::empty());
  script->is_builtin = true;
  script->parsed->builtin_text = source;
  FunctionCode* code = FunctionCode::create(script);
  code->name.set(code, name);
  code->length = length;
  code->form = FunctionForm::kMethod;
  code->is_strict = true;
  return Function::create(code, nullptr);
}

}  // namespace tercel
