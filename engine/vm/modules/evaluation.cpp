// Running linked modules in order, with cycles and top-level await.

#include <algorithm>
#include <atomic>

#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/modules/foreign_modules.h"

namespace tercel {

namespace {

using Status = Module::Status;

// Only the order of its values matters, so all runtimes may share it.
std::atomic<uint64_t> async_evaluation_count = 0;

Result<void> on_async_body_settled(Realm& realm, Value module, Value result, Value is_rejected);

// A module has no root until its Evaluation has left its cycle. Its dependencies may settle before that: a
// body can wait in a host function, while another fiber runs jobs.
Module* root_of(Module* module) { return module->cycle_root ? module->cycle_root.get() : module; }

// ECMA-262, ExecuteModule, for a module with no top-level await
Result<void> execute(Module* module) {
  if (is_open(*module)) return run_open_module(module);
  if (module->body) TRY(module->body->resume(ResumeMode::kNext, Value()));
  return {};
}

// ECMA-262, ExecuteAsyncModule
Result<void> execute_async(Module* module) {
  Realm& realm = *module->realm;
  AsyncCall* body = module->body;
  body->promise.set(body, Promise::create(realm));
  body->promise->when_settled(realm, on_async_body_settled, Value::cell(module));
  return AsyncCall::continue_with(realm, body, Value(), Value::boolean(false));
}

void mark_failed(Module* module, Value error) {
  module->status = Status::kEvaluated;
  module->async_order = 0;
  module->has_failed = true;
  module->evaluation_error.set(module, error);
}

Result<void> finish_async(Module* module) {
  module->status = Status::kEvaluated;
  module->async_order = 0;
  if (!module->top_level_promise) return {};
  return module->top_level_promise->resolve(*module->realm, Value());
}

// ECMA-262, AsyncModuleExecutionRejected
void fail_async(Module* origin, Value error) {
  std::vector<Ref<Module>> pending = {origin};
  while (!pending.empty()) {
    Module* module = pending.back();
    pending.pop_back();
    if (module->status == Status::kEvaluated) continue;
    mark_failed(module, error);
    if (module->top_level_promise) module->top_level_promise->reject(*module->realm, error);
    pending.insert(pending.end(), module->async_parents.rbegin(), module->async_parents.rend());
  }
}

// ECMA-262, GatherAvailableAncestors, in the order in which they run
std::vector<Module*> available_ancestors(Module* origin) {
  std::vector<Module*> available;
  std::vector<Module*> pending = {origin};
  while (!pending.empty()) {
    const Module* module = pending.back();
    pending.pop_back();
    for (Module* parent : module->async_parents) {
      if (root_of(parent)->has_failed || parent->has_failed || --parent->pending_dependencies > 0) continue;
      // Its Evaluation waits, and will run it.
      if (parent->async_order == 0) continue;
      available.push_back(parent);
      if (!parent->has_top_level_await) pending.push_back(parent);
    }
  }
  std::sort(available.begin(), available.end(),
            [](const Module* left, const Module* right) { return left->async_order < right->async_order; });
  return available;
}

// ECMA-262, AsyncModuleExecutionFulfilled
Result<void> on_async_body_settled(Realm& realm, Value module, Value result, Value is_rejected) {
  auto* settled = module.as<Module>();
  if (settled->status == Status::kEvaluated) return {};
  if (is_rejected.is_true()) {
    fail_async(settled, result);
    return {};
  }
  TRY(finish_async(settled));
  for (Module* ancestor : available_ancestors(settled)) {
    if (ancestor->status == Status::kEvaluated) continue;
    if (ancestor->has_top_level_await) {
      TRY(execute_async(ancestor));
    } else if (execute(ancestor).threw()) {
      fail_async(ancestor, TRY(runtime().catch_exception()));
    } else {
      TRY(finish_async(ancestor));
    }
  }
  keep_alive(settled);
  return {};
}

// ECMA-262, InnerModuleEvaluation: Tarjan's search for cycles. The path is a list rather than the native
// stack, so a chain of imports may be of any length.
class Evaluation {
 public:
  Result<void> run(Module* root) {
    TRY(enter(root));
    while (!path_.empty()) {
      Visit& visit = path_.back();
      Module* module = visit.module;
      if (module->has_failed) return runtime().throw_value(module->evaluation_error.get());
      if (visit.next_dependency == module->dependencies.size()) {
        TRY(leave(module, visit.index));
        path_.pop_back();
      } else if (Module* dependency = module->dependencies[visit.next_dependency].module;
                 dependency->status == Status::kLinked) {
        TRY(enter(dependency));
      } else {
        ++visit.next_dependency;
        TRY(depend_on(module, dependency));
      }
    }
    return {};
  }

  // Records the error in each module that run() left unfinished.
  void fail(Value error) {
    for (Module* module : stack_) mark_failed(module, error);
  }

 private:
  struct Visit {
    Module* module;
    uint32_t index;
    size_t next_dependency;
  };

  Result<void> enter(Module* module) {
    if (module->has_failed) return runtime().throw_value(module->evaluation_error.get());
    if (module->status != Status::kLinked) return {};
    module->status = Status::kEvaluating;
    module->dfs_ancestor_index = count_;
    path_.push_back({module, count_++, 0});
    stack_.push_back(module);
    return {};
  }

  static Result<void> depend_on(Module* module, Module* dependency) {
    if (dependency->status == Status::kEvaluating) {
      module->dfs_ancestor_index = std::min(module->dfs_ancestor_index, dependency->dfs_ancestor_index);
    } else if (!dependency->has_failed) {
      dependency = root_of(dependency);
    }
    if (dependency->has_failed) return runtime().throw_value(dependency->evaluation_error.get());
    if (dependency->async_order != 0) {
      ++module->pending_dependencies;
      dependency->async_parents.emplace_back(module);
      dependency->barrier();
    }
    return {};
  }

  Result<void> leave(Module* module, uint32_t index) {
    TRY(check_promised_imports(module));
    if (module->pending_dependencies > 0 || module->has_top_level_await) {
      module->async_order = ++async_evaluation_count;
      if (module->pending_dependencies == 0) TRY(execute_async(module));
    } else {
      TRY(execute(module));
    }
    if (module->dfs_ancestor_index != index && path_.size() > 1) return {};
    for (Module* member = nullptr; member != module; stack_.pop_back()) {
      member = stack_.back();
      member->status = member->async_order == 0 ? Status::kEvaluated : Status::kEvaluatingAsync;
      member->cycle_root.set(member, module);
    }
    return {};
  }

  std::vector<Visit> path_;
  std::vector<Module*> stack_;
  uint32_t count_ = 0;
};

}  // namespace

Result<Promise*> Module::evaluate() {
  Module* module = root_of(this);
  if (module->top_level_promise) return module->top_level_promise.get();
  Promise* promise = Promise::create(*realm);
  module->top_level_promise.set(module, promise);

  Evaluation evaluation;
  if (evaluation.run(module).threw()) {
    const Result<Value> caught = runtime().catch_exception();
    const Value error = caught.threw() ? create_error(*realm, Intrinsic::kErrorPrototype,
                                                      "The module was stopped while it ran")
                                       : caught.value();
    evaluation.fail(error);
    promise->mark_handled();
    promise->reject(*realm, error);
    TRY(caught);
  } else if (module->status != Status::kEvaluatingAsync) {
    TRY(promise->resolve(*realm, Value()));
  }
  return promise;
}

}  // namespace tercel
