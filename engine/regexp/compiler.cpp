// Turns a tree into bytecode. Each node is compiled once, knowing which code units can follow it. A choice is
// left on the stack only where the next unit allows both ways, so most of a typical pattern leaves none.
#include "engine/regexp/compiler.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "engine/regexp/analysis.h"
#include "engine/regexp/openings.h"

namespace tercel::regexp {
namespace {

// Operand a has 24 bits. It indexes text and tables, none of which outgrows a program of this size.
constexpr size_t kMaxProgramBytes = 1 << 25;

// From this many alternatives on, a jump table beats trying each guard in turn.
constexpr size_t kMinSwitchAlternatives = 5;

// Where a node stands in its pattern.
struct Context {
  // What the next unit must be after the node. Everything, when moving left.
  Slots follow;
  bool backward = false;
  // Whether every match passes through the node exactly once, so that its captures never need undoing.
  bool certain = false;

  Context uncertain(const Slots& new_follow) const { return {backward ? all_slots() : new_follow, backward}; }
};

struct GuardHash {
  size_t operator()(const std::pair<Slots, Slots>& ways) const {
    return std::hash<Slots>()(ways.first) * 31 + std::hash<Slots>()(ways.second);
  }
};

class Compiler {
 public:
  Compiler(const Tree& tree, uintptr_t stack_limit, Program& program)
      : tree_(tree), summaries_(summarize(tree)), stack_limit_(stack_limit), program_(program) {}

  const char* compile() {
    static_cast<PatternInfo&>(program_) = tree_.info;
    program_.memory_size = sizeof(Program);
    program_.register_count = 2 * tree_.info.group_count;
    emit(Op::kUndo);
    emit(Op::kNextStart);
    emit(Op::kFail);
    emit_node(tree_.root, {.follow = all_slots(), .certain = !tree_.has_back_references});
    emit(Op::kAccept);
    thread_jumps();
    program_.start = make_start_filter(tree_, summaries_);
    if (const std::optional<CharSet> run = find_leading_run(tree_)) {
      program_.start.leading_class = static_cast<int32_t>(class_index(*run));
    }
    if (!program_.start.only_at_input_start && !tree_.info.flags.has(Flag::kSticky)) {
      program_.openings = find_openings(tree_);
      account(program_.openings.size() * sizeof(uint32_t));
    }
    return error_;
  }

 private:
  uint32_t here() const { return program_.code.size(); }

  void account(size_t bytes) {
    program_.memory_size += bytes;
    if (program_.memory_size > kMaxProgramBytes) error_ = kTooLarge;
  }

  uint32_t emit(Op op, uint32_t a = 0, uint32_t b = 0, uint32_t c = 0) {
    account(sizeof(Instruction));
    program_.code.push_back({op, a, b, c});
    return here() - 1;
  }

  // Makes an earlier instruction jump to the next one emitted.
  void bind(uint32_t jump) { program_.code[jump].b = here(); }

  uint32_t new_registers(uint32_t count) {
    return std::exchange(program_.register_count, program_.register_count + count);
  }

  // Jumps only go forward, so going backward collapses whole chains.
  void thread_jumps() {
    for (uint32_t address = here(); address-- > 0;) {
      Instruction& instruction = program_.code[address];
      if (instruction.op != Op::kJump) continue;
      const Instruction target = program_.code[instruction.b];
      if (target.op == Op::kJump || target.op == Op::kLoop || target.op == Op::kAccept) instruction = target;
    }
  }

  uint32_t class_index(const CharSet& set) {
    const auto [entry, is_new] = class_indexes_.try_emplace(set, program_.classes.size());
    if (!is_new) return entry->second;
    CharClass& result = program_.classes.emplace_back();
    for (const Range range : set.ranges()) {
      if (range.first > kMaxLatin1) break;
      std::fill_n(&result.latin1[range.first], std::min(range.last, kMaxLatin1) - range.first + 1, true);
    }
    result.reads_pairs = tree_.info.flags.full_unicode() && (set.overlaps(kFirstSurrogate, kLastSurrogate) ||
                                                             set.overlaps(kMaxCodeUnit + 1, kMaxCodePoint));
    result.wide = set.intersect({kMaxLatin1 + 1, kMaxCodePoint});
    if (const std::vector<Range>& ranges = result.wide.ranges(); !ranges.empty()) {
      result.main_range = *std::max_element(
          ranges.begin(), ranges.end(), [](Range a, Range b) { return a.last - a.first < b.last - b.first; });
    }
    account(sizeof(CharClass) + result.wide.ranges().size() * sizeof(Range));
    return entry->second;
  }

  uint32_t guard_index(const Slots& first, const Slots& second = {}) {
    const auto [entry, is_new] = guard_indexes_.try_emplace({first, second}, program_.guards.size());
    if (!is_new) return entry->second;
    Guard& guard = program_.guards.emplace_back();
    for (uint32_t slot = 0; slot < kSlotCount; ++slot) {
      guard[slot] = (first[slot] ? kFirstWay : 0) | (second[slot] ? kSecondWay : 0);
    }
    account(sizeof(Guard));
    return entry->second;
  }

  // The second way is to be bound by the caller.
  uint32_t emit_fork(const Slots& first, const Slots& second) {
    return emit(Op::kFork, guard_index(first, second));
  }

  // What the next unit must be for a node, and what follows it, to match.
  Slots needs(NodeId id, const Context& context) const {
    return context.backward ? all_slots() : summaries_[id].before(context.follow);
  }

  void emit_node(NodeId id, const Context& context) {
    if (is_stack_exhausted(stack_limit_)) error_ = kTooDeep;
    if (error_ != nullptr) return;
    const Node& node = tree_.nodes[id];
    switch (node.kind) {
      case NodeKind::kText: emit_text(node.text, context); break;
      case NodeKind::kSet:
        emit(context.backward ? Op::kClassBehind : Op::kClass, class_index(node.set));
        break;
      case NodeKind::kSequence: emit_sequence(node, context); break;
      case NodeKind::kAlternation: emit_alternation(node, context, false); break;
      case NodeKind::kGroup: emit_group(node, context); break;
      case NodeKind::kRepeat: emit_repeat(node, context); break;
      case NodeKind::kLookaround: emit_lookaround(node); break;
      case NodeKind::kBackReference: emit_back_reference(node, context); break;
      case NodeKind::kInputStart: emit(Op::kInputStart); break;
      case NodeKind::kInputEnd: emit(Op::kInputEnd); break;
      case NodeKind::kLineStart: emit(Op::kLineStart); break;
      case NodeKind::kLineEnd: emit(Op::kLineEnd); break;
      case NodeKind::kWordBoundary:
        emit(Op::kWordBoundary, node.negated, static_cast<uint32_t>(node.case_mode));
        break;
    }
  }

  void emit_text(const std::u16string& text, const Context& context) {
    if (text.size() == 1 && !context.backward) {
      emit(Op::kUnit, text[0]);
      return;
    }
    emit(context.backward ? Op::kTextBehind : Op::kText, program_.text.size(), text.size());
    program_.text += text;
    account(text.size() * sizeof(char16_t));
  }

  [[gnu::noinline]] void emit_sequence(const Node& node, const Context& context) {
    const std::vector<NodeId>& children = node.children;
    if (context.backward) {
      for (size_t i = children.size(); i-- > 0;) emit_node(children[i], context);
      return;
    }
    std::vector<Context> contexts(children.size(), context);
    for (size_t i = children.size(); i-- > 1;) contexts[i - 1].follow = needs(children[i], contexts[i]);
    for (size_t i = 0; i < children.size(); ++i) emit_node(children[i], contexts[i]);
  }

  // With `runs_first`, the first alternative is a single character, and takes as many as it can.
  [[gnu::noinline]] void emit_alternation(const Node& node, const Context& outer, bool runs_first) {
    const std::vector<NodeId>& children = node.children;
    const Context context = outer.uncertain(outer.follow);
    std::vector<Slots> later(children.size());
    for (size_t i = children.size(); i-- > 1;) later[i - 1] = later[i] | needs(children[i], context);

    const bool switches = children.size() >= kMinSwitchAlternatives && !context.backward;
    const uint32_t table = program_.jump_tables.size();
    if (switches) {
      program_.jump_tables.emplace_back().fill(kFailAddress);
      account(sizeof(program_.jump_tables[0]));
      emit(Op::kSwitch, table);
    }
    Slots earlier;
    std::vector<uint32_t> exits;
    for (size_t i = 0; i < children.size() && error_ == nullptr; ++i) {
      const Slots own = needs(children[i], context);
      const uint32_t start = here();
      const bool is_last = i + 1 == children.size();
      if (!is_last) emit_fork(own, later[i]);
      if (const Slots fresh = own & ~earlier; switches && fresh.any()) {
        for (uint32_t slot = 0; slot < kSlotCount; ++slot) {
          if (fresh[slot]) program_.jump_tables[table][slot] = later[i][slot] ? start : here();
        }
      }
      earlier |= own;
      const auto run = runs_first && i == 0 ? as_single_character(tree_.nodes[children[0]]) : std::nullopt;
      if (run) {
        emit(Op::kRun, class_index(*run), 1, kUnbounded);
      } else {
        emit_node(children[i], context);
      }
      if (is_last) break;
      exits.push_back(emit(Op::kJump));
      bind(start);
    }
    for (const uint32_t exit : exits) bind(exit);
  }

  void emit_group(const Node& node, const Context& context) {
    const Op save = context.certain ? Op::kMark : Op::kSave;
    emit(save, 2 * node.first_group + (context.backward ? 1 : 0));
    emit_node(node.children[0], context);
    emit(save, 2 * node.first_group + (context.backward ? 0 : 1));
  }

  // A group that took no part matches the empty string, so all groups of one name can be matched in a row.
  void emit_back_reference(const Node& node, const Context& context) {
    const std::span<const uint32_t> groups =
        node.text.empty() ? std::span(&node.first_group, 1)
                          : std::span(tree_.info.named_groups[node.first_group].groups);
    for (const uint32_t group : groups) {
      emit(Op::kBackReference, group, static_cast<uint32_t>(node.case_mode), context.backward);
    }
  }

  // Leaving drops the body's undo records along with its choices. The groups inside are always unset on
  // entry, so discarding them undoes the body.
  [[gnu::noinline]] void emit_lookaround(const Node& node) {
    const bool has_groups = node.first_group != node.end_group;
    const auto emit_failure = [&] {
      if (has_groups) emit(Op::kDiscard, 2 * node.first_group, 2 * node.end_group);
      emit(Op::kFail);
    };
    const Context inner{.follow = all_slots(), .backward = node.behind};
    const uint32_t state = new_registers(2);
    emit(Op::kEnter, state);
    const uint32_t on_mismatch = node.negated ? emit_fork(needs(node.children[0], inner), all_slots()) : 0;
    emit_node(node.children[0], inner);
    emit(Op::kLeave, state);
    if (node.negated) {
      emit_failure();
      bind(on_mismatch);
    } else if (has_groups) {
      const uint32_t on_backtrack = emit_fork(all_slots(), all_slots());
      const uint32_t onward = emit(Op::kJump);
      bind(on_backtrack);
      emit_failure();
      bind(onward);
    }
  }

  [[gnu::noinline]] void emit_repeat(const Node& node, const Context& context) {
    const NodeId body = node.children[0];
    // An optional round that consumes nothing is rejected, and required ones are all alike.
    if (node.max == 0 || summaries_[body].max_length == 0 || (node.min == 1 && node.max == 1)) {
      if (node.min > 0) emit_node(body, context);
    } else if (!emit_run(node, context)) {
      emit_loop(node, context);
    }
  }

  // Repeats a single character without a choice for each round, if the node allows that.
  bool emit_run(const Node& node, const Context& context) {
    const std::optional<CharSet> set = as_single_character(tree_.nodes[node.children[0]]);
    if (!set || context.backward) return false;
    // If what follows cannot begin with a character of the run, only the longest run can lead to a match.
    const bool has_one_length =
        node.min == node.max || (summaries_[node.children[0]].consuming & context.follow).none();
    if (!has_one_length && !node.greedy && node.max != kUnbounded) return false;
    const uint32_t members = class_index(*set);
    if (has_one_length) {
      emit(Op::kRun, members, node.min, node.max);
    } else if (node.greedy) {
      emit(Op::kGreedyRun, members, node.min, node.max);
      emit(Op::kGiveBack, members, guard_index(context.follow));
    } else {
      if (node.min > 0) emit(Op::kRun, members, node.min, node.min);
      emit(Op::kLazyRun, members, guard_index(context.follow));
      emit(Op::kTakeMore, members);
    }
    return true;
  }

  // Whether a loop is like `(?:[^"\\]|\\.)*"`: at a character of the first alternative, nothing else can
  // match.
  bool can_run_first_alternative(const Node& loop, const Context& outer, const Context& inner) const {
    const Node& body = tree_.nodes[loop.children[0]];
    if (outer.backward || loop.min > 1 || loop.max != kUnbounded || body.kind != NodeKind::kAlternation ||
        !as_single_character(tree_.nodes[body.children[0]])) {
      return false;
    }
    Slots others = outer.follow;
    for (size_t i = 1; i < body.children.size(); ++i) others |= needs(body.children[i], inner);
    return (summaries_[body.children[0]].consuming & others).none();
  }

  // ECMA-262, RepeatMatcher
  void emit_loop(const Node& node, const Context& context) {
    const NodeId body = node.children[0];
    const Summary& summary = summaries_[body];
    const bool repeats = node.max > 1;
    const bool may_be_empty = summary.min_length == 0;
    const bool has_max = repeats && node.max != kUnbounded;
    const bool counts = has_max || node.min > 1 || (node.min == 1 && may_be_empty);
    const Context inner = context.uncertain(repeats ? context.follow | summary.consuming : context.follow);
    const Slots another_round = context.backward ? all_slots() : summary.consuming;
    const uint32_t counter = counts ? new_registers(1) : 0;

    std::vector<uint32_t> to_body;
    std::vector<uint32_t> to_exit;
    if (counts) emit(Op::kResetCount, counter);
    if (!counts && node.min == 1) to_body.push_back(emit(Op::kJump));
    const uint32_t head = here();
    if (counts && node.min > 0) to_body.push_back(emit(Op::kJumpIfBelow, counter, 0, node.min));
    if (has_max) to_exit.push_back(emit(Op::kJumpIfReached, counter, 0, node.max));
    if (node.greedy) {
      to_exit.push_back(emit_fork(another_round, context.follow));
    } else {
      to_body.push_back(emit_fork(context.follow, another_round));
      to_exit.push_back(emit(Op::kJump));
    }

    for (const uint32_t jump : to_body) bind(jump);
    const uint32_t round_start = may_be_empty ? new_registers(1) : 0;
    if (may_be_empty) emit(Op::kSave, round_start);
    if (repeats) emit_clear_groups(node);
    if (can_run_first_alternative(node, context, inner)) {
      emit_alternation(tree_.nodes[body], inner, true);
    } else {
      emit_node(body, inner);
    }
    if (may_be_empty) {
      if (node.min > 0) emit(Op::kJumpIfBelow, counter, here() + 2, node.min);
      emit(Op::kCheckProgress, round_start);
    }
    if (counts) emit(Op::kCount, counter);
    if (repeats) emit(Op::kLoop, 0, head);
    for (const uint32_t jump : to_exit) bind(jump);
  }

  // Each round begins with the groups inside it unset. One around the whole body is set again anyway.
  void emit_clear_groups(const Node& loop) {
    const bool is_wrapped = tree_.nodes[loop.children[0]].kind == NodeKind::kGroup;
    const uint32_t first = loop.first_group + (is_wrapped && !tree_.has_back_references ? 1 : 0);
    if (first < loop.end_group) emit(Op::kClear, 2 * first, 2 * loop.end_group);
  }

  const Tree& tree_;
  const std::vector<Summary> summaries_;
  uintptr_t stack_limit_;
  Program& program_;
  const char* error_ = nullptr;
  std::map<CharSet, uint32_t> class_indexes_;
  std::unordered_map<std::pair<Slots, Slots>, uint32_t, GuardHash> guard_indexes_;
};

}  // namespace

const char* compile_tree(const Tree& tree, uintptr_t stack_limit, Program& program) {
  return Compiler(tree, stack_limit, program).compile();
}

}  // namespace tercel::regexp
