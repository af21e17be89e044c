// Tests of sets of characters: by ranges, by bitmaps, by a search, and by vectors.

#include "tiers/regexp/native_emitter.h"

#include <bit>
#include <cstring>

#include "engine/base/check.h"
#include "engine/regexp/unicode.h"

namespace tercel::regexp {
namespace {

// Up to this many ranges are compared one by one; more take a table.
constexpr size_t kMaxComparedRanges = 2;
constexpr size_t kMaxVectorRanges = 3;

constexpr char32_t kMaxAscii = 0x7F;

// What match_lanes works in.
constexpr FloatReg kUpperHalf{2};
constexpr FloatReg kUnits{3};
constexpr FloatReg kWork{4};
constexpr FloatReg kColumns{5};

When opposite(When when) { return when == When::kIn ? When::kNotIn : When::kIn; }

double likely_share(char32_t c) {
  if (c == ' ') return 0.15;
  if (c >= 'a' && c <= 'z')
    return std::string_view("aeinorst").find(static_cast<char>(c)) != std::string_view::npos ? 0.045 : 0.012;
  if (c == '\n' || c == '.' || c == ',') return 0.02;
  return c > ' ' && c < kMaxAscii ? 0.003 : 0;
}

}  // namespace

double likely_share(const CharSet& set) {
  double share = 0;
  for (const Range range : set.ranges()) {
    for (char32_t c = range.first; c <= std::min(range.last, kMaxAscii); ++c) share += likely_share(c);
    // Where text is wide at all, much of it may be.
    if (range.last > kMaxLatin1) share += 0.3 * (range.last - range.first) / kMaxCodeUnit;
  }
  return share;
}

Address Emitter::unit_at(Reg position, int32_t offset, uint32_t size) const {
  const int32_t unit_size = wide_ ? 2 : 1;
  return at(kSubject, position, wide_, offset * unit_size, size != 0 ? size : unit_size);
}

void Emitter::jump_on_range(When when, Range range, Label target) {
  if (range.first == range.last) {
    compare(kUnit, uint32_t{range.first});
    jump_if(when == When::kIn ? kEqual : kNotEqual, target);
    return;
  }
  if (range.first != 0) load_address(kSpare, at(kUnit, -static_cast<int32_t>(range.first)));
  compare(range.first != 0 ? kSpare : kUnit, uint32_t{range.last - range.first});
  jump_if(when == When::kIn ? kBelowEqual : kAbove, target);
}

void Emitter::jump_by_bitmap(When when, const CharSet& members, Label target) {
  std::bitset<256> bits;
  for (const Range range : members.ranges()) {
    for (char32_t c = range.first; c <= std::min(range.last, kMaxLatin1); ++c) bits[c] = true;
  }
  const size_t index = bitmaps_.size() % 8;
  const auto [entry, is_new] = bitmaps_.try_emplace(bits);
  auto& [table, bit] = entry->second;
  if (is_new) {
    if (index == 0) open_bitmap_ = add_table(bits.size());
    table = open_bitmap_;
    bit = 1 << index;
    for (size_t c = 0; c < bits.size(); ++c) data_[table + c] |= bits[c] << index;
  }
  test_bits(at(kTables, kUnit, 0, table).sized(1), bit);
  jump_if(when == When::kIn ? kNotEqual : kEqual, target);
}

// A binary search among the points where membership changes. A member has an odd number at or below it.
void Emitter::jump_by_search(When when, const CharSet& members, Label target) {
  const size_t size = std::bit_ceil(2 * members.ranges().size() + 1) * sizeof(uint32_t);
  const auto [entry, is_new] = boundaries_.try_emplace(members);
  if (is_new) {
    entry->second = add_table(size);
    std::vector<uint32_t> points;
    for (const Range range : members.ranges()) points.insert(points.end(), {range.first, range.last + 1});
    points.resize(size / sizeof(uint32_t), UINT32_MAX);
    std::memcpy(&data_[entry->second], points.data(), size);
  }
  if (!search_.is_valid()) {
    search_ = out_of_line([this] {
      const Label below = new_label();
      jump_if(kUnit, kBelow, at(masm::kScratch, kSpare, 0, -4).sized(4), below);
      add(masm::kScratch, kSpare.wide());
      bind(below);
      shift(Shift::kRightUnsigned, kSpare, 1);
      jump_if(kSpare, kAboveEqual, sizeof(uint32_t), search_);
      test_bits(masm::kScratch, sizeof(uint32_t));
      return_to_caller();
    });
  }
  load_address(masm::kScratch, at(kTables, entry->second));
  move(kSpare, size / 2);
  call(search_);
  jump_if(when == When::kIn ? kNotEqual : kEqual, target);
}

void Emitter::jump_on(When when, const CharSet& set, Range domain, Label target) {
  const CharSet members = set.intersect({domain.first, domain.last});
  const CharSet others = members.complement().intersect({domain.first, domain.last});
  const CharSet& jumping = when == When::kIn ? members : others;
  const CharSet& staying = when == When::kIn ? others : members;
  if (jumping.ranges().empty()) return;
  if (staying.ranges().empty()) {
    jump(target);
  } else if (staying.ranges().size() == 1) {
    jump_on_range(When::kNotIn, staying.ranges()[0], target);
  } else if (jumping.ranges().size() <= (domain.last > kMaxLatin1 ? kMaxComparedRanges : 1)) {
    for (const Range range : jumping.ranges()) jump_on_range(When::kIn, range, target);
  } else if (domain.first > kMaxLatin1) {
    jump_by_search(when, members, target);
  } else if (domain.last <= kMaxLatin1) {
    jump_by_bitmap(when, members, target);
  } else {
    const Label stay = new_label();
    const auto test_wide = [=, this] {
      jump_on(opposite(when), members, {kMaxLatin1 + 1, domain.last}, stay);
      jump(target);
    };
    compare(kUnit, uint32_t{kMaxLatin1});
    jump_if(kAbove, !jumping.overlaps(kMaxLatin1 + 1, domain.last)   ? stay
                    : !staying.overlaps(kMaxLatin1 + 1, domain.last) ? target
                                                                     : out_of_line(test_wide));
    jump_by_bitmap(when, members, target);
    bind(stay);
  }
}

void Emitter::jump_on(When when, const Lookahead& next, Label target) {
  const bool jumps_at_end = next.at_end == (when == When::kIn);
  const bool has_none = !next.units.overlaps(0, all_units().last);
  if (has_none || other_units(next.units).ranges().empty()) {
    const bool jumps_at_unit = has_none != (when == When::kIn);
    if (jumps_at_end != jumps_at_unit) {
      compare(kAt, kLength);
      jump_if(jumps_at_end ? kEqual : kNotEqual, target);
    } else if (jumps_at_end) {
      jump(target);
    }
    return;
  }
  const Label stay = new_label();
  jump_if(kAt, kEqual, kLength, jumps_at_end ? target : stay);
  load_unit(kAt);
  jump_on(when, next.units, target);
  bind(stay);
}

void Emitter::jump_if_splits_pair(Reg position, Label target) {
  const Label whole = new_label();
  jump_if(position, kAboveEqual, kLength, whole);
  load_unit(position);
  jump_on_range(When::kNotIn, kTrailSurrogates, whole);
  jump_if(position, kEqual, 0, whole);
  load_unit(position, -1);
  jump_on_range(When::kIn, kLeadSurrogates, target);
  bind(whole);
}

bool Emitter::has_exact_lanes(const CharSet& set) const {
  return set.ranges().size() <= kMaxVectorRanges || (!wide_ && !set.overlaps(kMaxAscii + 1, kMaxLatin1)) ||
         (wide_ && !set.overlaps(kMaxAscii + 1, kMaxCodeUnit) && !set.contains(0));
}

// The lanes are as wide as the subject's units.
void Emitter::match_ranges(FloatReg result, const CharSet& set, Address units) {
  const Lanes lane_size = wide_ ? Lanes::kPairs : Lanes::kBytes;
  vectors().load(kUnits, units);
  if (set.ranges().empty()) vectors().clear(result);
  for (const Range& range : set.ranges()) {
    const FloatReg lanes = &range == set.ranges().data() ? result : kWork;
    vectors().copy(lanes, kUnits);
    if (range.first != range.last) {
      vectors().subtract(lane_size, lanes, splat(range.first, lane_size));
      vectors().subtract_or_zero(lane_size, lanes, splat(range.last - range.first, lane_size));
    }
    vectors().compare_equal(lane_size, lanes, splat(range.first == range.last ? range.first : 0, lane_size));
    if (lanes != result) vectors().bit_or(result, lanes);
  }
}

// A byte's low half picks a row of the set's bitmap, and its high half a bit of the row. A row has only
// eight bits, so a set that reaches past ASCII has its two halves laid over each other.
void Emitter::match_nibbles(FloatReg result, const CharSet& set, Reg position, int32_t offset) {
  std::array<uint8_t, 16> rows{};
  std::array<uint8_t, 16> columns{};
  const auto add_byte = [&](uint8_t byte) { rows[byte & 15] |= columns[byte >> 4] = 1 << (byte >> 4 & 7); };
  for (const Range range : set.ranges()) {
    for (char32_t c = range.first; c <= std::min(range.last, kMaxLatin1); ++c) add_byte(c);
  }
  vectors().load(kUnits, unit_at(position, offset, 16));
  if (wide_) {
    // Packing turns a unit past Latin-1 into one of these.
    if (set.overlaps(kMaxLatin1 + 1, kMaxCodeUnit)) {
      add_byte(0x00);
      add_byte(0xFF);
    }
    vectors().load(kWork, unit_at(position, offset + 8, 16));
    vectors().narrow_units(kUnits, kWork);
  }
  vectors().copy(kWork, kUnits);
  vectors().take_high_nibbles(kWork);
  vectors().bit_and(kUnits, splat(15, Lanes::kBytes));
  vectors().bit_and(kWork, splat(15, Lanes::kBytes));
  vectors().copy(result, vector_constant(rows));
  vectors().copy(kColumns, vector_constant(columns));
  vectors().look_up(result, kUnits);
  vectors().look_up(kColumns, kWork);
  vectors().bit_and(result, kColumns);
  vectors().compare_equal(Lanes::kBytes, result, splat(0, Lanes::kBytes));
  vectors().compare_equal(Lanes::kBytes, result, splat(0, Lanes::kBytes));
}

void Emitter::match_lanes(FloatReg result, const CharSet& set, Reg position, int32_t offset) {
  if (set.ranges().size() > kMaxVectorRanges) return match_nibbles(result, set, position, offset);
  match_ranges(result, set, unit_at(position, offset, 16));
  if (wide_) {
    match_ranges(kUpperHalf, set, unit_at(position, offset + 8, 16));
    vectors().narrow_masks(result, kUpperHalf);
  }
}

int32_t Emitter::add_table(size_t size) {
  const size_t start = data_.size();
  data_.resize(start + (size + 15) / 16 * 16);
  return start;
}

int32_t Emitter::add_table(std::span<const std::byte> bytes) {
  const int32_t start = add_table(bytes.size());
  std::memcpy(&data_[start], bytes.data(), bytes.size());
  return start;
}

Address Emitter::vector_constant(const std::array<uint8_t, 16>& bytes) {
  const auto [entry, is_new] = constants_.try_emplace(bytes);
  if (is_new) entry->second = pooled(bytes);
  return entry->second;
}

Address Emitter::splat(uint32_t value, Lanes lanes) {
  std::array<uint8_t, 16> bytes;
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = value >> (i % static_cast<size_t>(lanes) * 8);
  return vector_constant(bytes);
}

void Emitter::jump_to_address(Address address) {
  load_signed(kUnit.wide(), address);
  add(kUnit.wide(), kTables);
  jump(kUnit.wide());
}

Label Emitter::out_of_line(std::function<void()> emit) {
  const Label start = new_label();
  deferred_.emplace_back([this, start, emit = std::move(emit)] {
    bind(start);
    emit();
  });
  return start;
}

CodeMemory Emitter::finish_with_tables() {
  while (!deferred_.empty()) {
    for (const std::function<void()>& emit : std::exchange(deferred_, {})) emit();
  }
  define_data(tables_, std::move(data_));
  return finish();
}

}  // namespace tercel::regexp
