// Modules, promises, jobs and the other hooks.

#include "tests/unit/api/support.h"

namespace tercel {
namespace {

using Modules = ApiTest;

TEST_F(Modules, NeedNoLoaderForWhatTheContextKnows) {
  const Value exports = context_.object();
  exports.set("square", [](double x) { return x * x; });
  context_.define_module("math", exports);
  EXPECT_EQ(context_.eval_module("import {square} from 'math'; export const a = await square(3)", "a")
                .get<int>("a"),
            9);
  EXPECT_EQ(run("import('a').then(module => module.a)"), "9");
  EXPECT_EQ(run("import('fs')"), "Error: Cannot import 'fs': the host has no such module");
  EXPECT_EQ(failure_of([&] { context_.eval_module("throw new URIError('early')", "b"); }), "URIError: early");
}

TEST(Loader, MayAnswerLater) {
  std::vector<Import> waiting;
  const Runtime runtime({.on_import = [&](Import import) { waiting.push_back(std::move(import)); }});
  const Context context(runtime);
  const Value promise = context.eval("import('./a').then(module => module.sum)", "main.js");
  const std::map<std::string, std::string> sources{
      {"./a", "import b from './b' with {type: 'json'}; import './a'; export const sum = b[0] + b[1]"},
      {"./b", "[1, 2]"}};
  std::string log;
  for (context.run_jobs(); !waiting.empty(); context.run_jobs()) {
    runtime.collect_garbage();
    for (const Import& import : std::exchange(waiting, {})) {
      log += import.referrer() + ">" + import.specifier() + (import.is_json() ? "(json) " : " ");
      import.resolve(import.specifier(), sources.at(import.specifier()));
      EXPECT_EQ(failure_of([&] { import.reject({"Error", ""}); }),
                "TypeError: The import has been answered already");
    }
  }
  EXPECT_EQ(log, "main.js>./a ./a>./b(json) ./a>./a ");
  EXPECT_EQ(promise.await<int>(), 3);
}

TEST(Loader, FailuresReachTheScript) {
  const Runtime runtime({.on_import = [](const Import& import) {
    if (import.specifier() == "thrown") throw std::runtime_error("offline");
    if (import.specifier() == "refused") return import.reject({"TypeError", "not allowed"});
    import.resolve("broken", "export export");
  }});
  const Context context(runtime);
  EXPECT_EQ(run(context, "import('thrown')"), "Error: offline");
  EXPECT_EQ(run(context, "import('refused')"), "TypeError: not allowed");
  EXPECT_EQ(run(context, "import('broken').catch(error => error.name)"), "SyntaxError");
}

using Promises = ApiTest;

TEST_F(Promises, AreSettledByTheHost) {
  std::vector<Promise> pending;
  context_.set("fetch", [&](const Context& context) { return pending.emplace_back(context); });
  const Value result =
      context_.eval("(async () => await fetch() + await fetch().catch(error => error.message))()");
  EXPECT_EQ(failure_of([&] { result.await(); }),
            "Error: The promise is pending, and no job or timer is left that could settle it");
  pending.at(0).resolve("a");
  pending.at(0).resolve("ignored");
  context_.run_jobs();
  pending.at(1).reject({"Error", "b"});
  EXPECT_EQ(result.await<std::string>(), "ab");
}

TEST_F(Promises, AwaitRunsTimersButNotInsideAHostFunction) {
  context_.install_library();
  EXPECT_EQ(run("new Promise(resolve => setTimeout(resolve, 2, 'rang'))"), "rang");
  context_.set("block", [](const Value& value) { return value.await(); });
  EXPECT_EQ(run("block(1)"), "TypeError: The host cannot run jobs or await inside a callback");
}

TEST_F(Promises, AContextCannotClearAnothersTimer) {
  const Context other(runtime_);
  context_.install_library();
  other.install_library();
  const Value rang = context_.eval("new Promise(resolve => setTimeout(resolve, 1, true))");
  other.eval("for (let id = 0; id < 10; id++) clearTimeout(id)");
  EXPECT_TRUE(rang.await<bool>());
}

TEST(Hooks, ReportARejectionOnceAfterTheJobs) {
  std::string log;
  const Runtime runtime({.on_unhandled_rejection = [&](const Error& error) { log += error.message(); }});
  const Context context(runtime);
  context.eval(
      "Promise.reject(Error('lost')); var late = Promise.reject(Error('caught'));"
      "Promise.resolve().then(() => {}).then(() => late.catch(() => {}))");
  EXPECT_EQ(log, "");
  context.run_jobs();
  EXPECT_EQ(run(context, "Promise.reject(Error('awaited'))"), "Error: awaited");
  EXPECT_EQ(log, "lost");
}

TEST(Hooks, ReceiveTheConsoleAndTheTrace) {
  std::string log;
  const Runtime runtime({
      .trace = TERCEL_TRACE_GC,
      .on_log = [&](tercel_log_level level,
                    std::string_view text) { log.append(std::to_string(level)).append(text); },
      .on_trace = [&](const tercel_trace_event& event) { log += event.event; },
  });
  const Context context(runtime);
  context.install_library(TERCEL_LIBRARY_CONSOLE);
  context.eval("console.log('%d items', 2, [1]); console.error('|')");
  runtime.collect_garbage();
  EXPECT_EQ(log, "12 items [ 1 ]3|gc");
}

TEST(Options, CanForbidEval) {
  const Runtime runtime({.allow_eval = false});
  const Context context(runtime);
  for (const char* source :
       {"eval('1')", "(0, eval)('1')", "Function('')", "(async () => {}).constructor('')"}) {
    EXPECT_TRUE(run(context, source).starts_with("EvalError")) << source;
  }
}

}  // namespace
}  // namespace tercel
