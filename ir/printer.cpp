// A graph as text, for --dump and for tests.

#include <absl/strings/str_cat.h>

#include "ir/graph.h"

namespace tercel::ir {

namespace {

constexpr const char* kOpNames[] = {
#define NODE(Name, traits) #Name,
#include "ir/nodes.def"
};
constexpr const char* kRepNames[] = {"", "value", "int32", "double", "bool", "ref", "word"};
constexpr const char* kConditionNames[] = {"==", "!=", "<", "<=", "<u", "<=u"};
constexpr const char* kTypeNames[] = {"int32",  "double", "boolean", "undefined", "null", "hole",
                                      "string", "symbol", "bigint",  "object",    "cell", "list"};
constexpr const char* kPlaceNames[] = {"immutable", "volatile", "raw",     "frame",    "shape",
                                       "flags",     "mode",     "spilled", "elements", "used",
                                       "length",    "dense",    "pointer", "typed"};

std::string type_name(Type type) {
  std::string text;
  for (size_t i = 0; i < std::size(kTypeNames); ++i) {
    if (type >> i & 1) absl::StrAppend(&text, text.empty() ? "" : "|", kTypeNames[i]);
  }
  return text;
}

const char* place_name(Place place) {
  if (place < Place::kFirstField) return kPlaceNames[static_cast<int>(place)];
  return place < Place::kFirstCaptured ? "field" : place < Place::kFirstBinding ? "captured" : "global";
}

std::string operand(const Node* node) {
  if (node->is(Op::kFramePointer)) return "frame";
  if (node->is(Op::kHeapBase)) return "heap";
  if (!node->is_constant()) return absl::StrCat(node->is(Op::kVirtual) ? "virtual" : "v", node->id);
  if (node->rep == Rep::kWord) return absl::StrCat("0x", absl::Hex(node->constant_bits()));
  const Value value = value_of(node);
  if (value.is_number()) return absl::StrCat(value.as_number());
  if (value.is_boolean()) return value.is_true() ? "true" : "false";
  if (value.is_exception()) return "exception";
  return type_name(type_of_value(value)) + (value.is_cell() ? absl::StrCat("#", value.payload()) : "");
}

std::string print_node(const Node& node) {
  std::string text = "  ";
  if (node.rep != Rep::kNone)
    absl::StrAppend(&text, operand(&node), ": ", kRepNames[static_cast<int>(node.rep)], " = ");
  text += kOpNames[static_cast<int>(node.op)];
  if (node.is(Op::kCompare)) absl::StrAppend(&text, " ", kConditionNames[static_cast<int>(node.condition())]);
  if (node.is(Op::kHasType)) absl::StrAppend(&text, " ", type_name(node.tested_type()));
  if (node.detail == Detail(Integers::kStayDoubles)) text += " as is";
  if (node.is(Op::kCheckedMultiply) && node.exits_on_minus_zero()) text += " not minus zero";
  if (node.is(Op::kParameter)) absl::StrAppend(&text, " ", node.frame_slot());
  if (node.is(Op::kLoad) || node.is(Op::kAddressOf) || node.is(Op::kStore))
    absl::StrAppend(&text, " ", place_name(node.access.place), "@", node.access.offset);
  for (size_t i = 0; i < node.inputs.size(); ++i)
    absl::StrAppend(&text, i == 0 ? " " : ", ", operand(node.inputs[i]));
  if (node.has(kExits)) {
    absl::StrAppend(&text, " (", cause_of(node.guard->reason), ", exit ", node.checkpoint->id);
    const char* separator = " with ";
    const Inputs& held = node.checkpoint->inputs;
    for (const auto* each = held.begin(); each != held.end(); ++each) {
      if (!(*each)->is_constant() && std::find(held.begin(), each, *each) == each)
        absl::StrAppend(&text, std::exchange(separator, ", "), operand(*each));
    }
    text += ')';
  }
  if (node.has(kEnds)) {
    for (const Block* successor : node.block->successors) absl::StrAppend(&text, " b", successor->id);
  }
  return text + '\n';
}

}  // namespace

std::string print_graph(const Graph& graph) {
  std::string text;
  uint32_t line = 0;
  for (const Block& block : graph.blocks) {
    absl::StrAppend(&text, "b", block.id,
                    block.loop ? absl::StrCat(" in loop b", block.loop->header->id) : "", ":\n");
    for (const Node* node : block.nodes) {
      if (node->line != 0 && std::exchange(line, node->line) != node->line)
        absl::StrAppend(&text, "; ", graph.lines[line - 1], "\n");
      text += print_node(*node);
    }
  }
  return text;
}

}  // namespace tercel::ir
