// The fields whose offset or place has to be worked out.

#include "ir/builder/parts/fields.h"

namespace tercel::ir {

namespace field {

MemoryAccess dense_data(ElementMode mode) {
  const Width width = mode == ElementMode::kInt32    ? Width::kInt32
                      : mode == ElementMode::kDouble ? Width::kFloat64
                                                     : Width::kWord;
  return {Elements::kDataOffset, width, Place::kDenseData};
}

MemoryAccess named(Name* name, Storage storage, uint32_t offset) {
  const bool is_narrow =
      storage == Storage::kInt32 || storage == Storage::kObjectRef || storage == Storage::kStringRef;
  const Width width = is_narrow                     ? Width::kInt32
                      : storage == Storage::kDouble ? Width::kFloat64
                                                    : Width::kWord;
  return {static_cast<int32_t>(offset), width,
          place_between(Place::kFirstField, Place::kFirstCaptured, name->index() * 0x9E3779B1U >> 16)};
}

MemoryAccess captured(uint32_t slot) {
  return {static_cast<int32_t>(Environment::kSlotsOffset + slot * sizeof(Value)), Width::kWord,
          place_between(Place::kFirstCaptured, Place::kFirstBinding, slot)};
}

}  // namespace field

}  // namespace tercel::ir
