#pragma once

// How a host holds script values safely.

#include <span>
#include <utility>
#include <vector>

#include "engine/value/value.h"
#include "gc/marker.h"
#include "tercel/tercel.h"

namespace tercel {

// The values that the host holds. A handle to a cell names a slot and that slot's generation; any other value
// is its own handle. A slot whose generations have run out is retired, so a released handle never comes back.
class Handles {
 public:
  // The handles made while one of these exists are released with it.
  class Batch {
   public:
    explicit Batch(Handles& handles)
        : handles_(handles), outer_start_(handles.open_scope()), start_(handles.scopes_.start) {}
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch() {
      // The host may have left a scope of its own open.
      handles_.scopes_.start = start_;
      handles_.close_scope(outer_start_);
    }

   private:
    Handles& handles_;
    uint32_t outer_start_;
    uint32_t start_;
  };

  enum class Life : uint8_t { kScoped, kLasting, kWeak };
  struct Entry {
    Value value;
    uint64_t name;     // The bits of the handle that names it, or will next.
    uint32_t context;  // The id of the context that it was made through.
    bool is_weak;
    bool is_saved;  // It was there at the savepoint.
    bool is_owned;  // In a collection: by a host object, which marks it if that is alive.
    bool is_fresh;  // Its slot is in `fresh_`.
  };

  // The open scopes of one native stack.
  struct Scopes {
    // The handles that they own, of which some may have been released early.
    std::vector<tercel_value> handles;
    uint32_t start = kNone;  // Of the innermost.
  };

  Handles();

  // The handle of a value that refers to no cell.
  static tercel_value immediate(Value value) { return {value.bits() ^ Value::undefined().bits()}; }
  // The reverse. For any other handle it gives something that is no number, boolean, null or undefined.
  static Value decode(tercel_value handle) {
    return Value::from_bits(handle.opaque ^ Value::undefined().bits());
  }
  static bool is_immediate(tercel_value handle) {
    const Value bits = decode(handle);
    return bits.is_number() || bits.is_nullish() || bits.is_boolean();
  }

  // A scoped handle belongs to the innermost scope, if there is one.
  tercel_value add(Value value, uint32_t context, Life life = Life::kScoped) {
    return value.is_cell() ? add_cell(value, context, life) : immediate(value);
  }
  // Null for an immediate, and for a handle that has been released.
  Entry* find(tercel_value handle) {
    const uint64_t name = decode(handle).bits();
    const uint32_t index = name & (name & kHighSlot ? kSlotCount - 1 : kLowSlotCount - 1);
    // In bytes, which spares the size a division.
    const bool is_slot = index * sizeof(Entry) < std::span(entries_).size_bytes();
    return is_slot && entries_[index].name == name ? &entries_[index] : nullptr;
  }
  // The hole, if the handle has been released.
  Value get(tercel_value handle) {
    if (is_immediate(handle)) return decode(handle);
    const Entry* entry = find(handle);
    return entry ? entry->value : Value::hole();
  }
  void release(tercel_value handle) {
    if (Entry* entry = find(handle)) release(*entry);
  }
  void release_all_of(uint32_t context);

  // The first gives what the second takes.
  uint32_t open_scope() { return std::exchange(scopes_.start, scopes_.handles.size()); }
  void close_scope(uint32_t outer_start) {
    if (scopes_.handles.size() > scopes_.start) release_scope();
    scopes_.start = outer_start;
  }
  bool has_open_scope() const { return scopes_.start != kNone; }
  Scopes exchange_scopes(Scopes scopes) { return std::exchange(scopes_, std::move(scopes)); }

  void trace(Marker& marker);
  // Does the same for a full collection from `position` on, and says whether there was time to finish.
  bool trace_from(size_t& position, Marker& marker, Deadline& deadline);
  void sweep(const Marker& marker);
  void save(Snapshot& snapshot);

 private:
  // A name is these bits, which no value has; then 49 for the generation and the slot. The first slots are
  // used the most, so they leave more of those to the generation.
  static constexpr uint64_t kNameTag = uint64_t{0xFFFC} << 48;
  static constexpr uint64_t kHighSlot = uint64_t{1} << 49;
  static constexpr uint32_t kLowSlotCount = 1 << 12;
  // The last few names would be those of undefined and its kin, so those slots are not used.
  static constexpr uint32_t kSlotCount = 1 << 28;
  static constexpr uint32_t kMaxEntries = kSlotCount - 8;
  static constexpr uint32_t kNone = UINT32_MAX;

  static uint64_t slot_count_for(uint32_t index) {
    return index < kLowSlotCount ? kLowSlotCount : kSlotCount;
  }
  uint64_t first_name_of(uint32_t index) const;
  tercel_value add_cell(Value value, uint32_t context, Life life);
  void release(Entry& entry);
  void vacate(Entry& entry);
  void release_scope();
  // Marks its value if it is a root, and says whether it is.
  static bool trace_entry(Entry& entry, Marker& marker);

  // Where generations start. It differs between runtimes, so that one does not know another's handles.
  const uint64_t seed_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> vacant_;
  // The slots that have been taken since the last young collection. No other can hold a young cell.
  std::vector<uint32_t> fresh_;
  // Those that the last `trace` has not taken for roots.
  std::vector<uint32_t> doubtful_;
  Scopes scopes_;
};

}  // namespace tercel
