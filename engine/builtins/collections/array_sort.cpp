// Array.prototype.sort and toSorted: a stable merge sort of natural runs. Sorted and reversed input cost one
// comparison an item, and no comparator, however inconsistent, can lose an item or leave the bounds.

#include <vector>

#include "engine/builtins/collections/array_access.h"
#include "engine/vm/operations/calls.h"

namespace tercel {
namespace {

// Sorts items in memory that the collector does not trace. `less` returns Result<bool>.
template <class Item, class Less>
class MergeSort {
 public:
  // `spare` has room for as many items as `items`.
  MergeSort(Item* items, Item* spare, Less less) : items_(items), spare_(spare), less_(less) {}

  Result<void> sort(size_t size) {
    size_t shortest_run = size;
    while (shortest_run >= kMaxInsertionRun) shortest_run = (shortest_run + 1) / 2;
    std::vector<size_t> run_ends;
    for (size_t begin = 0; begin < size;) {
      const size_t sorted_end = TRY(find_run(begin, size));
      const size_t end = std::max(sorted_end, std::min(size, begin + shortest_run));
      TRY(extend_run(begin, sorted_end, end));
      if (begin == 0 && end == size) return {};
      run_ends.push_back(begin = end);
    }
    return merge_runs(0, run_ends);
  }

 private:
  // Binary insertion makes the fewest comparisons, and up to this length its moves cost less than they save.
  static constexpr size_t kMaxInsertionRun = 64;

  // Returns the end of the run that starts at `begin`, which it reverses if that strictly descends.
  Result<size_t> find_run(size_t begin, size_t limit) {
    if (begin + 1 == limit) return limit;
    const bool descends = TRY(less_(items_[begin + 1], items_[begin]));
    size_t end = begin + 2;
    while (end < limit && TRY(less_(items_[end], items_[end - 1])) == descends) ++end;
    if (descends) std::reverse(items_ + begin, items_ + end);
    return end;
  }

  Result<void> extend_run(size_t begin, size_t sorted_end, size_t end) {
    for (size_t next = sorted_end; next < end; ++next) {
      const Item item = items_[next];
      size_t low = begin;
      for (size_t high = next; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (TRY(less_(item, items_[middle]))) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      std::move_backward(items_ + low, items_ + next, items_ + next + 1);
      items_[low] = item;
    }
    return {};
  }

  // Splits at the boundary nearest the middle item, so that a long run is not merged again and again.
  Result<void> merge_runs(size_t begin, std::span<const size_t> run_ends) {
    if (run_ends.size() < 2) return {};
    const size_t end = run_ends.back();
    const size_t middle = begin + (end - begin) / 2;
    size_t split = std::lower_bound(run_ends.begin(), run_ends.end() - 1, middle) - run_ends.begin();
    if (split > 0 && middle - run_ends[split - 1] <= run_ends[split] - middle) --split;
    TRY(merge_runs(begin, run_ends.first(split + 1)));
    TRY(merge_runs(run_ends[split], run_ends.subspan(split + 1)));
    return merge(items_ + begin, items_ + run_ends[split], items_ + end);
  }

  Result<void> merge(Item* out, Item* right, Item* right_end) {
    if (!TRY(less_(*right, right[-1]))) return {};
    Item* left = spare_;
    Item* left_end = std::copy(out, right, spare_);
    while (left < left_end && right < right_end) {
      const bool takes_right = TRY(less_(*right, *left));
      *out++ = *(takes_right ? right : left);
      right += takes_right;
      left += !takes_right;
    }
    std::copy(left, left_end, out);
    return {};
  }

  Item* items_;
  Item* spare_;
  Less less_;
};

// Sorts `values` by the items that `item_at` makes of them, each of which has its `value`. The vector stays
// as it is until the end and keeps them alive, so moving an item needs no barrier.
template <class ItemAt, class Less>
Result<void> sort_items(ValueVector& values, ItemAt item_at, Less less) {
  using Item = decltype(item_at(0));
  const size_t size = values.size();
  const Bytes* memory = Heap::current().try_make<Bytes>(sizeof(Bytes) + 2 * size * sizeof(Item), false);
  if (!memory) return runtime().stop(StopReason::kMemoryLimit);
  auto* items = reinterpret_cast<Item*>(memory->data());
  for (size_t i = 0; i < size; ++i) {
    TRY(runtime().poll());
    items[i] = item_at(i);
  }
  TRY(MergeSort<Item, Less>(items, items + size, less).sort(size));
  for (size_t i = 0; i < size; ++i) values.set(i, items[i].value);
  keep_alive(memory);
  return {};
}

Result<void> sort_with_comparator(Realm& realm, ValueVector& values, Value comparator) {
  struct Item {
    Value value;
  };
  const auto compare = TRY(RepeatedCall<2>::prepare(comparator));
  return sort_items(
      values, [&](size_t i) { return Item{values[i]}; },
      [&](Item left, Item right) -> Result<bool> {
        const Value order = TRY(compare(left.value, right.value));
        return order.is_int32() ? order.as_int32() < 0 : TRY(to_number(realm, order)) < 0;
      });
}

// The default order. Each value is converted once.
Result<void> sort_by_text(Realm& realm, ValueVector& values) {
  struct Item {
    Value value;
    String* text;
    uint64_t start;  // Its first code units, which mostly decide without a visit to the string.
  };
  ValueVector texts;
  bool is_any_wide = false;
  for (const Value value : values) {
    TRY(runtime().poll());
    texts.push_back(TRY(to_string(realm, value)));
    is_any_wide = texts.back().as_string()->view().is_wide() || is_any_wide;
  }
  const auto start_of = [bits = is_any_wide ? 16U : 8U](StringView text) {
    uint64_t start = 0;
    for (uint32_t i = 0; i < 64 / bits; ++i) start = start << bits | (i < text.length() ? text[i] : 0);
    return start;
  };
  TRY(sort_items(
      values,
      [&](size_t i) { return Item{values[i], texts[i].as_string(), start_of(texts[i].as_string()->view())}; },
      [](Item left, Item right) -> Result<bool> {
        TRY(runtime().poll());
        if (left.start != right.start) return left.start < right.start;
        return left.text->view().compare(right.text->view()) < 0;
      }));
  keep_alive(texts.begin());
  return {};
}

// ECMA-262, SortIndexedProperties. `read` gives the hole for an item to skip.
Result<void> sort_indexed_properties(Realm& realm, Object* object, int64_t length, Value comparator,
                                     decltype(get_index) read, ValueVector& sorted) {
  int64_t undefined_count = 0;
  for (int64_t i = 0; i < length; ++i) {
    const Value item = TRY(read(realm, object, i));
    if (item.is_undefined()) {
      ++undefined_count;
    } else if (item.is_hole()) {
      i += holes_after(object, i, length);
    } else {
      sorted.push_back(item);
    }
  }
  if (sorted.size() > 1) {
    TRY(comparator.is_undefined() ? sort_by_text(realm, sorted)
                                  : sort_with_comparator(realm, sorted, comparator));
  }
  for (int64_t i = 0; i < undefined_count; ++i) {
    TRY(runtime().poll());
    sorted.push_back(Value::undefined());
  }
  return {};
}

Result<void> check_comparator(Realm& realm, Value comparator) {
  if (comparator.is_undefined() || is_callable(comparator)) return {};
  return throw_type_error(realm, "The comparison function must be either a function or undefined");
}

// ECMA-262, Array.prototype.sort
Result<Value> sort(Realm& realm, CallArgs args) {
  TRY(check_comparator(realm, args[0]));
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  ValueVector sorted;
  TRY(sort_indexed_properties(realm, object, length, args[0], get_index_if_present, sorted));
  const int64_t count = sorted.size();
  if (const Array* array = if_filled(object, count);
      array && count == length && widen_for(array->element_mode(), sorted) == array->element_mode()) {
    for (int64_t i = 0; i < count; ++i) array->elements->set(i, sorted[i]);
    return object;
  }
  for (int64_t i = 0; i < count; ++i) TRY(set_index(realm, object, i, sorted[i]));
  TRY(delete_indexes(realm, object, count, length, 1));
  return object;
}

// ECMA-262, Array.prototype.toSorted
Result<Value> to_sorted(Realm& realm, CallArgs args) {
  TRY(check_comparator(realm, args[0]));
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  if (length > UINT32_MAX) return throw_range_error(realm, "Invalid array length");
  ValueVector sorted;
  TRY(sort_indexed_properties(realm, object, length, args[0], get_index, sorted));
  return Array::create(realm, sorted);
}

constexpr Method kMethods[] = {{"sort", 1, sort}, {"toSorted", 1, to_sorted}};

}  // namespace

std::span<const Method> array_sorting_methods() { return kMethods; }

}  // namespace tercel
