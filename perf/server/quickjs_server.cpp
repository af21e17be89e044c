// QuickJS's side of server_bench.cpp.

#include <quickjs.h>

#include <memory>
#include <stdexcept>
#include <vector>

#include "perf/server/server.h"

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;
using Context = std::unique_ptr<JSContext, decltype(&JS_FreeContext)>;

JSValue checked(JSContext* context, JSValue value) {
  if (JS_IsException(value)) throw std::runtime_error(JS_ToCString(context, JS_GetException(context)));
  return value;
}

std::vector<uint8_t> compile(JSContext* context, const std::string& source, const char* name) {
  const JSValue code =
      checked(context, JS_Eval(context, source.c_str(), source.size(), name, JS_EVAL_FLAG_COMPILE_ONLY));
  size_t size = 0;
  uint8_t* data = JS_WriteObject(context, &size, code, JS_WRITE_OBJ_BYTECODE);
  std::vector<uint8_t> bytecode(data, data + size);
  js_free(context, data);
  JS_FreeValue(context, code);
  return bytecode;
}

JSValue run(JSContext* context, const std::vector<uint8_t>& bytecode) {
  const JSValue code = JS_ReadObject(context, bytecode.data(), bytecode.size(), JS_READ_OBJ_BYTECODE);
  return checked(context, JS_EvalFunction(context, checked(context, code)));
}

class QuickjsServer {
 public:
  explicit QuickjsServer(const Sources& sources) {
    JS_SetMemoryLimit(runtime_.get(), kMemoryLimit);
    JS_SetStripInfo(runtime_.get(), JS_STRIP_SOURCE);
    JS_SetInterruptHandler(runtime_.get(), is_late, &deadline_);
    const Context context = new_context();
    bundle_ = compile(context.get(), sources.bundle, "bundle.js");
    tenant_ = compile(context.get(), sources.tenant, "tenant.js");
  }

  std::string serve(int request) {
    deadline_ = Clock::now() + kTimeLimit;
    const Context owner = new_context();
    JSContext* context = owner.get();
    JS_FreeValue(context, run(context, bundle_));
    const JSValue handle = run(context, tenant_);
    JSValue argument = JS_NewInt32(context, request);
    const JSValue result = checked(context, JS_Call(context, handle, JS_UNDEFINED, 1, &argument));
    size_t size = 0;
    const char* text = JS_ToCStringLen(context, &size, result);
    std::string answer(text, size);
    JS_FreeCString(context, text);
    JS_FreeValue(context, result);
    JS_FreeValue(context, handle);
    return answer;
  }

 private:
  static int is_late(JSRuntime*, void* deadline) {
    return Clock::now() > *static_cast<Clock::time_point*>(deadline);
  }
  Context new_context() const { return {JS_NewContext(runtime_.get()), JS_FreeContext}; }

  std::unique_ptr<JSRuntime, decltype(&JS_FreeRuntime)> runtime_{JS_NewRuntime(), JS_FreeRuntime};
  Clock::time_point deadline_ = Clock::time_point::max();
  std::vector<uint8_t> bundle_;
  std::vector<uint8_t> tenant_;
};

}  // namespace

Server quickjs_server(const Sources& sources) {
  return [server = std::make_shared<QuickjsServer>(sources)](int request) { return server->serve(request); };
}

}  // namespace bench
