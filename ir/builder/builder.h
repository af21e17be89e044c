#pragma once

// The builder runs through the bytecode once, in order, with a node for each register in place of its value.
// Everything that needs to know JavaScript happens here: speculation, the choice of representations, inlining
// and escape analysis.
//
// Guards. A guard exits to the latest checkpoint: any earlier point since which nothing visible has happened.
// The interpreter redoes the work from there, and records the feedback that was missing. So an instruction
// does all its guards before its first side effect.
//
// Virtual objects. An allocation first exists only in the builder, which answers loads and stores itself. It
// is made on the path where it escapes, and a checkpoint describes it so that an exit can make it.
//
// Loops. The builder guesses that each variable keeps the type that it enters with, and that virtual objects
// stay as they are. When a back-edge shows otherwise it notes a hint, and builds the graph again.

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include "engine/bytecode/liveness.h"
#include "engine/vm/caches.h"
#include "ir/build_graph.h"

namespace tercel::ir {

struct VirtualObject {
  ObjectPlan plan;
  Inputs values;  // Unboxed, and perhaps virtual too.

  void set(Access field, Node* value);
};

// One way through the code so far, with what is known on it.
struct Path {
  struct Virtual {
    Node* node;
    std::shared_ptr<const VirtualObject> contents;
    Node* allocation = nullptr;
  };
  struct KnownShape {
    Node* object;
    uint32_t shape;
    Node* token;
  };

  Virtual* find(const Node* node);
  // The allocation that a virtual object has become; otherwise the node itself.
  Node* current(Node* node);
  void forget_unreachable_virtuals();

  Block* block = nullptr;    // Null if nothing gets here.
  std::vector<Node*> slots;  // Of all inlined frames; null where dead.
  std::vector<Virtual> virtuals;
  std::vector<KnownShape> shapes;
  Node* checkpoint = nullptr;
  Node* result = nullptr;           // A value that is carried into a merge.
  bool has_prepared_calls = false;  // See Builder::prepare_pure_calls.
};

// What earlier attempts have learned of loops.
struct LoopHints {
  absl::flat_hash_map<uint64_t, Type> types;
  absl::flat_hash_set<uint64_t> escaping;
  bool changed = false;
  bool guess_nothing = false;
};

// A call, after `call`, `apply` and bound functions have been seen through.
struct CallInfo {
  Node* callee;
  Node* receiver;
  Inputs arguments;
  Node* new_target = nullptr;
};

// The fields of the heap's cells.
namespace field {
constexpr Access kShape = {0, Width::kInt32, Place::kShape};
constexpr Access kSize = {0, Width::kInt32, Place::kImmutable};  // Also a capacity, or a string's length.
constexpr Access kKind = {offsetof(Cell, cell_kind), Width::kUint8, Place::kImmutable};
constexpr Access kFlags = {offsetof(Cell, flags), Width::kUint8, Place::kFlags};
constexpr Access kFixedFlags = {offsetof(Cell, flags), Width::kUint8,
                                Place::kImmutable};  // For bits that never change.
constexpr Access kMode = {offsetof(Cell, mode), Width::kUint8, Place::kMode};
constexpr Access kSpilled = {offsetof(Object, spilled), Width::kInt32, Place::kSpilled};
constexpr Access kElements = {offsetof(Object, elements), Width::kInt32, Place::kElements};
constexpr Access kUsed = {offsetof(Elements, used), Width::kInt32, Place::kUsed};
constexpr Access kArrayLength = {offsetof(Array, length), Width::kInt32, Place::kArrayLength};
constexpr Access kExecutable = {offsetof(Callable, executable), Width::kInt32, Place::kImmutable};
constexpr Access kEnvironment = {offsetof(Function, environment), Width::kInt32, Place::kImmutable};
constexpr Access kParent = {offsetof(Environment, parent), Width::kInt32, Place::kImmutable};

Access dense_data(ElementMode mode);
Access named(Name* name, Storage storage, uint32_t offset);
Access captured(uint32_t slot);
}  // namespace field

// A function this small costs less to inline than to call.
inline bool is_tiny(const FunctionCode& code) { return code.bytecode->instruction_count <= 16; }
// Whether an inlined call can take long enough to be worth telling from its caller in a profile.
bool takes_own_samples(const FunctionCode& code);

// The first failure usually teaches the feedback something, so a guess gets a second try.
constexpr int kFailuresToStopSpeculating = 2;

constexpr Range kLengthRange = {0, INT32_MAX};

class Builder {
 public:
  Builder(const BuildRequest& request, BuiltGraph& output, LoopHints& hints);
  void build();

 private:
  struct OpenLoop {
    const Instruction* end;  // Its Loop instruction.
    uint64_t key;
    Block* header;
    bool speculates;
    std::vector<std::pair<Register, Node*>> phis;
    std::vector<Path::Virtual> virtuals;
    Node* heat = nullptr;  // From count_heat.
    uint32_t ops_before = 0;
  };
  // One function, the outermost or an inlined one.
  struct Scope {
    FunctionCode* code;
    Scope* outer = nullptr;
    const InlineSite* call_site = nullptr;
    uint32_t depth = 0;  // See InlineSite.
    size_t origin = 0;   // Where its slot 0 is in Path::slots.
    uint32_t argument_count = 0;
    uint32_t argument_slots = 0;
    uint64_t key = 0;      // The same in each attempt.
    bool is_pure = false;  // It and all its callers are, so a memo table may be open.
    // See call_records.cpp.
    bool shows_arguments = false;
    bool shows_identities = false;
    // Up to this instruction, something may yet read all the arguments.
    const Instruction* last_frame_read = nullptr;

    Instruction* instruction = nullptr;
    const InlineSite* site = nullptr;
    const RegisterSet* live = nullptr;  // Before the instruction, and at [1] after it.
    const Instruction* block_end = nullptr;
    absl::flat_hash_map<const Instruction*, const Instruction*> loop_ends;
    absl::flat_hash_map<const Instruction*, std::vector<Path>> edges;
    std::vector<OpenLoop> loops;
    std::vector<Path> returns;
  };

  // walk.cpp: the order of work, and control flow.
  void enter_root(Scope& scope);
  void walk(const Instruction* begin, const Instruction* end);
  void walk_rest_of_block(Instruction* from, const RegisterSet* live);
  void visit(Instruction& op);
  void visit_generically(Instruction& op);
  void jump_to(const Instruction* target, Path path);
  void branch(Node* test);
  void visit_switch(Instruction& op);
  void visit_return(Node* value);
  // Gives the subtraction, whose amount is not yet known; or null if there is none to set.
  Node* count_heat(int32_t per_event);
  void count_call();
  void open_loop(const Instruction* end);
  void close_loop();
  Type guess_loop_type(const OpenLoop& loop, Register slot, Node* entry);

  // paths.cpp: splitting and merging.
  Block* start_block(Block* predecessor);
  // Goes on where the condition is true, and gives the path on which it is false.
  Path split(Node* condition, Likelihood likelihood = Likelihood::kEven);
  // Takes the present path away, with a result.
  Path leave(Node* result = nullptr);
  // Goes on from all these paths, and gives their result.
  Node* merge(std::vector<Path> paths);
  Node* choose(Node* condition, absl::FunctionRef<Node*()> if_true, absl::FunctionRef<Node*()> if_false,
               Likelihood likelihood = Likelihood::kEven);
  void allocate_differing(std::vector<Path>& paths);
  Node* merge_values(std::vector<Path>& paths, Block* block, const Inputs& values);

  // checkpoints.cpp: registers, guards and exits.
  Node*& slot(Register index) { return path_.slots[scope_->origin + index]; }
  Node* get(Register index) { return path_.current(slot(index)); }
  Node* input(int index) { return get(scope_->instruction->input(index)); }
  void set_output(Node* value);
  // From here on, registers that hold `value` hold `better`.
  Node* refine(Node* value, Node* better);
  void prune(const RegisterSet& live);
  void prune_for_call();
  const InlineSite* site();
  Node* capture(Node* result);
  Node* checkpoint();
  const GuardSite* guard_site(Reason reason, Type expected = 0);
  Node* guard(Node* condition, Reason reason, Type expected = 0);
  Node* emit_checked(Node node, Reason reason);
  void exit(Reason reason);
  // Exits, if the instruction has never run and that is allowed.
  bool exit_if_unreached(bool is_unreached);
  int failures() const { return request_.failures(*scope_->code, scope_->instruction); }
  bool speculates() const { return failures() < kFailuresToStopSpeculating; }
  bool has_given_up() const { return failures() >= kFailuresToGiveUp; }
  void assume(Fact fact) { output_.assumptions.push_back(fact); }
  bool assume(Invariant invariant);
  bool assume(Protocol protocol);

  // values.cpp: making nodes, and converting between representations.
  Node* emit(Node node);
  Node* anchor() { return emit({.op = Op::kAnchor}); }
  Node* constant(Value value);
  Node* cell(const Cell* cell);
  template <class T>
  Node* address(T* pointer) {
    return graph_.word(reinterpret_cast<uintptr_t>(pointer));
  }
  Node* compute(Op op, Node* left, Node* right = nullptr, Range range = {});
  Node* compare(Condition condition, Node* left, Node* right);
  Node* equals(Node* left, int32_t right) { return compare(Condition::kEqual, left, graph_.int32(right)); }
  Node* invert(Node* condition) { return compute(Op::kXor, condition, graph_.boolean(true)); }
  Node* select(Node* condition, Node* if_true, Node* if_false);
  Node* convert(Node* value, Rep rep);
  Node* as_unsigned(Node* int32);
  Node* box(Node* value);
  Node* has_type(Node* value, Type type);
  // For a value that is known to have the type: statically, or by the token.
  Node* unbox(Node* value, Type type, Node* token = nullptr);
  Node* check(Node* value, Type type, Reason reason = Reason::kType);
  Node* check_constant(Node* value, Value expected, Reason reason);
  Node* to_int32(Node* value, bool minus_zero_matters = true);
  Node* to_double(Node* value, uint8_t seen = 0);
  Node* truncate(Node* value, uint8_t seen);
  Node* truthiness(Node* value);

  // memory.cpp: loads, stores and virtual objects.
  Node* load(Node* base, Access access, Rep rep, Type type, Node* token = nullptr, Node* index = nullptr,
             Range range = {});
  Node* load_int32(Node* base, Access access, Node* token = nullptr, Range range = {}) {
    return load(base, access, Rep::kInt32, kInt32Type, token, nullptr, range);
  }
  Node* load_cell(Node* base, Access access, Node* token = nullptr) {
    return load(base, access, Rep::kRef, kCellType, token);
  }
  void check_load(const Node& load, Node* value);
  Node* has_flags(Node* object, Access flags, uint8_t mask, uint8_t wanted);
  void store(Node* base, Access access, Node* value, Node* index = nullptr);
  void store_slot(int offset, Node* value);
  Node* create_virtual(VirtualObject contents);
  const VirtualObject* contents_of(Node* node);
  Node* allocate(Node* value);
  void limit_virtuals();
  const Path::KnownShape* known_shape(Node* object);

  // runtime_calls.cpp: leaving the graph.
  void publish();
  template <class Function>
  Node* call_pure(Function* function, Rep rep, Type type, Inputs arguments) {
    return emit({.op = Op::kCallPure,
                 .rep = rep,
                 .type = type,
                 .inputs = std::move(arguments),
                 .bits = reinterpret_cast<uintptr_t>(function)});
  }
  // For a function that runs no script, and changes nothing visible if it fails.
  template <class Function>
  Node* call_helper(Function* function, Rep rep, Type type, Inputs arguments, Places writes = 0) {
    return call_address(reinterpret_cast<uintptr_t>(function), rep, type, std::move(arguments), writes);
  }
  Node* call_address(uintptr_t function, Rep rep, Type type, Inputs arguments, Places writes);
  // Follows anything that may have run a script or thrown.
  Node* after_call(Node* result);
  // The scope whose handler would catch an exception here, or null.
  Scope* catching_scope() const;
  void throw_to_handler(Scope& scope, Path path);
  Node* call_operation(Places writes);
  // Runs the instruction by its op_ function.
  Node* generic();
  // The same for an opcode that is pure on primitives, when it has met nothing else.
  Node* generic_on_primitives();
  void visit_throw();

  // arithmetic.cpp
  bool is_numeric(uint8_t seen);
  Node* arithmetic(Op op, Node* left, Node* right);
  Node* int32_arithmetic(Op op, Node* left, Node* right);
  Node* visit_add();
  Node* visit_divide();
  Node* visit_remainder();
  Node* visit_bitwise(Op op, Node* left, Node* right);
  Node* visit_negate();
  Node* visit_conversion(Instruction& op);

  // comparisons.cpp
  Node* visit_relation(Condition condition, Node* left, Node* right);
  Node* visit_equality(bool is_strict);
  Node* strictly_equal(Node* left, Node* right);
  Node* type_test(Node* value, TypeName name);
  Node* visit_type_of(Node* value);
  Node* visit_instance_of(InstanceOfCache& cache);

  // variables.cpp
  Node* environment(Node* start, uint32_t depth);
  Node* visit_load_captured(const CapturedPayload& payload);
  Node* visit_load_global(const GlobalPayload& payload);
  void visit_store_global(const GlobalPayload& payload);
  Node* visit_coerce_this();
  void visit_check_initialized();

  // properties.cpp
  using CaseBuilder = absl::FunctionRef<Node*(const CacheEntry&, Node* base, Node* token)>;
  Node* dispatch(const PropertyCache& cache, Node* base, CaseBuilder build_case,
                 absl::FunctionRef<Node*()> otherwise);
  Node* guard_shape(Node* object, const Shape* shape);
  Node* read_field(Node* object, Name* name, Storage storage, uint32_t offset, Node* token);
  Node* fit_field(Node* value, Storage storage);
  Node* read_constant_property(Node* base, Name* name);
  Node* read_by_shape(Node* object, Name* name);
  Node* read_property(const PropertyCache& cache, Node* base, Node* receiver);
  void write_property(const PropertyCache& cache, Node* base, Node* value);
  Node* has_property(const PropertyCache& cache, Node* base);
  Node* visit_get_prototype();

  // elements.cpp
  using ModeBuilder = absl::FunctionRef<Node*(ElementMode, Node* token)>;
  bool is_named_access(const KeyedCache& cache, Node* key);
  bool is_indexed_access(const KeyedCache& cache, uint32_t allowed);
  Node* dispatch_mode(Node* object, uint32_t modes, ModeBuilder build_case);
  Node* to_index(Node* key, uint32_t seen);
  Node* array_length(Node* array, Node* token);
  Node* typed_length(Node* array, Node* token);
  Node* typed_pointer(Node* view, Node* token);
  Node* within(Node* index, Node* length, bool may_miss, absl::FunctionRef<Node*(Node* token)> inside,
               absl::FunctionRef<Node*()> outside);
  Node* read_dense(Node* object, ElementMode mode, Node* index, bool may_miss, Node* token);
  Node* read_typed(Node* pointer, ElementMode mode, Node* index, Node* token, bool may_be_large);
  Node* fit_typed(Node* value, ElementMode mode, uint8_t seen);
  Node* character_code(Node* string, Node* index, Node* token);
  Node* string_from_code(Node* code);
  Node* fit_dense(Node* value, ElementMode mode);
  void write_dense(Node* object, Node* index, Node* value, uint32_t modes, bool may_append);
  Node* visit_get_element(const KeyedCache& cache);
  void visit_set_element(const KeyedCache& cache, bool defines);
  Node* visit_has_element(const KeyedCache& cache);

  // iteration.cpp
  Node* visit_iterator_open();
  Node* visit_iterator_step(const ElementFeedback& feedback);
  Node* visit_iterator_advance();
  void visit_iterator_close();

  // creation.cpp
  VirtualObject blank_cell(CellKind kind, uint32_t size);
  VirtualObject blank_object(const Shape* shape, uint32_t size, uint8_t flags);
  Node* create_elements(ElementMode mode, const Inputs& values);
  Node* create_array(ElementMode mode, const Inputs& values, const Cell* array_site);
  Inputs range_values();
  Node* visit_new_object(const ObjectLiteralPayload& payload);
  Node* visit_new_array(const ArrayLiteralPayload& payload);
  Node* visit_new_closure(FunctionCode& code);
  Node* visit_new_environment(const EnvironmentPayload& payload);
  Node* visit_clone_environment();
  Node* visit_new_arguments(Instruction& op);
  Node* create_receiver(Function* new_target);

  // calls.cpp
  Node* visit_call(const CallPayload& payload);
  Node* visit_construct(const CallPayload& payload);
  Node* speculate_on_callee(const CallPayload& payload, Node* callee);
  FunctionCode* known_code(Node* callee);
  Node* call(CallInfo info);
  Node* call_by_callee(CallInfo info);
  Node* call_each_target(const CallInfo& info);
  int frame_offset(size_t argument_count) const;
  // Writes the first slot of a callee's frame, and gives the frame.
  Node* link_frame(size_t argument_count);
  Node* build_frame(const CallInfo& info);
  // Makes a frame from build_frame the top one, as enter_native does.
  void publish_native(Node* frame, size_t argument_count);
  Node* call_out(const CallInfo& info);
  Node* call_directly(FunctionCode& code, const CallInfo& info);
  Explanation judge_inlining(FunctionCode& code, const CallInfo& info);
  bool should_inline(FunctionCode& code, const CallInfo& info);
  Node* inline_call(FunctionCode& code, const CallInfo& info);

  // call_records.cpp: what a walk of the stack has to find.
  bool is_asked(const FunctionCode& code, Protocol unasked);
  // Comes before anything that may look at the stack, which after_call follows.
  void record_calls(OutgoingCall outgoing = OutgoingCall::kUsual);
  void allocate_for_record(const Scope& scope);
  const CallRecord* record_call(const Scope& scope, std::vector<std::pair<Node*, SavedValue>>& saved);

  // observers.cpp: what the memoizer and the profiler have to hear of.
  void if_set(Node* flag, absl::FunctionRef<void()> rare);
  Node* memo_low();
  void prepare_pure_calls();
  // Without a count, the callee is one that no table survives.
  void guard_memo_call(Node* callee, std::optional<size_t> argument_count);
  void note_pure_call(FunctionCode& code, size_t argument_count);
  void guard_memo_read(Node* array);
  void offer_sample();
  uint32_t source_line();

  // arguments.cpp
  Node* visit_argument_count();
  Node* visit_load_argument();
  Node* visit_apply_test();
  Node* visit_forward_arguments();
  Node* visit_call_spread(bool is_iterable);

  // intrinsics.cpp: each gives null, having emitted nothing, if it does not apply.
  Node* call_intrinsic(const NativeFunction& function, const CallInfo& info);
  Node* math_intrinsic(KnownBuiltin which, const Inputs& arguments);
  Node* math_extreme(bool is_max, Node* left, Node* right);
  Node* string_intrinsic(KnownBuiltin which, const CallInfo& info);
  Node* array_intrinsic(KnownBuiltin which, const CallInfo& info);
  Node* collection_intrinsic(KnownBuiltin which, const CallInfo& info);
  Node* data_view_intrinsic(const NativeFunction& function, const CallInfo& info);
  Node* numeric_host_call(const NativeFunction& function, const CallInfo& info);
  Node* apply_intrinsic(const CallInfo& info);
  Node* check_kind(Node* object, CellKind kind);

  Realm& realm() const { return scope_->code->realm(); }
  Node* undefined() { return constant(Value::undefined()); }

  const BuildRequest& request_;
  BuiltGraph& output_;
  Graph& graph_;
  CodeData& data_;
  LoopHints& hints_;
  Node* frame_;
  Scope* scope_ = nullptr;
  Path path_;
  // The parameters whose slots in the frame keep their values, so that exits need not write them.
  absl::flat_hash_set<const Node*> resident_;
  // How far below the frame pointer the calls of pure functions reach.
  uint32_t memo_slots_ = 0;
  // Subtractions whose amounts are known only at the end: that height, and the heat of one call.
  Inputs memo_heights_;
  Inputs call_heats_;
  int loop_depth_ = 0;
  int call_depth_ = 0;  // Of Builder::call.
  // Tells apart the virtual objects that one instruction makes.
  uint32_t virtuals_made_ = 0;
};

// The value that a node was narrowed from.
inline Node* original(Node* node) {
  while (node->is(Op::kUnbox)) node = node->inputs[0];
  return node;
}

template <class T>
T* constant_as(const Node* node) {
  return node->is_constant() && node->rep != Rep::kWord ? value_of(node).try_as<T>() : nullptr;
}

inline Object* constant_object(const Node* node) {
  return node->is_constant() && value_of(node).is_object() ? value_of(node).as_object() : nullptr;
}

constexpr uint64_t mix_key(uint64_t key, uint64_t part) {
  return (key ^ key >> 31 ^ part) * 0x9E3779B97F4A7C15 + 1;
}

}  // namespace tercel::ir
