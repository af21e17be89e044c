#include <gtest/gtest.h>

#include <string>

#include "engine/syntax/line_table.h"
#include "engine/syntax/program.h"

namespace tercel::syntax {
namespace {

uintptr_t stack_limit() {
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - uintptr_t{512} * 1024;
}

std::string repeat(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; i++) result += text;
  return result;
}

struct Parsed {
  explicit Parsed(std::string text, ParseOptions options = {})
      : source(std::move(text)), program(std::string_view(source)) {
    options.stack_limit = stack_limit();
    tree = program.parse(options);
  }

  const FunctionSummary& function(size_t index) const { return *tree->function.summary->functions[index]; }
  std::unique_ptr<Tree> reparse(const FunctionSummary& summary) {
    return program.reparse(summary, stack_limit());
  }

  std::string source;
  Program program;
  std::unique_ptr<Tree> tree;
};

std::string error_of(std::string source, ParseOptions options = {}) {
  const Parsed parsed(std::move(source), options);
  return parsed.tree->error.value_or(ParseError()).message;
}

const Variable& variable(const Scope* scope, std::string_view name) {
  const Variable* found = scope->variables;
  while (found->name->text != Text(name)) found = found->next;
  return *found;
}

const Node* operand(const Node* statement) { return statement->as<Unary>()->operand; }

TEST(Parser, AcceptsAmbiguousForms) {
  for (const char* source :
       {"#!shell\n<!-- a\n--> b", "let\nlet_", "if (a) let\nb", "for (async of => 1;;);",
        "async\nfunction f() {}", "({a = 1}) => a; [{a = 1}] = b", "a = b ? (c) : d => e",
        "f() = 1; f()++; for (f() in x);", "x = a /b/ c; /=/.test(x)", "a?.5:1", "try {} catch (e) { var e }",
        "{ function f() {} function f() {} }", "class A { get; static; async\nx() {} static async *#y() {} }",
        "t`\\u`", "{ using a = b; using\nc }", "a: b: while (1) continue a"}) {
    EXPECT_EQ(error_of(source), "") << source;
  }
}

TEST(Parser, ReportsEarlyErrors) {
  const std::pair<const char*, const char*> cases[] = {
      {"{ { var a } let a }", "Identifier 'a' has already been declared"},
      {"function f(a = 1) { let a }", "Identifier 'a' has already been declared"},
      {"({a = 1})", "Invalid shorthand property initializer"},
      {"(a.b) => 1", "Illegal property in declaration context"},
      {"a ?? b || c", "Unexpected token '||'"},
      {"'use strict'; f() = 1", "Invalid left-hand side in assignment"},
      {"function f() { '\\01'; 'use strict' }", "Octal escape sequences are not allowed in strict mode."},
      {"function* g() { (a = yield) => 1 }", "Yield expression not allowed in formal parameter"},
      {"class A { m() { this.#x } }", "Private field '#x' must be declared in an enclosing class"},
      {"class A { constructor() { super() } }", "'super' keyword unexpected here"},
      {"a: { continue a }", "Illegal continue statement: 'a' does not denote an iteration statement"},
      {"1__0", "Only one underscore is allowed as numeric separator"},
  };
  for (const auto& [source, message] : cases) EXPECT_EQ(error_of(source), message) << source;
}

TEST(Parser, ReadsNumbers) {
  const std::pair<const char*, double> cases[] = {{"0b1_0110", 22}, {"0o17", 15},  {"017", 15},
                                                  {"019.5", 19.5},  {"0xfF", 255}, {".5e1", 5},
                                                  {"0.017", 0.017}, {"0e1", 0}};
  for (const auto& [source, value] : cases) {
    const Parsed parsed(source);
    EXPECT_EQ(operand(parsed.tree->function.statements[0])->as<Number>()->value, value) << source;
  }
}

TEST(Parser, ReadsUtf16) {
  const std::u16string_view source = u"var \U00010480\\u0061 = '\u4e2d';\u2028x\r\ny";
  Program program(source);
  const auto tree = program.parse({});
  ASSERT_FALSE(tree->error);
  EXPECT_EQ(tree->function.scope->variables->name->text.to_utf16(), u"\U00010480a");
  EXPECT_EQ(LineTable(source).locate(source.size() - 1).line, 3U);
  EXPECT_EQ(LineTable(source).locate(4).column, 5U);
}

TEST(Parser, LoopsOverChainsAndRefusesDeepNesting) {
  for (const char* link : {"a+", "a.", "a?b:", "if(a)b;else "})
    EXPECT_EQ(error_of(repeat(link, 100000) + "a"), "");
  for (const char* opener :
       {"(", "[", "{", "!", "a=>", "a**", "new ", "class a extends ", "function f(){", "`${"}) {
    const Parsed parsed(repeat(opener, 100000));
    EXPECT_EQ(parsed.tree->error.value_or(ParseError()).kind, ParseError::Kind::TooDeep) << opener;
  }
}

TEST(Parser, LimitsArgumentsAndParameters) {
  EXPECT_EQ(error_of("f(" + repeat("a,", 65535) + ")"), "");
  EXPECT_NE(error_of("f(" + repeat("a,", 65536) + ")"), "");
  EXPECT_EQ(error_of("function f(" + repeat("a,", 65535) + "){}"), "");
  EXPECT_NE(error_of("function f(" + repeat("a,", 65536) + "){}"), "");
}

TEST(Parser, KeepsTheParametersOfANewFunctionApart) {
  EXPECT_EQ(error_of("function f(a\n) {\n}", {.goal = Goal::Function, .parameters_end = 13}), "");
  EXPECT_NE(error_of("function f(/*\n) {\n*/){}", {.goal = Goal::Function, .parameters_end = 14}), "");
}

TEST(Scopes, CaptureOnlyWhatInnerFunctionsUse) {
  Parsed parsed(
      "function f(a, b) { var once = 1, twice = 1; while (a) var looped = 1;"
      "  return (c = b) => { twice++; return once + looped } }");
  const auto tree = parsed.reparse(parsed.function(0));
  const Scope* scope = tree->function.scope;
  EXPECT_EQ(variable(scope, "a").location, Location::Register);
  EXPECT_EQ(variable(scope, "b").location, Location::Environment);
  EXPECT_FALSE(variable(scope, "once").is_reassigned);
  EXPECT_TRUE(variable(scope, "twice").is_reassigned);
  EXPECT_TRUE(variable(scope, "looped").is_reassigned);
  EXPECT_EQ(parsed.function(0).functions[0]->outer, scope->environment);
}

TEST(Scopes, CheckInitializationOnlyWhereItIsInDoubt) {
  Parsed parsed("function f() { () => x; let x; () => x; function g() { return x } }");
  const auto needs_check = [&](size_t index) {
    const auto tree = parsed.reparse(*parsed.function(0).functions[index]);
    return operand(tree->function.statements[0])->as<Identifier>()->needs_check;
  };
  EXPECT_TRUE(needs_check(0));
  EXPECT_FALSE(needs_check(1));
  EXPECT_TRUE(needs_check(2));
}

TEST(Scopes, EvalSeesTheScopesAroundIt) {
  Parsed parsed("function f() { let seen; { let unseen } eval('') }");
  const FunctionSummary& caller = parsed.function(0);
  ASSERT_EQ(caller.scopes.size(), 1U);
  const ParseOptions options{.goal = Goal::Eval, .caller = &caller, .caller_scope = caller.scopes[0]};
  const Parsed code("seen; new.target", options);
  EXPECT_EQ(operand(code.tree->function.statements[0])->as<Identifier>()->variable->environment,
            caller.scopes[0]);
  EXPECT_EQ(error_of("var seen", options), "Identifier 'seen' has already been declared");
}

TEST(Modules, ListImportsAndExports) {
  const Parsed parsed(
      "import a, {'b c' as b} from 'm'; export {b}; export * from 'm'; export let c = await a",
      {.goal = Goal::Module});
  const ModuleSummary& module = *parsed.program.module();
  EXPECT_EQ(module.requests.size(), 1U);
  EXPECT_EQ(module.imports.size(), 2U);
  EXPECT_EQ(module.indirect_exports.at(0).import_name->text.to_utf8(), "b c");
  EXPECT_TRUE(module.environment->find(module.local_exports.at(0).local_name)->is_exported);
  EXPECT_TRUE(parsed.tree->function.summary->is_async);
}

}  // namespace
}  // namespace tercel::syntax
