// Characters are read in line. Searches and parts call a helper, which needs no frame and runs no script, so
// all that is known survives it.

#include "ir/builder/strings.h"

#include "engine/builtins/text/search.h"
#include "ir/builder/calls.h"
#include "ir/builder/elements.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/truncation.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/runtime_calls.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

using enum KnownBuiltin;

// A constant of at most this many characters is compared in line.
constexpr uint32_t kMaxInlineAffix = 3;

Node* is_less(Builder& b, Node* left, Node* right) { return compare(b, Condition::kLess, left, right); }
Node* lesser(Builder& b, Node* left, Node* right) { return select(b, is_less(b, right, left), right, left); }
Node* greater(Builder& b, Node* left, Node* right) { return select(b, is_less(b, left, right), right, left); }

Node* clamped(Builder& b, Node* position, Node* length) {
  return lesser(b, greater(b, position, b.graph.int32(0)), length);
}

// A negative position counts from the end.
Node* from_either_end(Builder& b, Node* position, Node* length) {
  return select(b, is_less(b, position, b.graph.int32(0)), compute(b, Op::kAdd, length, position), position);
}

// Null for one that is missing.
Node* position_at(Builder& b, const CallInfo& info, size_t index) {
  if (index >= info.arguments.size() || info.arguments[index]->type == kUndefinedType) return nullptr;
  return to_index(b, info.arguments[index], 0);
}

Node* read_character(Builder& b, KnownBuiltin which, Node* string, Node* key) {
  Node* index = to_index(b, key, b.cursor.failures() ? ElementFeedback::kDoubleKey : 0);
  if (which == kStringAt) index = from_either_end(b, index, string_length(b, string));
  const auto inside = [&](Node* token) {
    Node* code = character_code(b, string, index, token);
    if (which == kStringCharAt || which == kStringAt) return string_from_code(b, code);
    if (which == kStringCharCodeAt) return code;
    const auto joined = [&] {
      return call_helper(b, code_point_in, Rep::kInt32, kInt32Type, {box(b, string), index});
    };
    return choose(b, is_surrogate(b, code), joined, [&] { return code; }, Likelihood::kUnlikely);
  };
  const auto outside = [&] {
    if (which == kStringCharAt) return constant(b, String::empty());
    return which == kStringCharCodeAt ? constant(b, Value::nan()) : undefined(b);
  };
  return within(b, index, string_length(b, string), b.cursor.failures() > 0 || which == kStringCharAt, inside,
                outside);
}

Node* search(Builder& b, int32_t (*helper)(Value, Value, int32_t), Node* string, Node* wanted, Node* start) {
  Node* answer = call_helper(b, helper, Rep::kInt32, kInt32Type, {box(b, string), box(b, wanted), start});
  guard(b, compare(b, Condition::kNotEqual, answer, b.graph.int32(kSearchFailed)), Reason::kHelperFailed);
  return answer;
}

// `start` may lie outside the string.
Node* occurs_at(Builder& b, Node* string, Node* wanted, Node* start) {
  auto* known = constant_as<String>(wanted);
  if (!known || known->length() == 0 || known->length() > kMaxInlineAffix)
    return equals(b, search(b, text_occurs_at, string, wanted, start), 1);
  std::vector<Path> done;
  for (uint32_t i = 0; i < known->length() && b.flow.is_reachable(); ++i) {
    Node* index = compute(b, Op::kAdd, start, b.graph.int32(i));
    done.push_back(
        b.flow.split(compare(b, Condition::kBelow, index, string_length(b, string)), Likelihood::kLikely));
    if (b.flow.is_reachable())
      done.push_back(b.flow.split(equals(b, character_code(b, string, index, anchor(b)), known->view()[i])));
  }
  for (Path& differs : done) differs.carry(b.graph.boolean(false));
  done.push_back(b.flow.leave(b.graph.boolean(true)));
  return b.flow.merge(std::move(done));
}

Node* find(Builder& b, KnownBuiltin which, Node* string, const CallInfo& info) {
  Node* wanted = check(b, info.arguments[0], kStringType);
  Node* length = string_length(b, string);
  Node* given = position_at(b, info, 1);
  Node* position = given ? clamped(b, given, length) : which == kStringEndsWith ? length : b.graph.int32(0);
  if (which == kStringStartsWith) return occurs_at(b, string, wanted, position);
  if (which == kStringEndsWith)
    return occurs_at(b, string, wanted, compute(b, Op::kSubtract, position, string_length(b, wanted)));
  Node* index = search(b, index_of_text, string, wanted, position);
  return which == kStringIndexOf ? index : compare(b, Condition::kNotEqual, index, b.graph.int32(kNotFound));
}

Node* cut(Builder& b, KnownBuiltin which, Node* string, const CallInfo& info) {
  Node* length = string_length(b, string);
  const auto bound = [&](size_t index, Node* if_missing) {
    Node* given = position_at(b, info, index);
    if (!given) return if_missing;
    return clamped(b, which == kStringSubstring ? given : from_either_end(b, given, length), length);
  };
  Node* begin = bound(0, b.graph.int32(0));
  Node* end = nullptr;
  if (which == kStringSubstr) {
    Node* count = position_at(b, info, 1);
    end = count ? compute(b, Op::kAdd, begin, clamped(b, count, compute(b, Op::kSubtract, length, begin)))
                : length;
  } else {
    Node* other = bound(1, length);
    end = greater(b, begin, other);
    if (which == kStringSubstring) begin = lesser(b, begin, other);
  }
  Node* part = call_helper(b, part_of_text, Rep::kValue, kAnyType, {box(b, string), begin, end});
  return unbox(b, part, kStringType,
               guard(b, compare(b, Condition::kNotEqual, part, b.graph.boxed(Value::exception())),
                     Reason::kHelperFailed));
}

}  // namespace

Node* string_length(Builder& b, Node* string) {
  return load_int32(b, string, field::kSize, nullptr, {0, String::kMaxLength});
}

Node* string_intrinsic(Builder& b, KnownBuiltin which, const CallInfo& info) {
  const bool searches = which == kStringStartsWith || which == kStringEndsWith || which == kStringIncludes ||
                        which == kStringIndexOf;
  const bool cuts = which == kStringSlice || which == kStringSubstring || which == kStringSubstr;
  const Inputs& arguments = info.arguments;
  if (!(arguments[0]->type & (searches ? kStringType : kNumberType)) ||
      arguments.size() > 1U + (searches || cuts))
    return nullptr;
  if (which == kStringFromCharCode) {
    return string_from_code(
        b, compute(b, Op::kAnd, truncate(b, arguments[0], b.cursor.failures() ? kSawDouble : 0),
                   b.graph.int32(UINT16_MAX), {0, UINT16_MAX}));
  }
  if (which == kStringFromCodePoint) {
    Node* code = b.cursor.failures() == 0 ? to_int32(b, arguments[0]) : nullptr;
    if (!code) return nullptr;
    return choose(
        b, compare(b, Condition::kBelowEqual, code, b.graph.int32(UINT16_MAX)),
        [&] { return string_from_code(b, code); }, [&] { return call_out(b, info); }, Likelihood::kLikely);
  }
  // Nothing records the types of the arguments, and the plain call is not much slower. So these get one
  // guess.
  const bool has_odd_second = arguments.size() > 1 && !(arguments[1]->type & (kNumberType | kUndefinedType));
  if (!(info.receiver->type & kStringType) || has_odd_second ||
      ((searches || cuts) && b.cursor.failures() > 0))
    return nullptr;
  Node* string = check(b, info.receiver, kStringType);
  if (searches) return find(b, which, string, info);
  return cuts ? cut(b, which, string, info) : read_character(b, which, string, arguments[0]);
}

}  // namespace tercel::ir
