// From source text to FunctionCode: scripts, modules, evals, dynamic functions and builtins.

#include "engine/vm/operations/sources.h"
#include "engine/compiler/source_cache.h"
#include "engine/vm/core/host.h"
#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/core/linker.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/diagnostics/call_sites.h"
#include "engine/vm/diagnostics/dumps.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/diagnostics/sampler.h"
#include "engine/vm/operations/eval_cache.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

using compile::Source;
using compile::SourceCache;
using compile::SourceError;
using syntax::Goal;

namespace {

syntax::Text text_of(StringView view) {
  return view.is_wide() ? syntax::Text(view.utf16()) : syntax::Text(view.latin1());
}

// The text is copied. One token may be most of it, and is copied again before the parser next asks for room.
Result<void> make_room_to_parse(StringView text) {
  return runtime().make_room_for(size_t{text.length()} << text.is_wide());
}

Script* create_script(Realm& realm, String* name) {
  auto* script = Heap::current().make<Script>();
  script->realm.set(script, &realm);
  script->name.set(script, name);
  return script;
}

// The working memory that this thread's parse last asked for, and what it may have without asking the heap.
constinit thread_local size_t wanted_bytes = 0;
constinit thread_local size_t granted_bytes = 0;

bool may_go_on_parsing(size_t bytes) {
  runtime().count_poll();
  wanted_bytes = bytes;
  return runtime().stop_request == StopReason::kNone &&
         (bytes <= granted_bytes || Heap::current().has_room_for(bytes));
}

// Runs `step(bounds)`, which checks or compiles. That holds a lock which other threads may want, so it does
// not collect: it gives up instead, and runs again once there is room. `source` is null if the script has it.
template <class Step>
Result<void> run_compiler(Script* script, const std::shared_ptr<Source>& source, Step step) {
  const SampledWork work(Work::Kind::kCompiler, "(bytecode compiler)");
  for (size_t granted = 0;;) {
    granted_bytes = granted;
    const std::optional<SourceError> failure = step({runtime().native_stack_limit, may_go_on_parsing});
    if (!failure) return {};
    switch (failure->kind) {
      case SourceError::Kind::kTooDeep: return runtime().throw_stack_overflow();
      case SourceError::Kind::kPastLimit: return throw_range_error(*script->realm, failure->message);
      case SourceError::Kind::kSyntax: {
        if (source) TRY(script->adopt(source));
        ErrorObject* error = create_error(*script->realm, Intrinsic::kSyntaxErrorPrototype, failure->message);
        error->frames.set(error, frames_at(script, failure->position));
        return runtime().throw_value(error);
      }
      case SourceError::Kind::kStopped: break;
    }
    granted = wanted_bytes + wanted_bytes / 4;
    TRY(runtime().poll());
    TRY(runtime().make_room_for(wanted_bytes));
  }
}

Result<void> check(Script* script, std::shared_ptr<Source> source) {
  TRY(run_compiler(script, source, [&](const compile::Bounds& bounds) { return source->check(bounds); }));
  return script->adopt(std::move(source));
}

// For a script whose source has been checked.
Result<FunctionCode*> link_top_level(Script* script) {
  FunctionCode* code = create_function_code(script, script->source().root(), nullptr);
  TRY(compile_function(code));
  return code;
}

void note_maker(Script* script, const EvalRequest& request) {
  // Code that keeps making its own successor must not keep all its predecessors.
  constexpr int kMaxMakers = 8;
  if (!request.caller) return;
  const Script* parent = request.caller->script;
  int count = 1;
  for (const Script* link = parent; link->maker; link = link->maker->script) ++count;
  script->maker.set(script, count > kMaxMakers ? parent->maker.get() : request.caller);
  script->maker_position =
      count > kMaxMakers ? parent->maker_position : source_position(request.caller, request.site);
}

EvalRequest request_from_stack(Realm& realm, String* text, const compile::SourceForm& form) {
  StackWalker walker;
  for (Activation call{}; walker.next(call);) {
    if (call.code && !call.code->script->is_builtin) return {realm, text, form, call.code, call.instruction};
  }
  return {realm, text, form};
}

// The code of an `eval`, or the function of a function constructor.
Result<FunctionCode*> compile_dynamic(const EvalRequest& request) {
  // ECMA-262, HostEnsureCanCompileStrings
  if (!runtime().options.allow_eval) {
    return throw_error(request.realm, Intrinsic::kEvalErrorPrototype,
                       "Code generation from strings is not allowed here");
  }
  TRY(request.text->try_flatten());
  if (FunctionCode* known = find_evaluated(request)) return known;

  TRY(make_room_to_parse(request.text->view()));
  Script* script = create_script(request.realm, String::intern("<anonymous>"));
  script->is_dynamic = true;
  note_maker(script, request);
  const syntax::Text text = text_of(request.text->view());
  if (request.form.caller) {
    script->outer.set(script, request.caller->script);
    script->bindings.set(script, script->outer->bindings);
  }
  // A direct eval's code refers to its caller's source, so it must not outlive its script.
  TRY(check(script, request.form.caller ? std::make_shared<Source>(text, request.form)
                                        : SourceCache::of_scripts().find(text, request.form)));
  FunctionCode* code =
      request.form.goal == Goal::Function
          ? create_function_code(script, script->source().root(), String::intern("anonymous"))
          : TRY(link_top_level(script));
  remember_evaluated(request, code);
  return code;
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

Result<std::shared_ptr<Source>> find_source(StringView text, bool is_module) {
  TRY(make_room_to_parse(text));
  return SourceCache::of_hosts().find(text_of(text), {.goal = is_module ? Goal::Module : Goal::Script});
}

Result<Function*> compile_script(Realm& realm, String* source, String* name) {
  return compile_script(realm, TRY(find_source(TRY(source->try_flatten())->view(), false)), name);
}

Result<Function*> compile_script(Realm& realm, std::shared_ptr<Source> source, String* name) {
  Script* script = create_script(realm, name);
  TRY(check(script, std::move(source)));
  return Function::create(TRY(link_top_level(script)), nullptr);
}

Result<FunctionCode*> compile_module(Realm& realm, std::shared_ptr<Source> source, String* name,
                                     const syntax::ModuleSummary*& summary) {
  Script* script = create_script(realm, name);
  TRY(check(script, std::move(source)));
  summary = script->source().program().module();
  script->bindings.set(script, create_module_bindings(summary->environment));
  return link_top_level(script);
}

Result<void> compile_function(FunctionCode* code) {
  const SampledWork work(Work::Kind::kCompiler, "(bytecode compiler)");
  Script* script = code->script;
  if (!code->parsed) {
    const compile::SourceForm form{.goal = Goal::Function, .is_strict = true, .is_builtin = true};
    TRY(check(script, SourceCache::of_hosts().find(std::string_view(script->builtin_text), form)));
    code->parsed = &script->source().root();
  }
  if (!link_as_before(*code)) {
    std::shared_ptr<const Code> compiled;
    TRY(run_compiler(script, nullptr, [&](const compile::Bounds& bounds) {
      return script->source().find_code(*code->parsed, bounds, compiled);
    }));
    TRY(link(*code, std::move(compiled)));
  }
  if (wants_dump(*code, kDumpBytecode)) runtime().host->on_dump(print_bytecode(*code));
  return {};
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

  const compile::SourceForm form{.goal = Goal::Function, .parameters_end = parameters_end};
  Function* function =
      Function::create(TRY(compile_dynamic(request_from_stack(realm, TRY(text.finish()), form))), nullptr);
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
  FunctionCode* code =
      TRY(compile_dynamic(request_from_stack(realm, source.as_string(), {.goal = Goal::Eval})));
  return call(realm, Function::create(code, nullptr), realm.global_object.get());
}

// ECMA-262, PerformEval
Result<Value> op_DirectEval(Realm& realm, op::DirectEval& instruction, Value environment, Value source) {
  const EvalOperand& site = instruction.payload;
  if (site.has_spread) source = source.as_object()->dense_element(0);
  if (!source.is_string()) return source.is_hole() ? Value() : source;
  const compile::SourceForm form{.goal = Goal::Eval,
                                 .is_strict = site.strict,
                                 .caller = site.caller.function,
                                 .caller_scope = site.caller.scope};
  FunctionCode* code = TRY(compile_dynamic({realm, source.as_string(), form, running_code(), &instruction}));
  return call(realm, Function::create(code, Environment::from_value(environment)), Value());
}

Function* create_builtin_function(Realm& realm, String* name, uint16_t length, const char* source) {
  Script* script = create_script(realm, String::empty());
  script->is_builtin = true;
  script->builtin_text = source;
  FunctionCode* code = FunctionCode::create(script);
  code->name.set(code, name);
  code->length = length;
  code->form = FunctionForm::kMethod;
  code->is_strict = true;
  return Function::create(code, nullptr);
}

}  // namespace tercel
