// QuickJS's side of the cases that embedding_bench.cpp and hosts_bench.cpp share with it.

#include <benchmark/benchmark.h>
#include <quickjs.h>

#include <string_view>

#include "perf/embedding/hosts.h"

namespace bench {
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

// ---- Classes

template <class T>
JSClassID class_id = 0;

// Null, with an exception pending, for any other value.
template <class T>
T* unwrap(JSContext* context, JSValue value) {
  return static_cast<T*>(JS_GetOpaque2(context, value, class_id<T>));
}

template <class T>
JSValue wrap(JSContext* context, const T& item) {
  const JSValue object = JS_NewObjectClass(context, static_cast<int>(class_id<T>));
  JS_SetOpaque(object, new T(item));
  return object;
}

template <class T>
JSValue get_x(JSContext* context, JSValue receiver, int, JSValue*) {
  const T* item = unwrap<T>(context, receiver);
  return item ? JS_NewFloat64(context, item->x) : JS_EXCEPTION;
}

template <class T>
JSValue set_x(JSContext* context, JSValue receiver, int, JSValue* arguments) {
  T* item = unwrap<T>(context, receiver);
  return !item || JS_ToFloat64(context, &item->x, arguments[0]) ? JS_EXCEPTION : JS_UNDEFINED;
}

JSValue new_entity(JSContext* context, JSValue, int, JSValue*) { return wrap(context, Entity()); }

JSValue damage(JSContext* context, JSValue receiver, int, JSValue* arguments) {
  auto* entity = unwrap<Entity>(context, receiver);
  double amount = 0;
  if (!entity || JS_ToFloat64(context, &amount, arguments[0])) return JS_EXCEPTION;
  return JS_NewFloat64(context, entity->damage(amount));
}

JSValue new_vec3(JSContext* context, JSValue, int, JSValue* arguments) {
  Vec3 vector{};
  if (JS_ToFloat64(context, &vector.x, arguments[0]) || JS_ToFloat64(context, &vector.y, arguments[1]) ||
      JS_ToFloat64(context, &vector.z, arguments[2]))
    return JS_EXCEPTION;
  return wrap(context, vector);
}

JSValue plus(JSContext* context, JSValue receiver, int, JSValue* arguments) {
  const Vec3* left = unwrap<Vec3>(context, receiver);
  const Vec3* right = unwrap<Vec3>(context, arguments[0]);
  return left && right ? wrap(context, left->plus(*right)) : JS_EXCEPTION;
}

// A global class with the member `x` and one method of one parameter.
template <class T>
void define_class(const Engine& engine, const char* name, JSCFunction* construct, const char* method_name,
                  JSCFunction* method) {
  JSContext* context = engine.context;
  const JSClassDef definition{
      name, [](JSRuntime*, JSValue object) { delete static_cast<T*>(JS_GetOpaque(object, class_id<T>)); }};
  JS_NewClass(engine.runtime, JS_NewClassID(&class_id<T>), &definition);
  const JSValue prototype = JS_NewObject(context);
  const JSAtom x = JS_NewAtom(context, "x");
  JS_DefinePropertyGetSet(context, prototype, x, JS_NewCFunction(context, get_x<T>, "x", 0),
                          JS_NewCFunction(context, set_x<T>, "x", 1), 0);
  JS_FreeAtom(context, x);
  JS_SetPropertyStr(context, prototype, method_name, JS_NewCFunction(context, method, method_name, 1));
  JS_SetClassProto(context, class_id<T>, prototype);
  const JSValue global = JS_GetGlobalObject(context);
  JS_SetPropertyStr(context, global, name,
                    JS_NewCFunction2(context, construct, name, 3, JS_CFUNC_constructor, 0));
  JS_FreeValue(context, global);
}

// Frees the argument.
double call_for_number(JSContext* context, JSValue function, JSValue argument) {
  double result = 0;
  if (JS_ToFloat64(context, &result, JS_Call(context, function, JS_UNDEFINED, 1, &argument))) std::abort();
  JS_FreeValue(context, argument);
  return result;
}

void hot_loop(benchmark::State& state, const char* source) {
  const Engine engine;
  define_class<Entity>(engine, "Entity", new_entity, "damage", damage);
  define_class<Vec3>(engine, "Vec3", new_vec3, "plus", plus);
  const JSValue loop = engine.evaluate(source);
  while (state.KeepRunningBatch(kTurns)) {
    if (call_for_number(engine.context, loop, JS_NewInt32(engine.context, kTurns)) != kTurns) std::abort();
  }
  JS_FreeValue(engine.context, loop);
}

void quickjs_numeric_member(benchmark::State& state) { hot_loop(state, kMemberLoop); }
void quickjs_numeric_method(benchmark::State& state) { hot_loop(state, kMethodLoop); }
void quickjs_method_makes_object(benchmark::State& state) { hot_loop(state, kNewObjectLoop); }

// ---- Rows

// `put(object, index, value)` adds one field.
template <class Put>
void pass_rows(benchmark::State& state, const Engine& engine, Put put) {
  JSContext* context = engine.context;
  const std::vector<Row> rows = make_rows();
  const JSValue score = engine.evaluate(kScore);
  while (state.KeepRunningBatch(kRows)) {
    score_rows(rows, [&](const Row& row) {
      const JSValue object = JS_NewObject(context);
      put(object, 0, JS_NewInt32(context, row.id));
      put(object, 1, JS_NewStringLen(context, row.name.data(), row.name.size()));
      put(object, 2, JS_NewStringLen(context, row.country.data(), row.country.size()));
      put(object, 3, JS_NewFloat64(context, row.price));
      put(object, 4, JS_NewInt32(context, row.quantity));
      put(object, 5, JS_NewBool(context, row.active));
      return call_for_number(context, score, object);
    });
  }
  JS_FreeValue(context, score);
}

void quickjs_row_by_names(benchmark::State& state) {
  const Engine engine;
  pass_rows(state, engine, [&](JSValue object, size_t index, JSValue value) {
    JS_SetPropertyStr(engine.context, object, kRowKeys[index], value);
  });
}

void quickjs_row_by_atoms(benchmark::State& state) {
  const Engine engine;
  std::array<JSAtom, kRowKeys.size()> atoms{};
  for (size_t i = 0; i < atoms.size(); ++i) atoms[i] = JS_NewAtom(engine.context, kRowKeys[i]);
  pass_rows(state, engine, [&](JSValue object, size_t index, JSValue value) {
    JS_DefinePropertyValue(engine.context, object, atoms[index], value, JS_PROP_C_W_E);
  });
  for (const JSAtom atom : atoms) JS_FreeAtom(engine.context, atom);
}

BENCHMARK(quickjs_runtime_for_one_sum);
BENCHMARK(quickjs_script_calls_c);
BENCHMARK(quickjs_c_calls_script);
BENCHMARK(quickjs_numeric_member);
BENCHMARK(quickjs_numeric_method);
BENCHMARK(quickjs_method_makes_object);
BENCHMARK(quickjs_row_by_names);
BENCHMARK(quickjs_row_by_atoms);

}  // namespace
}  // namespace bench
