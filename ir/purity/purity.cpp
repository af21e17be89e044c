// Judges each instruction, and follows a function's calls in search of recursion.

#include "ir/purity/purity.h"

#include <absl/container/fixed_array.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/str_cat.h>

#include "engine/bytecode/liveness.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/diagnostics/source_quotes.h"
#include "engine/vm/feedback/caches.h"
#include "engine/vm/operations/globals.h"
#include "engine/vm/operations/sources.h"

namespace tercel::ir {

namespace {

// Bounds the work of each first call. Callees past it are still checked when they are called.
constexpr size_t kMaxGroupSize = 24;

bool is_thrown_at_once(const Instruction& op) {
  return op.next()->opcode == Opcode::kThrow && op.next()->input(0) == op.output();
}

// The handler that closes an iterator throws on, so it cannot tell how deep the stack was.
bool only_closes_iterator(const Instruction& handler) {
  const Instruction* close = handler.next();
  return close->opcode == Opcode::kIteratorClose && close->next()->opcode == Opcode::kThrow;
}

bool is_pure(const Instruction& op) {
  for (int i = 0; i < op.info().inputs; ++i) {
    if (op.input(i) == kNewTargetRegister) return false;
  }
  switch (op.opcode) {
    // These only read, unless they reach other code or box `this`, which the guards see.
    case Opcode::kLoadGlobal:
    case Opcode::kGetProperty:
    case Opcode::kGetSuperProperty:
    case Opcode::kGetElement:
    case Opcode::kHasElement:
    case Opcode::kInstanceOf:
    case Opcode::kIteratorOpen:
    case Opcode::kIteratorCursor:
    case Opcode::kIteratorStep:
    case Opcode::kIteratorClose:
    case Opcode::kCoerceThis:
    case Opcode::kCall: return true;
    case Opcode::kConstruct: return is_thrown_at_once(op);
    case Opcode::kCatch: return only_closes_iterator(op);
    case Opcode::kJumpIfEval: return false;
    default: return !(op.info().effects & (kWrites | kAllocates | kReadsFrame));
  }
}

const Instruction* find_impure(const FunctionCode& code) {
  const Instruction* found = nullptr;
  for (const Instruction* op = code.bytecode->begin(); op != code.bytecode->end(); op = op->next()) {
    if (is_pure(*op)) continue;
    // An environment has no place in the source, but the closure that needs it has.
    if (op->opcode != Opcode::kNewEnvironment && (!found || op->opcode != Opcode::kStoreCaptured)) return op;
    if (!found) found = op;
  }
  return found;
}

std::string place_of(FunctionCode& code, const Instruction* op) {
  const SourceLocation place = locate(&code, op);
  return absl::StrCat(place.line, ":", place.column);
}

Explanation explain(FunctionCode& code, const Instruction& op) {
  const auto as = [&](Reason reason, const std::string& what) {
    Explanation why(reason, {what, place_of(code, &op)});
    why.culprit_code = &code;
    why.culprit = &op;
    return why;
  };
  if (code.is_generator || code.is_async)
    return as(Reason::kUsesFeature, code.is_async ? "`async`" : "a generator");
  switch (op.opcode) {
    case Opcode::kStoreCaptured:
    case Opcode::kStoreGlobal:
    case Opcode::kSetProperty:
    case Opcode::kSetElement:
    case Opcode::kSetSuperElement:
    case Opcode::kDeleteElement:
    case Opcode::kDeleteGlobal: return as(Reason::kWrites, quote_subject(&code, &op, "a property"));
    case Opcode::kNewObject:
    case Opcode::kCloneObject:
    case Opcode::kNewBareObject: return as(Reason::kAllocates, "an object");
    case Opcode::kNewConstantArray:
    case Opcode::kNewArray: return as(Reason::kAllocates, "an array");
    case Opcode::kNewRegExp: return as(Reason::kAllocates, "a regular expression");
    case Opcode::kNewEnvironment:
    case Opcode::kNewClosure: return as(Reason::kAllocates, "a closure");
    case Opcode::kConstruct:
    case Opcode::kConstructSpread: return as(Reason::kUsesFeature, "`new`");
    case Opcode::kCatch: return as(Reason::kUsesFeature, "`try`");
    case Opcode::kNewRest: return as(Reason::kUsesFeature, "a rest parameter");
    case Opcode::kCallSpreadLast:
    case Opcode::kCallSpread: return as(Reason::kUsesFeature, "a spread argument");
    case Opcode::kForInKeys: return as(Reason::kUsesFeature, "`for...in`");
    case Opcode::kJumpIfEval: return as(Reason::kUsesFeature, "`eval`");
    case Opcode::kToObject:
    case Opcode::kJumpIfBinds: return as(Reason::kUsesFeature, "`with`");
    default:
      if (op.info().effects & kReadsFrame) return as(Reason::kUsesFeature, "`arguments`");
      return as(Reason::kUsesFeature,
                op.info().effects & (kWrites | kAllocates) ? op.info().name : "`new.target`");
  }
}

// Follows the calls of a function as they would go now. The hole stands for a value that is not known.
class Search {
 public:
  Search(FunctionCode& root, bool explains) : root_(root), explains_(explains) {}

  std::optional<Recursion> run(Frame* frame) {
    if (!ir::is_pure(root_)) result_ = {false, explain(root_, *find_impure(root_))};
    visit(frame->callee.as<Function>(), frame->receiver, Values(frame->arguments(), frame->argument_count));
    return is_recursive_ ? std::optional(result_) : std::nullopt;
  }

 private:
  static Value read_property(Value base, Name* name, Value receiver, Realm& realm) {
    // A method of an unknown object is most likely the same as the receiver's own, as in `this.left.size()`.
    if (base.is_hole()) base = receiver;
    if (base.is_hole() || base.is_nullish()) return Value::hole();
    Object* start = base.is_object() ? base.as_object() : primitive_shape(realm, base)->prototype.get();
    return start->peek(PropertyKey::from_name(name));
  }

  void visit(Function* function, Value receiver, Values arguments) {
    FunctionCode& code = *function->code();
    visited_.push_back(&code);
    absl::FixedArray<Value> slots(slots_below_call(code), Value::hole());
    Value* const known = slots.data() + code.frame_size;
    known[kEnvironmentRegister] = Environment::to_value(function->environment);
    known[kCalleeRegister] = function;
    known[kReceiverRegister] = receiver;
    std::copy_n(arguments.begin(), std::min<size_t>(arguments.size(), code.parameter_count),
                known + kFirstArgumentRegister);
    const auto get = [&](Register index) { return known[index]; };

    for (const Instruction* op = code.bytecode->begin(); op != code.bytecode->end(); op = op->next()) {
      if (!result_.is_pure && (is_recursive_ || !explains_)) return;
      Value value = Value::hole();
      if (op->opcode == Opcode::kMove || op->opcode == Opcode::kCoerceThis) {
        value = get(op->input(0));
      } else if (op->opcode == Opcode::kLoadCaptured) {
        const auto& slot = op->payload_as<CapturedPayload>();
        // Only here is the register certain to hold the environment that the instruction means.
        if (op->input(0) == kEnvironmentRegister && get(kEnvironmentRegister).tag() == kCellTag)
          value = function->environment->ancestor(slot.depth)->slot(slot.slot).get();
      } else if (op->opcode == Opcode::kLoadGlobal && !code.script->is_builtin) {
        Binding* binding =
            find_global(*code.script, PropertyKey::from_name(op->payload_as<GlobalPayload>().name));
        if (binding) value = binding->read();
      } else if (op->opcode == Opcode::kGetProperty) {
        value =
            read_property(get(op->input(0)), op->payload_as<PropertyCache>().name, receiver, code.realm());
      } else if (op->opcode == Opcode::kGetElement && get(op->input(1)).is_symbol()) {
        value = read_property(get(op->input(0)), get(op->input(1)).as_symbol(), receiver, code.realm());
      } else if (op->opcode == Opcode::kCall && !is_thrown_at_once(*op)) {
        const auto& call = op->payload_as<CallPayload>();
        const Value base = call.no_receiver ? Value() : get(call.first + 1);
        visit_call(code, *op, get(call.first), base.is_hole() ? receiver : base);
      }
      if (op->info().outputs > 0) known[op->output()] = value;
    }
  }

  void visit_call(FunctionCode& caller, const Instruction& op, Value callee, Value receiver) {
    if (!is_callable(callee)) return;
    const auto refuse = [&](const auto& why) {
      if (std::exchange(result_.is_pure, false) && explains_)
        result_.refusal = {Reason::kCallsImpure,
                           {quote_subject(&caller, &op, "a function"), place_of(caller, &op), why()}};
    };
    auto* function = callee.try_as<Function>();
    if (!function || function->code()->script->is_builtin) {
      const auto* native = callee.try_as<NativeFunction>();
      if (!native || !native->is_pure) refuse([] { return "is not a pure builtin"; });
      return;
    }
    FunctionCode& code = *function->code();
    is_recursive_ = is_recursive_ || &code == &root_;
    if (visited_.size() == kMaxGroupSize || std::ranges::find(visited_, &code) != visited_.end()) return;
    // What is already refused is followed only one call further, and only to explain it.
    if (!result_.is_pure && (&caller != &root_ || !code.bytecode)) return;
    if (!code.bytecode && compile_function(&code).threw())
      return static_cast<void>(runtime().catch_exception());
    if (!ir::is_pure(code)) refuse([&] { return explain(code, *find_impure(code)).text(); });
    visit(function, receiver, {});
  }

  FunctionCode& root_;
  bool explains_;
  absl::InlinedVector<const FunctionCode*, kMaxGroupSize> visited_;
  bool is_recursive_ = false;
  Recursion result_ = {true};
};

}  // namespace

bool is_pure(FunctionCode& code) {
  if (code.purity == Purity::kUnknown) {
    std::atomic<bool>& is_known_impure = code.shared().is_known_impure;
    if (!is_known_impure && find_impure(code)) is_known_impure = true;
    code.purity = is_known_impure ? Purity::kImpure : Purity::kPure;
  }
  return code.purity == Purity::kPure;
}

std::optional<Recursion> find_recursion(Frame* frame, bool explains) {
  FunctionCode& code = *frame->callee.as<Function>()->code();
  if ((!is_pure(code) && !explains) || !code.shared().has_call || code.form == FunctionForm::kTopLevel ||
      code.is_class_constructor() || code.script->is_builtin)
    return std::nullopt;
  const NoCollection no_collection;
  return Search(code, explains).run(frame);
}

}  // namespace tercel::ir
