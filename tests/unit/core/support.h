#pragma once

#include <gtest/gtest.h>

#include "engine/api/embedding.h"
#include "engine/builtins/common/builtin.h"
#include "tiers/control/create_tiers.h"

namespace tercel {

// A runtime that stays entered, so that a test can mix scripts with the engine's own functions.
class Engine {
 public:
  explicit Engine(const RuntimeOptions& options = {}) : runtime_(Runtime::create(options)) {
    scope_.emplace(*runtime_);
    tercel_options hooks{.hook_data = this};
    hooks.on_dump = [](void* self, const char* text, size_t size) {
      static_cast<Engine*>(self)->dump.append(text, size);
    };
    runtime_->host = &embedding_.emplace(*runtime_, hooks);
    // Otherwise each call of the API would take its own frame for the top of the stack.
    embedding_->call_depth = 1;
    install_tiers(*runtime_);
    context_ = tercel_context_create(reinterpret_cast<tercel_runtime*>(runtime_->host));
    runtime_->host_realm = &realm();
  }
  ~Engine() {
    if (embedding_) embedding_->root.reset();
    scope_.reset();
    Runtime::destroy(runtime_);
  }

  tercel_context* context() const { return context_; }
  Realm& realm() const { return *HostContext::of(context_).realm(); }

  Value eval(std::string_view source) const {
    tercel_value result{};
    if (tercel_eval(context_, source.data(), source.size(), "test", &result) != TERCEL_OK)
      ADD_FAILURE() << tercel_describe_error(context_, tercel_take_exception(context_))->message.data;
    const Value value = Embedding::of(realm()).handles.get(result);
    tercel_release(context_, result);
    return value;
  }
  Object* object(std::string_view source) const { return eval(source).as_object(); }
  std::string text(std::string_view source) const {
    return to_string(realm(), eval(source)).value()->to_utf8();
  }
  void define(const char* name, NativeBody body) const {
    realm().global_object->put(PropertyKey::from_text(name), NativeFunction::create(realm(), body, 0));
  }

  std::string dump;

 private:
  Runtime* runtime_;
  std::optional<Runtime::Entered> scope_;
  std::optional<Embedding> embedding_;
  tercel_context* context_ = nullptr;
};

class CoreTest : public testing::Test, protected Engine {};

}  // namespace tercel
