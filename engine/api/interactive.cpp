// Input typed at a prompt.
//
// It runs as a script, once earlier declarations of its names are out of the way. Its `import` declarations
// are taken out and run first, as a module. If it uses `await` it runs inside an async arrow. The variables
// of that module and that arrow are not global, so the global object gets an accessor for each.

#include "engine/api/embedding.h"
#include "engine/syntax/lexer.h"
#include "engine/syntax/program.h"
#include "engine/vm/diagnostics/call_sites.h"
#include "engine/vm/modules/module_record.h"
#include "engine/vm/operations/operations.h"
#include "engine/vm/operations/sources.h"

using namespace tercel;

namespace {

using syntax::Token;

constexpr const char16_t* kBlanks = u" \t\r\n";
// The arrow is called with declare_variable.
constexpr std::u16string_view kAsyncHead = u"(async $tercel$declare=>{";
constexpr std::u16string_view kAsyncTail = u"\n})";
constexpr std::u16string_view kReturn = u";return ";
// Its address is the purpose of a context's count of inputs.
constexpr char kInputCount = 0;

// A script or module and its tree, which borrows the text.
struct Parse {
  explicit Parse(std::u16string source, syntax::Goal goal = syntax::Goal::Script)
      : text(std::move(source)),
        program(std::u16string_view(text)),
        tree(program.parse({.goal = goal, .stack_limit = runtime().native_stack_limit})) {}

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

// ---- Imports

// Where the `import` declaration at `start` ends, or a faulty one might. Nothing if there is none.
std::optional<size_t> end_of_import(std::u16string_view text, size_t start) {
  syntax::Arena arena;
  syntax::NameTable names(arena);
  const syntax::Lexer lexer(text, names, true);
  syntax::Lexeme token{.end = static_cast<uint32_t>(start)};
  const auto next = [&] {
    lexer.scan(token.end, token);
    return token.type;
  };
  const auto skip_to = [&](Token wanted) {
    while (token.type != wanted && token.type != Token::End && token.type != Token::Illegal) next();
    return token.type == wanted;
  };
  if (next() != Token::Import || next() == Token::Dot || token.type == Token::LeftParen) return std::nullopt;
  if (token.type == Token::Identifier && next() == Token::Comma) next();
  // A name in braces may be a string too.
  if ((token.type == Token::LeftBrace && !skip_to(Token::RightBrace)) || !skip_to(Token::String))
    return text.size();
  size_t end = token.end;
  if (next() == Token::With && next() == Token::LeftBrace) {
    if (!skip_to(Token::RightBrace)) return text.size();
    end = token.end;
  }
  return end;
}

// Moves the `import` declarations out of the input. Blanks fill the gaps in both, so that all keeps its
// place. The result is empty if there are none.
std::u16string take_imports(std::u16string& input) {
  std::u16string imports;
  while (input.find(u"import") != std::u16string::npos) {
    const auto error = Parse(as_async(input)).tree->error;
    const size_t start = error ? error->position - kAsyncHead.size() : input.size();
    const std::optional<size_t> end = start < input.size() ? end_of_import(input, start) : std::nullopt;
    if (!end) break;
    if (!imports.empty()) imports += u';';
    while (imports.size() < start) imports += input[imports.size()] == u'\n' ? u'\n' : u' ';
    imports.append(input, start, *end - start);
    std::replace_if(
        input.begin() + start, input.begin() + *end, [](char16_t unit) { return unit != u'\n'; }, u' ');
    input[start] = u';';
  }
  return imports;
}

// ---- Declarations

// Makes way for a new declaration of a name. A `var` may take over an old `var`, with its value.
void forget_variable(Realm& realm, PropertyKey name, bool keeps_var) {
  if (const Value old = realm.lexical_bindings->peek(name); old.is_cell()) {
    realm.lexical_bindings->ordinary_delete_property(name);
    old.as<Binding>()->retire();
  }
  Object* global = realm.global_object;
  const std::optional<Property> property = global->find_own(name);
  // What is not enumerable is a builtin, and not a variable.
  if (!property || !(property->attributes & kEnumerable) || (keeps_var && !property->is_accessor())) return;
  if (property->is_writable()) global->put(name, global->load(*property));
  global->ordinary_delete_property(name);
}

Result<Value> refuse_assignment(Realm& realm, CallArgs) {
  return throw_type_error(realm, "Assignment to constant variable.");
}

// Without a setter it is a constant.
Result<void> define_variable(Realm& realm, PropertyKey name, Value getter, Value setter = {}) {
  forget_variable(realm, name, false);
  if (setter.is_undefined()) setter = NativeFunction::create(realm, refuse_assignment, 1);
  return realm.global_object->define_property_or_throw(
      realm, name, PropertyDescriptor::accessor(getter, setter, kEnumerable | kConfigurable));
}

// (name, getter, setter)
Result<Value> declare_variable(Realm& realm, CallArgs args) {
  TRY(define_variable(realm, TRY(to_property_key(realm, args[0])), TRY(require_callable(realm, args[1])),
                      is_callable(args[2]) ? args[2] : Value()));
  return Value::undefined();
}

Result<Value> read_import(Realm&, CallArgs args) { return args.captured().as<Binding>()->value.get(); }

// What the top level of a body declares.
std::vector<const syntax::Variable*> variables_of(const syntax::FunctionBody& body) {
  std::vector<const syntax::Variable*> variables;
  for (const syntax::Variable* variable = body.body_scope->variables; variable; variable = variable->next) {
    const syntax::BindingKind kind = variable->kind;
    if (syntax::is_lexical(kind) || kind == syntax::BindingKind::Var || kind == syntax::BindingKind::Function)
      variables.push_back(variable);
  }
  return variables;
}

// Statements that make the async arrow's variables global.
std::u16string export_variables(const syntax::FunctionBody& body) {
  std::u16string code = body.summary->is_strict ? u"'use strict';" : u"";
  for (const syntax::Variable* variable : variables_of(body)) {
    const std::u16string name = variable->name->text.to_utf16();
    code.append(u"$tercel$declare('").append(name).append(u"',()=>").append(name);
    if (variable->kind != syntax::BindingKind::Const)
      code.append(u",$tercel$new=>").append(name).append(u"=$tercel$new");
    code.append(u");");
  }
  return code;
}

// ---- Running

// One input.
class Evaluation {
 public:
  Evaluation(Embedding& embedding, Realm& realm) : embedding_(embedding), realm_(realm) {
    const Value earlier = embedding.context_value(realm, &kInputCount);
    const int64_t count = earlier.is_number() ? static_cast<int64_t>(earlier.as_number()) + 1 : 1;
    embedding.set_context_value(realm, &kInputCount, Value::integer(count));
    name_ = String::from_utf8("[input " + std::to_string(count) + "]");
  }

  Result<Value> run(std::u16string input) {
    if (const std::u16string imports = take_imports(input); !imports.empty()) TRY(run_imports(imports));
    const std::u16string code = prefer_object(input);
    if (may_await(code)) {
      Parse parse(as_async(code));
      const auto& error = parse.tree->error;
      if (!error) return run_async(parse, code);
      if (Parse(code).tree->error) return throw_parse_error(input, *error);
    }
    Function* script = TRY(compile(code));
    if (code != input) script->code()->script->hide(0, 1);
    const Parse parse(code);
    if (const auto& error = parse.tree->error) return throw_parse_error(input, *error);
    for (const syntax::Variable* variable : variables_of(parse.tree->function)) {
      if (variable->is_only_hoisted) continue;
      forget_variable(realm_, PropertyKey::from_text(std::u16string_view(variable->name->text.to_utf16())),
                      !syntax::is_lexical(variable->kind));
    }
    return call(realm_, script, realm_.global_object.get());
  }

 private:
  Result<Function*> compile(const std::u16string& code) {
    return compile_script(realm_, TRY(String::try_create(std::u16string_view(code))), name_);
  }

  // For an error that was found inside the async arrow. Its place is given in the input as it was typed.
  Thrown throw_parse_error(const std::u16string& input, const syntax::ParseError& found) {
    if (found.kind != syntax::ParseError::Kind::Syntax) return runtime().throw_stack_overflow();
    std::u16string blanks = input;
    std::ranges::replace_if(blanks, [](char16_t unit) { return unit != u'\n'; }, u' ');
    Script* place = TRY(compile(blanks))->code()->script;
    ErrorObject* error = create_error(realm_, Intrinsic::kSyntaxErrorPrototype, found.message);
    error->frames.set(error, frames_at(place, std::min(found.position - kAsyncHead.size(), input.size())));
    return runtime().throw_value(error);
  }

  Result<void> run_imports(const std::u16string& imports) {
    Module* module =
        TRY(create_source_module(realm_, TRY(find_source(std::u16string_view(imports), true)), name_));
    TRY(await_value(embedding_, realm_, TRY(run_module(realm_, module))));
    for (size_t i = 0; i < module->imports.size(); ++i) {
      const PropertyKey name = module->imports[i].local_name;
      const Value binding = module->code->script->bindings->peek(name);
      TRY(define_variable(realm_, name, NativeFunction::closure(realm_, read_import, 0, binding)));
    }
    return {};
  }

  Result<Value> run_async(Parse& parse, std::u16string input) {
    const auto functions = parse.tree->function.summary->functions;
    if (functions.size() != 1 || functions[0]->end != parse.text.size() - 1)
      return throw_syntax_error(realm_, "Unexpected token '}'");
    const auto arrow = parse.program.reparse(*functions[0], runtime().native_stack_limit);
    if (const auto& error = arrow->error) return throw_parse_error(input, *error);
    const syntax::NodeList statements = arrow->function.statements;
    const bool has_value =
        !statements.empty() && statements.back()->is(syntax::NodeKind::ExpressionStatement);
    if (has_value) input.insert(statements.back()->start - kAsyncHead.size(), kReturn);
    const std::u16string exports = export_variables(arrow->function);
    Function* script = TRY(compile(as_async(exports + input)));
    script->code()->script->hide(0, kAsyncHead.size() + exports.size());
    if (has_value) script->code()->script->hide(exports.size() + statements.back()->start, kReturn.size());
    const Value function = TRY(call(realm_, script, realm_.global_object.get()));
    return await_value(
        embedding_, realm_,
        TRY(call(realm_, function, Value(), {NativeFunction::create(realm_, declare_variable, 3)})));
  }

  Embedding& embedding_;
  Realm& realm_;
  String* name_;
};

}  // namespace

tercel_status tercel_eval_input(tercel_context* context, const char* source, size_t size,
                                tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    return Evaluation(embedding, realm).run(TRY(string_from_host(realm, {source, size}))->view().to_utf16());
  });
}

bool tercel_is_input_incomplete(tercel_context* context, const char* source, size_t size) {
  return size <= String::kMaxLength && enter(context, [&](Embedding&, Realm&) {
           std::u16string input = String::from_utf8({source, size})->view().to_utf16();
           if (const Parse imports(take_imports(input), syntax::Goal::Module); imports.tree->error)
             return imports.ends_too_early();
           if (!Parse(as_async(prefer_object(input))).tree->error) return false;
           const std::u16string head(kAsyncHead);
           if (input.starts_with(u'{') && Parse(head + u"(" + input).ends_too_early()) return true;
           // A stray brace would close the arrow.
           return Parse(head + input).ends_too_early() && (may_await(input) || Parse(input).ends_too_early());
         });
}

tercel_status tercel_lexical_names(tercel_context* context, tercel_value* result) {
  return produce(context, result, [&](Embedding&, Realm& realm) -> Result<Value> {
    ValueVector keys;
    realm.lexical_bindings->ordinary_own_keys(keys);
    Array* names = Array::create(realm);
    for (const Value packed : keys) TRY(names->push(PropertyKey::unpack(packed).to_value()));
    return names;
  });
}
