// Takes BigInts apart, and puts them together.

#include "ir/builder/parts/words.h"

#include "engine/value/bigint.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"

namespace tercel::ir {

Node* box_word(Builder& b, Node* word) {
  Heap::current().describe<BigInt>();
  return emit(b, {.op = Op::kBoxBigInt, .rep = Rep::kValue, .type = kBigIntType, .inputs = {word}});
}

Node* known_word(Builder& b, Node* value) {
  if (value->is(Op::kBoxBigInt)) return value->inputs[0];
  const auto* known = constant_as<BigInt>(value);
  return known && known->limbs().size() <= 1 && !known->is_negative() ? b.graph.word(known->to_uint64())
                                                                      : nullptr;
}

BigIntParts parts_of(Builder& b, Node* value, Requirement require) {
  Node* token = require(has_type(b, value, kBigIntType));
  Node* bigint = constant_as<BigInt>(value) ? cell(b, constant_as<BigInt>(value))
                                            : emit(b, {.op = Op::kConvert,
                                                       .rep = Rep::kRef,
                                                       .type = kCellType,
                                                       .inputs = {box(b, value)},
                                                       .token = token});
  return {load_int32(b, bigint, field::kSize, nullptr, kLengthRange),
          compare(b, Condition::kNotEqual, load_int32(b, bigint, field::kFixedFlags), b.graph.int32(0)),
          load(b, bigint, {sizeof(Cell), Width::kWord, Place::kImmutable}, Rep::kWord, 0)};
}

Node* to_word(Builder& b, Node* value, Requirement require) {
  if (Node* word = known_word(b, value)) return word;
  const BigIntParts parts = parts_of(b, value, require);
  require(compute(b, Op::kAnd, compare(b, Condition::kBelowEqual, parts.limb_count, b.graph.int32(1)),
                  invert(b, parts.is_negative)));
  return parts.lowest_limb;
}

}  // namespace tercel::ir
