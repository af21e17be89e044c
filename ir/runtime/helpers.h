#pragma once

// The functions that optimized code calls, apart from the op_ functions. Booleans are returned as int32s.

#include "engine/vm/core/host.h"
#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/core/runtime.h"
#include "ir/graph.h"

namespace tercel::ir {

uintptr_t operation_address(Opcode opcode);

// For CallIf nodes.
[[clang::preserve_most]] void* allocate_slowly(Frame* frame, const InlineSite* site, size_t size);
[[clang::preserve_most]] void flatten(Frame* frame, const InlineSite* site, uint32_t string);
[[clang::preserve_most]] void remember_field(Frame* frame, uint32_t cell, int32_t offset);
[[clang::preserve_most]] void remember_element(Frame* frame, uint32_t elements, int32_t index);
[[clang::preserve_most]] int32_t wrap_slowly(Frame* frame, uintptr_t unused, uint64_t double_bits);

// Pure functions.
int32_t is_truthy(Value value);
// The place of a value among the cases that start at `lowest`, or -1.
int32_t switch_index(Value value, int32_t lowest);
Value type_name_of(Value value);
double from_big_endian_float(uint32_t bytes);
double from_big_endian_double(uint64_t bytes);
uint32_t to_big_endian_float(double value);
uint64_t to_big_endian_double(double value);

// These may collect.
int32_t are_strictly_equal(Value left, Value right);
// Negative, zero or positive.
int32_t order_of_strings(Value left, Value right);
int32_t order_of_bigints(Value left, Value right);
Value combine_bigints(Value left, Value right, int32_t operation);
Value bigint_of_signed(int64_t value);
// `site` is the index of an ArraySite, or 0.
Value create_array_of_length(Realm& realm, int32_t length, uint32_t site);
uint32_t copy_elements(uint32_t model);
Value concatenate(Value left, Value right);
Value string_of_code(int32_t code);
int32_t code_point_in(Value string, int32_t index);
// These two give this if there is no memory to flatten a string.
constexpr int32_t kSearchFailed = -2;
int32_t index_of_text(Value string, Value wanted, int32_t start);
int32_t text_occurs_at(Value string, Value wanted, int32_t start);
Value part_of_text(Value string, int32_t begin, int32_t end);
int32_t reserve_spilled_slot(Value object, int32_t offset);
// Stores a dense element if the elements stay dense. 0, with nothing changed, if that takes more.
int32_t put_dense_element(Value object, int32_t index, Value value);
// 1 or 0 for an index of a plain array, and otherwise this.
constexpr int32_t kUnknownAnswer = 2;
int32_t has_plain_element(Value base, Value key);
int32_t length_of_typed_array(Value array);
int32_t release_unused_elements(Value array);
int32_t map_contains(Value map, Value key);
int32_t set_contains(Value set, Value key);
Value map_lookup(Value map, Value key);
// Map.prototype.set and Set.prototype.add. 0, with nothing changed, if that would throw.
int32_t put_in_collection(Value collection, Value key, Value value);

// A HashTable::Entry, or null at the end. It does not collect.
const void* step_collection_iterator(Value iterator);
// Runs a call whose callee may be anything.
Value call_in_frame(Realm& realm, Frame* frame);
// Runs a construction on a frame whose receiver is not yet set.
Value construct_in_frame(Realm& realm, Frame* frame);

// 1 or 0; or 2 if a proxy is in the way.
int32_t inherits_from(Value value, Value prototype);
// A write by a name that the MegamorphicCache or a table already has. 0, with nothing changed, if it takes
// more.
int32_t write_megamorphic(Value base, Value key, Value value);

// These three report to the CallObservers, and give nothing. A call without a frame is impure.
int32_t observe_call(Value callee, const Frame* frame);
int32_t observe_typed_read(Value array);
int32_t take_sample(Frame* frame, const InlineSite* site);
// Aborts unless memory holds `loaded`, which is boxed for a floating-point width. It gives nothing.
int32_t compare_with_memory(uintptr_t base, int32_t is_cell, int32_t offset, int32_t index, int32_t width,
                            uint64_t loaded);

}  // namespace tercel::ir
