// A dictionary lists its keys in order of creation, so its indexes are sorted on the side, in
// Shape::index_order. A callback may add an element at each step of a walk, so that order is kept in sorted
// runs, one for each set bit of the number of entries. With 13 entries:
//
//     | 0 1 2 3 4 5 6 7 | 8 9 10 11 | 12 |       a 14th is sorted with the 13th, and nothing else moves
//
// A search looks in each run. Deleted indexes stay listed until the table is rebuilt, which does no harm.

#include "engine/object/sparse_walk.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <bit>

#include "engine/object/shape.h"

namespace tercel {

namespace {

using State = PropertyTable::Entry::State;

// Stands in the order for an entry that is no index.
constexpr uint32_t kNoIndex = kMaxArrayIndex + 1;
// So few indexes are tried sooner than they are looked for.
constexpr int64_t kMinSearched = 8;
// One call reads no more dense holes than this, since a prototype's next element may be much nearer.
constexpr int64_t kMaxScannedHoles = 1024;
// The digits of the smallest and the largest index that is kept as a name: 2^32 - 1 and 2^53 - 1.
constexpr size_t kMinNamedDigits = 10;
constexpr size_t kMaxNamedDigits = 16;

// The nearest index that may be present, as a distance from the start of a walk.
struct Nearest {
  void consider(int64_t index) {
    const int64_t candidate = (index - from) * step;
    if (candidate >= 0) distance = std::min(distance, candidate);
  }

  int64_t from;
  int step;
  int64_t distance;
};

// The cell's `word` says how many entries it covers, and it has room up to the next power of two.
std::span<const uint32_t> updated_order(Shape* shape) {
  const std::span<const PropertyTable::Entry> entries = shape->table->entries();
  const uint32_t size = entries.size();
  Bytes* order = shape->index_order;
  if (!order || size > std::bit_ceil(order->word)) {
    order = Heap::current().make<Bytes>(sizeof(Bytes) + std::bit_ceil(size) * sizeof(uint32_t));
    shape->index_order.set(shape, order);
  }
  auto* indexes = order->at<uint32_t>(sizeof(Bytes));
  for (uint32_t i = order->word; i < size; ++i)
    indexes[i] = entries[i].state == State::kIndex ? entries[i].id : kNoIndex;
  for (uint32_t end = size; end > order->word; end &= end - 1)
    std::sort(indexes + (end & (end - 1)), indexes + end);
  order->word = size;
  return {indexes, size};
}

void search_dictionary(Shape* shape, Nearest& nearest) {
  const std::span<const uint32_t> order = updated_order(shape);
  for (size_t end = order.size(); end > 0; end &= end - 1) {
    const auto first = order.begin() + static_cast<ptrdiff_t>(end & (end - 1));
    const auto last = std::lower_bound(first, order.begin() + static_cast<ptrdiff_t>(end), kNoIndex);
    const auto found = std::lower_bound(first, last, nearest.from, std::less<int64_t>());
    if (found != last) nearest.consider(*found);
    if (found != first) nearest.consider(found[-1]);
  }
}

void search_dense(const Elements& elements, Nearest& nearest) {
  const int64_t used = elements.used;
  int64_t index = nearest.step > 0 ? nearest.from : std::min(nearest.from, used - 1);
  for (int64_t scanned = 0; index >= 0 && index < used; index += nearest.step) {
    if (++scanned > std::min(kMaxScannedHoles, nearest.distance) || !elements.get(index).is_hole())
      return nearest.consider(index);
  }
}

// Only an array-like can be so long that its indexes are names.
void search_names(Shape* shape, Nearest& nearest) {
  for (const PropertyTable::Entry& entry : shape->properties()->entries()) {
    if (entry.state != State::kName || !entry.key().is_string()) continue;
    String* name = entry.key().as_string();
    int64_t index = 0;
    if (name->length() >= kMinNamedDigits && name->length() <= kMaxNamedDigits &&
        absl::SimpleAtoi(name->to_utf8(), &index))
      nearest.consider(index);
  }
}

}  // namespace

int64_t count_absent_own(Object* object, int64_t from, int step, int64_t limit) {
  if (limit < kMinSearched || object->is_exotic()) return 0;
  Nearest nearest{from, step, limit};
  if (is_dense(object->element_mode())) {
    search_dense(*object->elements, nearest);
  } else if (object->element_mode() == ElementMode::kSparse) {
    search_dictionary(object->shape(), nearest);
  }
  if (std::max(from, from + step * (nearest.distance - 1)) > kMaxArrayIndex)
    search_names(object->shape(), nearest);
  return nearest.distance;
}

int64_t count_absent(Object* object, int64_t from, int step, int64_t limit) {
  for (Object* holder = object; holder && limit > 0; holder = holder->prototype())
    limit = count_absent_own(holder, from, step, limit);
  return std::max<int64_t>(limit, 0);
}

}  // namespace tercel
