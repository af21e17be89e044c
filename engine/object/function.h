#pragma once

// Everything that can be called: script functions, builtins, bound functions and proxies.

#include "engine/object/environment.h"
#include "engine/object/frame.h"
#include "engine/object/known_builtins.h"
#include "engine/object/object.h"

namespace tercel {

class FunctionCode;
class Layout;

// What a call jumps to. All native functions of a runtime share one, and so do its bound functions.
class Executable : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kExecutable;

  Entry entry = nullptr;
  // How many slots below its frame pointer a call of it may use.
  uint32_t frame_size = 0;
};

enum class FunctionForm : uint8_t {
  kTopLevel,  // The body of a script, a module or an eval.
  kNormal,
  kArrow,
  kMethod,  // Also accessors, field initializers and static blocks.
  kBaseConstructor,
  kDerivedConstructor,
};

// What a function's closures show of its literal. This is the part of a FunctionCode that objects need.
class FunctionInfo : public Executable {
 public:
  Realm& realm() const { return *realm_; }
  bool is_class_constructor() const {
    return form == FunctionForm::kBaseConstructor || form == FunctionForm::kDerivedConstructor;
  }
  bool is_constructor() const {
    return is_class_constructor() || (form == FunctionForm::kNormal && !is_async && !is_generator);
  }
  // Whether `arguments` and `caller` may be read from its closures.
  bool is_plain_sloppy() const { return is_constructor() && !is_strict; }

  Field<String> name;  // Null for the empty name.
  uint16_t length = 0;
  FunctionForm form = FunctionForm::kNormal;
  bool is_strict = false;
  bool is_async = false;
  bool is_generator = false;
  // 0, 1, or 2 for more. While it is 1, optimized code may take the closure for a constant.
  uint8_t closure_count = 0;

 protected:
  Ref<Realm> realm_;
};

// Every object with [[Call]].
class Callable : public Object {
 public:
  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark(executable);
  }

  Field<Executable> executable;
};

// A function written in JavaScript. Its `length`, `name` and `prototype` are made on first touch.
class Function : public Callable {
 public:
  static constexpr CellKind kKind = CellKind::kFunction;

  // A class constructor gets no `prototype` from here: whoever defines the class puts it.
  static Function* create(FunctionInfo* code, Ref<Environment> environment);

  const FunctionInfo& info() const { return *cell_at<FunctionInfo>(executable.index()); }
  FunctionCode* code() const { return cell_at<FunctionCode>(executable.index()); }
  void trace(Marker& marker) const {
    Callable::trace(marker);
    marker.mark_all(environment, layout);
  }

  Ref<Environment> environment;
  // How objects are born when this is their `new.target`.
  Field<Layout> layout;
};

// SetFunctionName, on a function that no script has seen.
Result<void> set_function_name(Object* function, PropertyKey name, std::string_view prefix = {});

// The receiver and arguments of a call to a native function.
class CallArgs {
 public:
  explicit CallArgs(Frame* frame) : frame_(frame) {}

  size_t size() const { return frame_->argument_count; }
  // Undefined past the end.
  Value operator[](size_t index) const { return index < size() ? frame_->arguments()[index] : Value(); }
  Values from(size_t index) const {
    return index < size() ? Values(frame_->arguments() + index, size() - index) : Values();
  }
  // In a construction this is the hole.
  Value receiver() const { return frame_->receiver; }
  // Undefined unless this is a construction.
  Value new_target() const { return frame_->new_target; }
  Object* callee() const { return frame_->callee.as_object(); }
  // A value that the NativeFunction captured.
  inline Value captured(size_t index = 0) const;

 private:
  Frame* frame_;
};

using NativeBody = Result<Value> (*)(Realm&, CallArgs);

// A function written in C++. Its `length` and `name` are made on first touch.
class NativeFunction : public Callable {
 public:
  static constexpr CellKind kKind = CellKind::kNativeFunction;

  // `name` is null for the empty name. The prototype is the realm's Function.prototype unless one is given.
  static NativeFunction* create(Realm& realm, NativeBody body, uint32_t length, String* name = nullptr,
                                Object* prototype = nullptr);
  // An anonymous function that sees `first` and `second` through CallArgs::captured.
  static NativeFunction* closure(Realm& realm, NativeBody body, uint32_t length, Value first,
                                 Value second = {});

  void trace(Marker& marker) const {
    Callable::trace(marker);
    marker.mark_all(realm, name, captured[0], captured[1]);
  }

  Field<Realm> realm;
  NativeBody body = nullptr;
  // For the `next` of a builtin iterator, optionally: does the same without making a result object,
  // and gives the hole when the iterator is done.
  Result<Value> (*step)(Realm&, Value iterator) = nullptr;
  Slot captured[2];
  Field<String> name;
  uint16_t length = 0;
  KnownBuiltin known = KnownBuiltin::kNone;
  bool is_pure = false;  // As in BuiltinInfo.
};

inline Value CallArgs::captured(size_t index) const {
  return static_cast<NativeFunction*>(callee())->captured[index].get();
}

class BoundFunction : public Callable {
 public:
  static constexpr CellKind kKind = CellKind::kBoundFunction;

  // ECMA-262, BoundFunctionCreate. The caller adds `length` and `name`, unless the result has them lazily: it
  // does if the target's are still those of its code.
  static Result<BoundFunction*> create(Realm& realm, Object* target, Value receiver, Values arguments);
  // The `name` for a target of this name, which may be null.
  static Result<String*> name_for(String* target_name);

  void trace(Marker& marker) const {
    Callable::trace(marker);
    marker.mark_all(target, receiver, arguments);
  }

  Field<Object> target;
  Slot receiver;
  Slot arguments;  // A List.
};

extern const ExoticMethods kProxyMethods;

// ECMA-262, a Proxy's [[Call]], or its [[Construct]] when there is a new target.
Result<Value> invoke_proxy(Realm& realm, CallArgs args);

class Proxy : public Callable {
 public:
  static constexpr CellKind kKind = CellKind::kProxy;
  static constexpr uint8_t kFlags = kExoticNames;
  static constexpr const void* kClientData = &kProxyMethods;

  static Proxy* create(Object* target, Object* handler);

  bool is_revoked() const { return !handler; }
  void trace(Marker& marker) const {
    Callable::trace(marker);
    marker.mark_all(target, handler);
  }

  Field<Object> target;
  Field<Object> handler;
};

}  // namespace tercel
