// Spells out allocation, the write barrier, string access and boxing as loads, stores and branches, so that
// each is written once for both back ends.
//
// The optimizing passes want these whole, to share, move or drop them, so this comes last. It copies the
// graph block by block. What is rare and needs only a call, such as a full allocation run, becomes a CallIf
// and splits no block:
//
//     v1: ref = Allocate shape, x       cursor = Load raw@0 run
//                                       cell = CallIf cursor == Load raw@8 run, site, size, cursor
//                                       Store raw@0 cell + size, run
//                                       Store raw@0 header, cell
//                                       Store raw@16 x, cell
//                                       v1 = (cell - heap) >> 3

#include "engine/object/elements.h"
#include "engine/value/bigint.h"
#include "ir/passes/passes.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

constexpr MemoryAccess raw(size_t offset, Width width) {
  return {static_cast<int32_t>(offset), width, Place::kRaw};
}

// Whether boxing this takes one instruction.
bool needs_only_a_tag(const Node* value) {
  return value->rep == Rep::kInt32 || (value->rep == Rep::kRef && !(value->type & kNullType));
}

bool is_in_header(MemoryAccess field) { return field.offset < static_cast<int32_t>(sizeof(Cell)); }

class Lowering {
 public:
  explicit Lowering(Graph& graph)
      : graph_(graph), heap_(graph.add({.op = Op::kHeapBase, .rep = Rep::kWord})) {}

  void run() {
    const std::pmr::deque<Block> originals = std::move(graph_.blocks);
    graph_.blocks.clear();
    std::vector<Block*> starts;
    std::vector<Block*> ends;
    std::vector<const Node*> newest_after;
    for (const Block& original : originals) {
      const auto agrees = [&](const Block* from) {
        return from->id < original.id && newest_after[from->id] == newest_;
      };
      newest_ = original.predecessors.empty() ? nullptr : newest_after[original.predecessors[0]->id];
      if (!std::ranges::all_of(original.predecessors, agrees)) newest_ = nullptr;
      remembered_ = nullptr;
      block_ = starts.emplace_back(graph_.add_block());
      block_->nodes.reserve(original.nodes.size());
      for (Node* node : original.nodes) visit(*node);
      ends.push_back(block_);
      newest_after.push_back(newest_);
    }
    for (const Block& original : originals) {
      for (const Block* from : original.predecessors)
        starts[original.id]->predecessors.push_back(ends[from->id]);
      for (const Block* to : original.successors) ends[original.id]->successors.push_back(starts[to->id]);
    }
    for (Loop& loop : graph_.loops) loop = {.header = starts[loop.header->id]};
    graph_.apply_replacements();
    analyze_flow(graph_);
  }

 private:
  void visit(Node& node) {
    if (node.replacement) return;
    line_ = node.line;
    if (node.has(kCollects) || node.is(Op::kCallPure) || node.is(Op::kCallHelper) ||
        node.is(Op::kCallEntry)) {
      newest_ = node.is(Op::kAllocate) ? &node : nullptr;
      remembered_ = nullptr;
    }
    switch (node.op) {
      case Op::kBox: return visit_box(node);
      case Op::kBoxBigInt: node.replacement = box_bigint(node); return;
      case Op::kCallMaker: node.replacement = call_maker(node); return;
      case Op::kUnbox: return visit_unbox(node);
      case Op::kStringData: node.replacement = string_data(node); return;
      case Op::kAllocate: node.replacement = allocate(node); return;
      case Op::kStore: return store(node);
      default: place(&node);
    }
  }

  // ---- Making nodes

  Node* place(Node* node) {
    node->block = block_;
    node->line = line_;
    return block_->nodes.emplace_back(node);
  }
  Node* emit(Op op, Rep rep, Inputs inputs, Detail detail = {}, MemoryAccess access = {}) {
    return place(
        graph_.add({.op = op, .rep = rep, .inputs = std::move(inputs), .detail = detail, .access = access}));
  }
  Node* compute(Op op, Node* left, Node* right) { return emit(op, left->rep, {left, right}); }
  Node* equals(Node* left, Node* right) {
    return emit(Op::kCompare, Rep::kBool, {left, right}, Condition::kEqual);
  }
  Node* is_set(Node* int32) {
    return emit(Op::kCompare, Rep::kBool, {int32, graph_.int32(0)}, Condition::kNotEqual);
  }
  Node* has_type(Node* value, Type type) { return emit(Op::kHasType, Rep::kBool, {value}, TestedType{type}); }
  Node* select(Node* condition, Node* if_true, Node* if_false) {
    return emit(Op::kSelect, if_true->rep, {condition, if_true, if_false});
  }
  Node* convert(Node* value, Rep rep) { return emit(Op::kConvert, rep, {value}); }
  Node* reinterpret(Node* value, Rep rep) { return emit(Op::kReinterpret, rep, {value}); }
  Node* load(Node* base, MemoryAccess access, Rep rep) { return emit(Op::kLoad, rep, {base}, {}, access); }
  void write(Node* base, MemoryAccess access, Node* value) {
    emit(Op::kStore, Rep::kNone, {value, base}, {}, access);
  }
  Node* address(const void* pointer) { return graph_.word(reinterpret_cast<uintptr_t>(pointer)); }

  static void link(Block* from, Block* to) {
    from->successors.push_back(to);
    to->predecessors.push_back(from);
  }

  // Neither function may make a block.
  template <class Usual, class Rare>
  Node* choose(Node* is_usual, Usual usual, Rare rare) {
    emit(Op::kBranch, Rep::kNone, {is_usual}, Likelihood::kLikely);
    Block* const origin = block_;
    Inputs results;
    const auto add_side = [&](auto build) {
      link(origin, block_ = graph_.add_block());
      results.push_back(build());
      emit(Op::kJump, Rep::kNone, {});
    };
    add_side(usual);
    add_side(rare);
    block_ = graph_.add_block();
    for (Block* side : origin->successors) link(side, block_);
    return emit(Op::kPhi, results[0]->rep, results);
  }

  // ---- Boxing

  // Other NaNs would be taken for tagged values.
  Node* canonical(Node* number) {
    if (!graph_.reads_foreign_doubles) return number;
    return select(equals(number, number), number, graph_.number(Value::nan().as_double()));
  }

  Node* tagged(Node* payload, uint32_t tag) {
    return compute(Op::kOr, reinterpret(payload, Rep::kWord), graph_.word(uint64_t{tag} << 32));
  }

  Node* box_double(Node* number) {
    // Other code has seen integers as int32s, and would slow down if they came back as doubles.
    Node* bits = reinterpret(canonical(number), Rep::kWord);
    Node* integer = convert(number, Rep::kInt32);
    Node* is_exact = equals(reinterpret(convert(integer, Rep::kDouble), Rep::kWord), bits);
    return select(is_exact, tagged(integer, kInt32Tag), bits);
  }

  Node* box(Node* value) {
    Node* bits = nullptr;
    if (value->rep == Rep::kDouble) {
      bits = box_double(value);
    } else if (value->rep == Rep::kBool) {
      bits = compute(Op::kAdd, reinterpret(value, Rep::kWord), graph_.word(Value::kFalse));
    } else {
      bits = tagged(value, value->rep == Rep::kInt32 ? kInt32Tag : tag_for(value->type));
      if (!needs_only_a_tag(value))
        bits = select(has_type(value, kNullType), graph_.word(Value::kNull), bits);
    }
    return reinterpret(bits, Rep::kValue);
  }

  Node* unbox(const Node& node) {
    Node* boxed = node.inputs[0];
    if (boxed->rep == node.rep) return boxed;
    if (node.rep == Rep::kBool) return equals(boxed, graph_.boxed(Value::boolean(true)));
    if (node.rep == Rep::kDouble) {
      Node* from_int32 = convert(convert(boxed, Rep::kInt32), Rep::kDouble);
      return select(has_type(boxed, kInt32Type), from_int32, reinterpret(boxed, Rep::kDouble));
    }
    Node* payload = convert(boxed, node.rep);
    return node.type & kNullType
               ? select(has_type(boxed, kNullType), graph_.constant(Rep::kRef, node.type, 0), payload)
               : payload;
  }

  void visit_box(Node& node) {
    Node*& value = node.inputs[0];
    if (value->rep == Rep::kDouble && node.detail == Detail(Integers::kStayDoubles)) {
      node.replacement = reinterpret(canonical(value), Rep::kValue);
    } else if (value->rep == Rep::kDouble && graph_.boxes_doubles_itself) {
      value = canonical(value);
      place(&node);
    } else {
      node.replacement = box(value);
    }
  }

  void visit_unbox(Node& node) {
    if (node.rep == Rep::kDouble && node.inputs[0]->rep == Rep::kValue && graph_.boxes_doubles_itself) {
      place(&node);
    } else {
      node.replacement = unbox(node);
    }
  }

  // ---- Memory

  // A box that is cheap is made again for each store, so that it takes no register until then.
  Node* stored_form(Node* value, MemoryAccess access) {
    if (value->is(Op::kBox) && needs_only_a_tag(value->inputs[0])) return box(value->inputs[0]);
    return value->rep == Rep::kDouble && access.place != Place::kTypedData ? canonical(value) : value;
  }

  void store(Node& node) {
    const Type type = node.inputs[0]->type;
    Node* value = node.inputs[0] = stored_form(node.inputs[0], node.access);
    const bool needs_barrier = std::exchange(node.detail, {}) == Detail(Barrier::kNeeded);
    place(&node);
    Node* owner = node.inputs[1];
    if (!needs_barrier || owner == newest_) return;
    // An object is remembered as a whole, so one barrier does for a run of stores to it.
    if (owner->type == kObjectType && std::exchange(remembered_, owner) == owner) return;
    Node* is_old = is_set(load(owner, raw(offsetof(Cell, barrier_state), Width::kUint8), Rep::kInt32));
    // A large array stays old however often it is written, so numbers must not reach the slow path.
    if (value->rep == Rep::kValue && (type & kNumberType) && node.access.place == Place::kDenseData)
      is_old =
          compute(Op::kAnd, is_old, compute(Op::kXor, has_type(value, kNumberType), graph_.boolean(true)));
    if (node.inputs.size() == 2) {
      emit(Op::kCallIf, Rep::kNone, {is_old, owner, graph_.int32(node.access.offset)},
           callee_of(remember_field));
      return;
    }
    if (node.access.place != Place::kDenseData) {
      TERCEL_CHECK(node.access.offset == 0);
      Node* offset = compute(Op::kMultiply, node.inputs[2], graph_.int32(size_of(node.access.width)));
      emit(Op::kCallIf, Rep::kNone, {is_old, owner, offset}, callee_of(remember_field));
      return;
    }
    TERCEL_CHECK(node.access.offset == Elements::kDataOffset && node.access.width == Width::kWord);
    emit(Op::kCallIf, Rep::kNone, {is_old, owner, node.inputs[2]}, callee_of(remember_element));
  }

  // The address of a new cell, which is all zeros.
  Node* take_cell(const Node& node, uint32_t size) {
    const size_t run = Heap::free_run_offset(size);
    const MemoryAccess cursor = raw(run + offsetof(Heap::FreeRun, cursor), Width::kWord);
    Node* next_free = load(heap_, cursor, Rep::kWord);
    Node* is_full =
        equals(next_free, load(heap_, raw(run + offsetof(Heap::FreeRun, end), Width::kWord), Rep::kWord));
    Node* cell = emit(Op::kCallIf, Rep::kWord, {is_full, address(node.site), graph_.word(size), next_free},
                      callee_of(allocate_slowly));
    // The slow path too takes the cell at the run's cursor.
    write(heap_, cursor, compute(Op::kAdd, cell, graph_.word(size)));
    return cell;
  }

  Node* index_of(Node* cell) {
    return reinterpret(
        compute(Op::kShiftRightUnsigned, compute(Op::kSubtract, cell, heap_), graph_.word(kCellShift)),
        Rep::kRef);
  }

  Node* allocate(const Node& node) {
    Node* cell = take_cell(node, node.plan->size);
    // What is constant of its first eight bytes takes one store.
    uint64_t header = 0;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const MemoryAccess field = node.plan->fields[i];
      if (is_in_header(field) && node.inputs[i]->is_constant())
        header |= node.inputs[i]->constant_bits() << (8 * field.offset);
    }
    write(cell, raw(0, Width::kWord), graph_.word(header));
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const MemoryAccess field = node.plan->fields[i];
      Node* value = node.inputs[i];
      if (!value->is_constant() || (value->constant_bits() != 0 && !is_in_header(field)))
        write(cell, raw(field.offset, field.width), stored_form(value, field));
    }
    return index_of(cell);
  }

  Node* box_bigint(const Node& node) {
    const auto header = [&](uint32_t limb_count) {
      return graph_.word(Cell::header(limb_count, static_cast<uint8_t>(BigInt::kKind), 0, 0));
    };
    Node* limb = node.inputs[0];
    Node* cell = take_cell(node, round_cell_size(sizeof(Cell) + sizeof(uint64_t)));
    write(cell, raw(0, Width::kWord), select(equals(limb, graph_.word(0)), header(0), header(1)));
    write(cell, raw(sizeof(Cell), Width::kWord), limb);
    return reinterpret(tagged(index_of(cell), kBigIntTag), Rep::kValue);
  }

  Node* call_maker(const Node& node) {
    constexpr size_t kMaxArguments = 3;
    Node* frame = graph_.add({.op = Op::kFramePointer, .rep = Rep::kWord});
    write(frame, {offsetof(Frame, site), Width::kWord, Place::kFrame},
          graph_.word(reinterpret_cast<uintptr_t>(node.site) | Frame::kOptimizedSite));
    write(address(graph_.top_frame), {0, Width::kWord, Place::kFrame}, frame);
    return emit(Op::kCallHelper, node.rep,
                {node.inputs.begin(), node.inputs.begin() + std::min(node.inputs.size(), kMaxArguments)},
                node.detail);
  }

  Node* string_data(const Node& node) {
    constexpr MemoryAccess kCharacters = raw(String::kCharsOffset, Width::kUint8);
    Node* string = node.inputs[0];
    const auto flags = [&](uint8_t mask) {
      return compute(Op::kAnd, load(string, raw(offsetof(Cell, flags), Width::kUint8), Rep::kInt32),
                     graph_.int32(mask));
    };
    const auto in_place = [&] { return emit(Op::kAddressOf, Rep::kWord, {string}, {}, kCharacters); };
    // A rope becomes a slice when it is flattened.
    const auto in_owner = [&] {
      emit(Op::kCallIf, Rep::kNone, {is_set(flags(String::kRope)), address(node.site), string},
           callee_of(flatten));
      Node* start = load(string, raw(String::kSecondOffset, Width::kInt32), Rep::kInt32);
      Node* doubled = compute(Op::kAdd, start, start);
      Node* bytes = select(is_set(flags(String::kWide)), doubled, start);
      return emit(Op::kAddressOf, Rep::kWord,
                  {load(string, raw(String::kFirstOffset, Width::kInt32), Rep::kRef), bytes}, {},
                  kCharacters);
    };
    return choose(equals(flags(String::kSlice | String::kRope), graph_.int32(0)), in_place, in_owner);
  }

  Graph& graph_;
  Node* heap_;
  Block* block_ = nullptr;
  // An allocation since which nothing may have collected. It is still young, so stores into it need no
  // barrier.
  const Node* newest_ = nullptr;
  // The last object to have had a barrier in this block, if nothing since may have collected.
  const Node* remembered_ = nullptr;
  uint32_t line_ = 0;
};

}  // namespace

void lower(Graph& graph) {
  split_checked_loads(graph);
  Lowering(graph).run();
  run_pass({"lower", remove_dead_nodes}, graph);
}

}  // namespace tercel::ir
