// Input typed at a prompt.
//
// It runs as an indirect eval, inside an async arrow if it may use `await`. That leaves some of its variables
// local, so it begins by giving the global object an accessor for each. Declaring the name again replaces the
// accessor, and meanwhile a constant stays constant.

#include "engine/api/embedding.h"
#include "engine/syntax/program.h"
#include "engine/vm/operations/operations.h"
#include "engine/vm/operations/sources.h"

using namespace tercel;

namespace {

constexpr const char16_t* kBlanks = u" \t\r\n";
constexpr std::u16string_view kAsyncHead = u"(async()=>{";
constexpr std::u16string_view kAsyncTail = u"\n})()";

// A script and its tree, which borrows the text.
struct Parse {
  explicit Parse(std::u16string source)
      : text(std::move(source)),
        program(std::u16string_view(text)),
        tree(program.parse({.stack_limit = runtime().native_stack_limit})) {}

  bool ends_too_early() const {
    const auto& error = tree->error;
    if (!error) return false;
    // An unclosed call is reported just after its last token, and an unclosed comment at its start.
    size_t next = text.find_first_not_of(kBlanks, error->position);
    while (next < text.size() && text.compare(next, 2, u"//") == 0) {
      next = text.find_first_not_of(kBlanks, text.find(u'\n', next));
    }
    return next >= text.size() || text.compare(next, 2, u"/*") == 0 ||
           error->message == "Unexpected end of input";
  }

  std::u16string text;
  syntax::Program program;
  std::unique_ptr<syntax::Tree> tree;
};

std::u16string as_async(const std::u16string& input) {
  return std::u16string(kAsyncHead).append(input).append(kAsyncTail);
}

bool may_await(const std::u16string& input) { return input.find(u"await") != std::u16string::npos; }

// At a prompt, `{a: 1}` means an object rather than a block.
std::u16string prefer_object(const std::u16string& input) {
  const size_t first = input.find_first_not_of(kBlanks);
  if (first == std::u16string::npos || input[first] != '{' || input[input.find_last_not_of(kBlanks)] != '}') {
    return input;
  }
  const std::u16string expression = u"(" + input + u")";
  return Parse(as_async(expression)).tree->error ? input : expression;
}

// Statements that make the body's local variables global. In a sloppy eval, a `var` is so already.
std::u16string export_variables(const syntax::FunctionBody& body, bool is_sloppy_eval) {
  std::u16string code = body.summary->is_strict ? u"'use strict';" : u"";
  for (const syntax::Variable* variable = body.body_scope->variables; variable; variable = variable->next) {
    const syntax::BindingKind kind = variable->kind;
    const bool is_var = kind == syntax::BindingKind::Var || kind == syntax::BindingKind::Function;
    if (!syntax::is_lexical(kind) && (!is_var || is_sloppy_eval)) continue;
    const std::u16string name = variable->name->text.to_utf16();
    code.append(u"void({}).constructor.defineProperty(this,'").append(name);
    code.append(u"',{configurable:true,get:()=>").append(name);
    code.append(u",set(){").append(name).append(u"=arguments[0]}});");
  }
  return code;
}

Result<Value> evaluate(Realm& realm, const std::u16string& code) {
  return indirect_eval(realm, TRY(String::try_create(std::u16string_view(code))));
}

Thrown throw_parse_error(Realm& realm, const syntax::ParseError& error) {
  const bool is_syntax = error.kind == syntax::ParseError::Kind::Syntax;
  return is_syntax ? throw_syntax_error(realm, error.message) : runtime().throw_stack_overflow();
}

Result<Value> run_async(Embedding& embedding, Realm& realm, Parse& parse, std::u16string input) {
  const auto functions = parse.tree->function.summary->functions;
  if (functions.size() != 1 || functions[0]->end != parse.text.size() - std::size(")()") + 1) {
    return throw_syntax_error(realm, "Unexpected token '}'");
  }
  const auto arrow = parse.program.reparse(*functions[0], runtime().native_stack_limit);
  if (const auto& error = arrow->error) return throw_parse_error(realm, *error);
  const syntax::NodeList statements = arrow->function.statements;
  if (!statements.empty() && statements.back()->is(syntax::NodeKind::ExpressionStatement)) {
    input.insert(statements.back()->start - kAsyncHead.size(), u";return ");
  }
  return await_value(embedding, realm,
                     TRY(evaluate(realm, as_async(export_variables(arrow->function, false) + input))));
}

Result<Value> run_input(Embedding& embedding, Realm& realm, String* source) {
  const std::u16string input = prefer_object(source->view().to_utf16());
  if (may_await(input)) {
    Parse parse(as_async(input));
    const auto& error = parse.tree->error;
    if (!error) return run_async(embedding, realm, parse, input);
    if (Parse(input).tree->error) return throw_parse_error(realm, *error);
  }
  const Parse parse(input);
  // The compiler makes the error, with its place.
  if (parse.tree->error) return compile_script(realm, source, String::create("[input]"));
  const syntax::FunctionBody& body = parse.tree->function;
  return evaluate(realm, export_variables(body, !body.summary->is_strict) + input);
}

}  // namespace

tercel_status tercel_eval_input(tercel_context* context, const char* source, size_t size,
                                tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    return run_input(embedding, realm, TRY(string_from_host(realm, {source, size})));
  });
}

bool tercel_is_input_incomplete(tercel_context* context, const char* source, size_t size) {
  return size <= String::kMaxLength && enter(context, [&](Embedding&, Realm&) {
           const std::u16string input = String::from_utf8({source, size})->view().to_utf16();
           if (!Parse(as_async(prefer_object(input))).tree->error) return false;
           const std::u16string head(kAsyncHead);
           if (input.starts_with(u'{') && Parse(head + u"(" + input).ends_too_early()) return true;
           // A stray brace would close the arrow.
           return Parse(head + input).ends_too_early() && (may_await(input) || Parse(input).ends_too_early());
         });
}
