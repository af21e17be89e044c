#pragma once

// Loads and stores. Those of a virtual object make no node.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* load(Builder& b, Node* base, MemoryAccess access, Rep rep, Type type, Node* token = nullptr,
           Node* index = nullptr, Range range = {});
Node* has_flags(Builder& b, Node* object, MemoryAccess flags, uint8_t mask, uint8_t wanted);
void store(Builder& b, Node* base, MemoryAccess access, Node* value, Node* index = nullptr);
void store_slot(Builder& b, int offset, Node* value);

inline Node* load_int32(Builder& b, Node* base, MemoryAccess access, Node* token = nullptr,
                        Range range = {}) {
  return load(b, base, access, Rep::kInt32, kInt32Type, token, nullptr, range);
}

inline Node* load_cell(Builder& b, Node* base, MemoryAccess access, Node* token = nullptr) {
  return load(b, base, access, Rep::kRef, kCellType, token);
}

}  // namespace tercel::ir
