// The API's programs.

#include "engine/api/programs.h"

#include <unicode/unistr.h>

#include "engine/vm/modules/module.h"
#include "engine/vm/operations/operations.h"
#include "engine/vm/operations/sources.h"

using namespace tercel;

namespace {

// What the parser may use below its last check of the stack.
constexpr size_t kParserStackReserve = size_t{__has_feature(address_sanitizer) ? 256 : 64} << 10;

std::shared_ptr<compile::Source> decode(std::string_view utf8, const compile::SourceForm& form) {
  if (StringView(utf8).is_ascii()) return std::make_shared<compile::Source>(utf8, form);
  const icu::UnicodeString units =
      icu::UnicodeString::fromUTF8({utf8.data(), static_cast<int32_t>(utf8.size())});
  // The arena makes the text narrow if it can.
  syntax::Arena arena;
  return std::make_shared<compile::Source>(arena.copy(std::u16string_view(units.getBuffer(), units.length())),
                                           form);
}

void check(tercel_program& program) {
  const FloatMode::ForEngine float_mode;
  // On a stack whose end is not known, the check fails at once.
  const StackBounds stack = find_native_stack();
  const char* low = stack.contains(&stack) ? stack.low : reinterpret_cast<const char*>(&stack);
  std::optional<compile::SourceError> failure =
      program.source->check({.stack_limit = reinterpret_cast<uintptr_t>(low) + kParserStackReserve});
  if (!failure) return;
  const bool is_syntax = failure->kind == compile::SourceError::Kind::kSyntax;
  const auto [line, column] = program.source->locate(failure->position);
  program.message =
      failure->message.empty() ? "Maximum call stack size exceeded" : std::move(failure->message);
  program.place = {"", program.name.c_str(), line, column};
  program.error = {is_syntax ? "SyntaxError" : "RangeError",
                   {program.message.c_str(), program.message.size()},
                   &program.place,
                   is_syntax ? 1U : 0U};
}

bool is_module(const tercel_program& program) { return program.source->form().goal == syntax::Goal::Module; }

Result<Function*> link_script(Realm& realm, const tercel_program& program) {
  return compile_script(realm, program.source, String::from_utf8(program.name));
}

Result<Module*> link_module(Realm& realm, const tercel_program& program) {
  return create_source_module(realm, program.source, String::from_utf8(program.name));
}

}  // namespace

Result<std::shared_ptr<compile::Source>> tercel::source_for(Realm& realm, StringView text, String* name,
                                                            bool is_module) {
  std::shared_ptr<compile::Source> source = TRY(find_source(text, is_module));
  const tercel_options& options = Embedding::of(realm).options;
  if (options.on_program) {
    auto* program = new tercel_program{.source = source, .name = name->to_utf8()};
    call_host(options.on_program, options.hook_data, program);
    tercel_program_release(program);
  }
  return source;
}

tercel_program* tercel_program_create(const char* source, size_t size, const char* name,
                                      tercel_program_kind kind) {
  if (size > String::kMaxLength) return nullptr;
  const syntax::Goal goal = kind == TERCEL_PROGRAM_MODULE ? syntax::Goal::Module : syntax::Goal::Script;
  return new tercel_program{.source = decode({source, size}, {.goal = goal}),
                            .name = name ? name : "<anonymous>"};
}

tercel_program* tercel_program_retain(tercel_program* program) {
  ++program->holds;
  return program;
}

void tercel_program_release(tercel_program* program) {
  if (program && --program->holds == 0) delete program;
}

const tercel_error* tercel_program_check(tercel_program* program) {
  if (program->source->is_checked()) return nullptr;
  std::call_once(program->was_checked, check, *program);
  return program->error ? &*program->error : nullptr;
}

const char* tercel_program_name(tercel_program* program) { return program->name.c_str(); }

tercel_program_kind tercel_program_kind_of(tercel_program* program) {
  return is_module(*program) ? TERCEL_PROGRAM_MODULE : TERCEL_PROGRAM_SCRIPT;
}

size_t tercel_program_compiled_count(tercel_program* program) { return program->source->compiled_count(); }

bool tercel_program_save(tercel_program* program, tercel_bytes_receiver receive, void* data) {
  if (!program->source->is_checked()) return false;
  const std::vector<uint8_t> bytes = program->source->save();
  receive(data, bytes.data(), bytes.size());
  return true;
}

bool tercel_program_load(tercel_program* program, const uint8_t* bytes, size_t size) {
  return program->source->load({bytes, size});
}

tercel_status tercel_link_program(tercel_context* context, tercel_program* program, tercel_value* code) {
  return produce(context, code, [&](Embedding&, Realm& realm) -> Result<Value> {
    return is_module(*program) ? module_to_value(TRY(link_module(realm, *program)))
                               : Value::cell(TRY(link_script(realm, *program)));
  });
}

tercel_status tercel_run_program(tercel_context* context, tercel_program* program, tercel_value* result) {
  return produce(on_clean_stack(context), result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    if (!is_module(*program))
      return call(realm, TRY(link_script(realm, *program)), realm.global_object.get());
    Module* module = TRY(link_module(realm, *program));
    TRY(await_value(embedding, realm, TRY(run_module(realm, module))));
    return module_namespace(module);
  });
}
