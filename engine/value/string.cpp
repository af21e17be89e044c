// Making, joining, slicing and flattening strings.

#include "engine/value/string.h"

#include <absl/container/inlined_vector.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <utility>

#include "engine/value/atom_table.h"
#include "engine/value/short_text.h"
#include "engine/value/upcalls.h"
#include "engine/value/value_runtime.h"

namespace tercel {

namespace {

bool needs_wide(StringView text) {
  if (!text.is_wide()) return false;
  char16_t all = 0;
  for (const char16_t unit : text.utf16()) all |= unit;
  return all > 0xFF;
}

size_t cell_size(size_t length, bool wide) { return String::kCharsOffset + (length << wide); }

String* label(String* string, size_t length, bool wide) {
  string->word = length;
  string->flags = wide ? String::kWide : 0;
  return string;
}

String* make_flat(size_t length, bool wide) {
  return label(Heap::current().make<String>(cell_size(length, wide)), length, wide);
}

String* copy_flat(StringView text) {
  const bool wide = needs_wide(text);
  String* string = make_flat(text.length(), wide);
  text.copy_to(string->chars<char>(), wide);
  return string;
}

// Fills from `end` down to `begin`, so that the usual rope, which leans left, needs no stack.
template <class Char>
void copy_parts(String* part, const Char* begin, Char* end) {
  const auto child = [](const String* rope, uint32_t offset) { return rope->at<Ref<String>>(offset)->get(); };
  const auto copy = [&](String* piece) __attribute__((always_inline)) {
    const uint32_t length = piece->length();
    if (length < kMinSharingLength && !piece->is_wide() && end - begin >= kTextBlock) {
      copy_block_before(end, piece->chars<uint8_t>() + length);
    } else {
      piece->view().copy_to(end - length, sizeof(Char) > 1);
    }
    end -= length;
  };
  absl::InlinedVector<String*, 32> waiting;
  while (end > begin) {
    if (!part->is_rope()) {
      copy(part);
      if (waiting.empty()) return;
      part = waiting.back();
      waiting.pop_back();
      continue;
    }
    String* right = child(part, String::kSecondOffset);
    part = child(part, String::kFirstOffset);
    if (right->is_rope()) {
      waiting.push_back(std::exchange(part, right));
    } else {
      copy(right);
    }
  }
}

[[gnu::noinline]] bool have_equal_views(String* left, String* right) {
  const StringView text = left->view();
  return text == right->view();
}

Thrown throw_too_long() { return throw_range_error("Invalid string length"); }

}  // namespace

String* String::empty() { return &*value_runtime().empty_string; }

String* String::from_code_unit(char16_t unit) {
  if (unit > 0xFF) return copy_flat(std::u16string_view(&unit, 1));
  Ref<String>& cached = value_runtime().single_characters[unit];
  if (!cached) cached = intern(std::u16string_view(&unit, 1));
  return &*cached;
}

String* String::create(StringView text) {
  if (text.length() <= 1) return text.empty() ? empty() : from_code_unit(text[0]);
  return copy_flat(text);
}

String* String::from_utf8(std::string_view text) {
  text = text.substr(0, kMaxLength);
  if (StringView(text).is_ascii()) return create(text);
  std::u16string units(text.size(), 0);
  int32_t length = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8WithSub(units.data(), units.size(), &length, text.data(), text.size(), 0xFFFD, nullptr,
                       &status);
  return create(std::u16string_view(units.data(), length));
}

std::string String::to_utf8() {
  if (length() <= kMaxQuotedLength) return view().to_utf8();
  return view().substring(0, kMaxQuotedLength).to_utf8() + "...";
}

String* String::intern(StringView text) {
  const uint32_t hash = text.hash();
  String* atom = value_runtime().atoms->find(text, hash);
  if (!atom) value_runtime().atoms->add(atom = copy_flat(text), hash);
  return atom;
}

String* String::find_atom() {
  String* found = value_runtime().atoms->find(view(), hash());
  if (!found) {
    // A slice would keep its whole base alive.
    found = flags & kSlice ? copy_flat(view()) : this;
    value_runtime().atoms->add(found, hash());
  }
  atom = found;
  barrier();
  return found;
}

Result<String*> String::allocate(size_t length, bool wide) {
  if (length > kMaxLength) return throw_too_long();
  auto* string = Heap::current().try_make<String>(cell_size(length, wide), false);
  if (!string) return value_runtime().stop(StopReason::kMemoryLimit);
  return label(string, length, wide);
}

Result<String*> String::try_create(StringView text) {
  if (text.length() <= 1) return create(text);
  const bool wide = needs_wide(text);
  String* string = TRY(allocate(text.length(), wide));
  text.copy_to(string->chars<char>(), wide);
  return string;
}

String* String::create_pair(uint8_t flags, uint32_t length, uint32_t first, uint32_t second) {
  auto* string = Heap::current().make<String>(kSecondOffset + sizeof(uint32_t));
  string->word = length;
  string->flags = flags;
  string->first() = first;
  string->second() = second;
  return string;
}

Result<String*> String::concat(String* left, String* right) {
  if (String* joined = concat_quickly(left, right)) return joined;
  const uint32_t length = left->length() + right->length();
  const bool wide = left->is_wide() || right->is_wide();
  if (length < kMinSharingLength) {
    String* string = make_flat(length, wide);
    left->view().copy_to(string->chars<char>(), wide);
    right->view().copy_to(string->chars<char>() + (left->length() << wide), wide);
    return string;
  }
  if (length > kMaxLength) return throw_too_long();
  String* rope = create_pair(kRope | (wide ? kWide : 0), length, left->index(), right->index());
  // view() cannot fail, so a rope for which it might find no space is flattened here.
  const Heap& heap = Heap::current();
  if (cell_size(length, wide) > std::min(heap.limit(), heap.max_unfailing_size())) return rope->try_flatten();
  return rope;
}

// A flattened rope becomes a slice of a buffer. When its leftmost part already ends such a buffer, that much
// is `present`, and the rest is appended in place. So building a string while reading it takes linear time.
String* String::find_buffer(uint32_t& present) {
  const bool wide = is_wide();
  Heap& heap = Heap::current();
  String* leftmost = this;
  while (leftmost->is_rope()) leftmost = cell_at<String>(leftmost->first());

  size_t capacity = length();
  if (leftmost->flags & kSlice) {
    auto* base = cell_at<String>(leftmost->first());
    if ((base->flags & kAppendable) && leftmost->length() == base->length()) {
      if (base->is_wide() == wide && heap.size_of(base) >= cell_size(length(), wide)) {
        present = base->length();
        return base;
      }
      // Room to grow is not worth a stop.
      capacity += capacity / 2;
      while (capacity > length() && !heap.has_room_for(cell_size(capacity, wide)))
        capacity = length() + (capacity - length()) / 2;
    }
  }
  auto* buffer = heap.try_make<String>(cell_size(capacity, wide), false);
  return buffer ? label(buffer, length(), wide) : nullptr;
}

Result<String*> String::try_flatten_rope() {
  uint32_t present = 0;
  String* buffer = find_buffer(present);
  if (!buffer) return value_runtime().stop(StopReason::kMemoryLimit);
  move_into(buffer, present);
  return this;
}

// Past the memory limit the script is on its way to a poll, and may read any number of ropes before that.
// Each is flattened only until the next is, so the buffers that no view holds any longer are garbage.
void String::flatten() {
  uint32_t present = 0;
  if (String* buffer = find_buffer(present)) return move_into(buffer, present);
  restore_overdrawn_rope();
  String* buffer = make_flat(length(), is_wide());
  value_runtime().overdrawn_rope = {this, cell_at<String>(first()), cell_at<String>(second())};
  move_into(buffer, 0);
}

void String::restore_overdrawn_rope() {
  const auto [rope, left, right] = std::exchange(value_runtime().overdrawn_rope, {});
  if (!rope) return;
  rope->flags = kRope | (rope->flags & kWide);
  rope->first() = left.index();
  rope->second() = right.index();
  rope->barrier();
}

void String::move_into(String* buffer, uint32_t present) {
  const bool wide = is_wide();
  buffer->flags |= kAppendable;
  buffer->word = length();

  if (wide) {
    copy_parts(this, buffer->chars<uint16_t>() + present, buffer->chars<uint16_t>() + length());
  } else {
    copy_parts(this, buffer->chars<uint8_t>() + present, buffer->chars<uint8_t>() + length());
  }
  flags = kSlice | (flags & kWide);
  first() = buffer->index();
  second() = 0;
  barrier();
}

String* String::substring(uint32_t begin, uint32_t end) {
  if (end - begin == length()) return this;
  const StringView text = view().substring(begin, end);
  if (text.length() < kMinSharingLength) return copy_short_part(text);
  const uint8_t slice_flags = kSlice | (flags & kWide);
  if (flags & kSlice) return create_pair(slice_flags, text.length(), first(), second() + begin);
  return create_pair(slice_flags, text.length(), index(), begin);
}

bool String::equals_slowly(String* other) {
  if (length() <= kTextBlock && are_flat_and_narrow(this, other))
    return find_differences(this, other, length()) == 0;
  return have_equal_views(this, other);
}

Symbol* Symbol::create(String* description, uint8_t flags) {
  auto* symbol = Heap::current().make<Symbol>();
  symbol->flags = flags;
  symbol->atom = symbol;
  symbol->cached_hash = symbol->index() * 0x9E3779B1;
  symbol->description.set(symbol, description);
  return symbol;
}

bool StringBuilder::reserve(size_t extra, bool wide) {
  if (failed_) return false;
  wide |= wide_;
  const size_t needed = length_ + extra;
  size_t capacity =
      std::min<size_t>(std::max(needed, capacity_ * (needed > capacity_ ? 2 : 1)), String::kMaxLength);
  auto* buffer = needed <= capacity
                     ? Heap::current().try_make<Bytes>(sizeof(Cell) + (capacity << wide), false)
                     : nullptr;
  if (!buffer) {
    failed_ = true;
    capacity_ = length_;
    return false;
  }
  view().copy_to(buffer->data(), wide);
  data_ = buffer->data();
  capacity_ = capacity;
  wide_ = wide;
  return true;
}

void StringBuilder::append_slowly(StringView text) {
  const bool widens = !wide_ && needs_wide(text);
  if ((widens || text.length() > capacity_ - length_) && !reserve(text.length(), widens)) return;
  text.copy_to(static_cast<char*>(data_) + (length_ << wide_), wide_);
  length_ += text.length();
}

void StringBuilder::append_code_point(char32_t code_point) {
  if (code_point <= 0xFFFF) return append(static_cast<char16_t>(code_point));
  append(static_cast<char16_t>(U16_LEAD(code_point)));
  append(static_cast<char16_t>(U16_TRAIL(code_point)));
}

Result<String*> StringBuilder::finish() {
  if (!failed_) return String::try_create(view());
  TRY(value_runtime().poll());
  return throw_too_long();
}

}  // namespace tercel
