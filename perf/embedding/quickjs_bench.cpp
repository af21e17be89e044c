// QuickJS's side of the cases that embedding_bench.cpp shares with it.

#include <benchmark/benchmark.h>
#include <quickjs.h>

#include <string_view>

namespace {

class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() {
    JS_FreeContext(context);
    JS_FreeRuntime(runtime);
  }

  JSValue evaluate(std::string_view source) const {
    return JS_Eval(context, source.data(), source.size(), "bench", JS_EVAL_TYPE_GLOBAL);
  }

  JSRuntime* runtime = JS_NewRuntime();
  JSContext* context = JS_NewContext(runtime);
};

void quickjs_runtime_for_one_sum(benchmark::State& state) {
  while (state.KeepRunning()) Engine().evaluate("1+1");
}

JSValue add(JSContext* context, JSValue, int, JSValue* arguments) {
  double left = 0;
  double right = 0;
  if (JS_ToFloat64(context, &left, arguments[0]) || JS_ToFloat64(context, &right, arguments[1]))
    return JS_EXCEPTION;
  return JS_NewFloat64(context, left + right);
}

void quickjs_script_calls_c(benchmark::State& state) {
  constexpr int kCalls = 100'000;
  const Engine engine;
  const JSValue global = JS_GetGlobalObject(engine.context);
  JS_SetPropertyStr(engine.context, global, "add", JS_NewCFunction(engine.context, add, "add", 2));
  const JSValue loop =
      engine.evaluate("n => { let sum = 0; for (let i = 0; i < n; i++) sum = add(sum, 1); }");
  JSValue count = JS_NewInt32(engine.context, kCalls);
  while (state.KeepRunningBatch(kCalls)) JS_Call(engine.context, loop, JS_UNDEFINED, 1, &count);
  JS_FreeValue(engine.context, loop);
  JS_FreeValue(engine.context, global);
}

void quickjs_c_calls_script(benchmark::State& state) {
  const Engine engine;
  const JSValue function = engine.evaluate("(a, b) => a + b");
  JSValue arguments[] = {JS_NewInt32(engine.context, 1), JS_NewInt32(engine.context, 2)};
  while (state.KeepRunning()) JS_Call(engine.context, function, JS_UNDEFINED, 2, arguments);
  JS_FreeValue(engine.context, function);
}

BENCHMARK(quickjs_runtime_for_one_sum);
BENCHMARK(quickjs_script_calls_c);
BENCHMARK(quickjs_c_calls_script);

}  // namespace
