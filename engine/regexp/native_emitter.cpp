#include "engine/regexp/native_emitter.h"

#include <bit>
#include <cstring>

#include "engine/regexp/unicode.h"
#include "gc/check.h"

namespace tercel::regexp {
namespace {

using namespace asmjit::x86;

// Up to this many ranges are compared one by one; more take a table.
constexpr size_t kMaxComparedRanges = 2;
constexpr size_t kMaxVectorRanges = 3;

constexpr char32_t kMaxAscii = 0x7F;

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

Emitter::Emitter(asmjit::CodeHolder& holder, bool wide)
    : Assembler(&holder), wide_(wide), tables_(newLabel()) {}

Mem Emitter::unit_at(const Gpd& position, int32_t offset, uint32_t size) const {
  const int32_t unit_size = wide_ ? 2 : 1;
  return ptr(kSubject, position.r64(), wide_, offset * unit_size, size != 0 ? size : unit_size);
}

void Emitter::jump_on_range(When when, Range range, const Label& target) {
  if (range.first == range.last) {
    cmp(eax, uint32_t{range.first});
    j(when == When::kIn ? CondCode::kE : CondCode::kNE, target);
    return;
  }
  if (range.first != 0) lea(ecx, ptr(rax, -static_cast<int32_t>(range.first)));
  cmp(range.first != 0 ? ecx : eax, uint32_t{range.last - range.first});
  j(when == When::kIn ? CondCode::kBE : CondCode::kA, target);
}

void Emitter::jump_by_bitmap(When when, const CharSet& members, const Label& target) {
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
  test(byte_ptr(kTables, rax, 0, table), bit);
  j(when == When::kIn ? CondCode::kNZ : CondCode::kZ, target);
}

// A binary search among the points where membership changes. A member has an odd number at or below it.
void Emitter::jump_by_search(When when, const CharSet& members, const Label& target) {
  const size_t size = std::bit_ceil(2 * members.ranges().size() + 1) * sizeof(uint32_t);
  const auto [entry, is_new] = boundaries_.try_emplace(members);
  if (is_new) {
    entry->second = add_table(size);
    std::vector<uint32_t> points;
    for (const Range range : members.ranges()) points.insert(points.end(), {range.first, range.last + 1});
    points.resize(size / sizeof(uint32_t), UINT32_MAX);
    std::memcpy(&data_[entry->second], points.data(), size);
  }
  if (!search_.isValid()) {
    search_ = out_of_line([this] {
      const Label below = newLabel();
      cmp(eax, dword_ptr(r14, rcx, 0, -4));
      jb(below);
      add(r14, rcx);
      bind(below);
      shr(ecx, 1);
      cmp(ecx, sizeof(uint32_t));
      jae(search_);
      test(r14b, sizeof(uint32_t));
      ret();
    });
  }
  lea(r14, ptr(kTables, entry->second));
  mov(ecx, size / 2);
  call(search_);
  j(when == When::kIn ? CondCode::kNZ : CondCode::kZ, target);
}

void Emitter::jump(When when, const CharSet& set, Range domain, const Label& target) {
  const CharSet members = set.intersect({domain.first, domain.last});
  const CharSet others = members.complement().intersect({domain.first, domain.last});
  const CharSet& jumping = when == When::kIn ? members : others;
  const CharSet& staying = when == When::kIn ? others : members;
  if (jumping.ranges().empty()) return;
  if (staying.ranges().empty()) {
    jmp(target);
  } else if (staying.ranges().size() == 1) {
    jump_on_range(When::kNotIn, staying.ranges()[0], target);
  } else if (jumping.ranges().size() <= (domain.last > kMaxLatin1 ? kMaxComparedRanges : 1)) {
    for (const Range range : jumping.ranges()) jump_on_range(When::kIn, range, target);
  } else if (domain.first > kMaxLatin1) {
    jump_by_search(when, members, target);
  } else if (domain.last <= kMaxLatin1) {
    jump_by_bitmap(when, members, target);
  } else {
    const Label stay = newLabel();
    const auto test_wide = [=, this] {
      jump(opposite(when), members, {kMaxLatin1 + 1, domain.last}, stay);
      jmp(target);
    };
    cmp(eax, uint32_t{kMaxLatin1});
    ja(!jumping.overlaps(kMaxLatin1 + 1, domain.last)   ? stay
       : !staying.overlaps(kMaxLatin1 + 1, domain.last) ? target
                                                        : out_of_line(test_wide));
    jump_by_bitmap(when, members, target);
    bind(stay);
  }
}

void Emitter::jump(When when, const Lookahead& next, const Label& target) {
  const bool jumps_at_end = next.at_end == (when == When::kIn);
  const bool has_none = !next.units.overlaps(0, all_units().last);
  if (has_none || other_units(next.units).ranges().empty()) {
    const bool jumps_at_unit = has_none != (when == When::kIn);
    if (jumps_at_end != jumps_at_unit) {
      cmp(kAt, kLength);
      j(jumps_at_end ? CondCode::kE : CondCode::kNE, target);
    } else if (jumps_at_end) {
      jmp(target);
    }
    return;
  }
  const Label stay = newLabel();
  cmp(kAt, kLength);
  je(jumps_at_end ? target : stay);
  load_unit(kAt);
  jump(when, next.units, target);
  bind(stay);
}

void Emitter::jump_if_splits_pair(const Gpd& position, const Label& target) {
  const Label whole = newLabel();
  cmp(position, kLength);
  jae(whole);
  load_unit(position);
  jump_on_range(When::kNotIn, kTrailSurrogates, whole);
  test(position, position);
  jz(whole);
  load_unit(position, -1);
  jump_on_range(When::kIn, kLeadSurrogates, target);
  bind(whole);
}

bool Emitter::has_exact_lanes(const CharSet& set) const {
  return set.ranges().size() <= kMaxVectorRanges || (!wide_ && !set.overlaps(kMaxAscii + 1, kMaxLatin1)) ||
         (wide_ && !set.overlaps(kMaxAscii + 1, kMaxCodeUnit) && !set.contains(0));
}

// The lanes are as wide as the subject's units.
void Emitter::match_ranges(const Xmm& result, const CharSet& set, const Mem& units) {
  const size_t lane_size = wide_ ? 2 : 1;
  movdqu(xmm3, units);
  if (set.ranges().empty()) pxor(result, result);
  for (const Range& range : set.ranges()) {
    const Xmm lanes = &range == set.ranges().data() ? result : xmm4;
    movdqa(lanes, xmm3);
    if (range.first != range.last) {
      emit(wide_ ? Inst::kIdPsubw : Inst::kIdPsubb, lanes, splat(range.first, lane_size));
      emit(wide_ ? Inst::kIdPsubusw : Inst::kIdPsubusb, lanes, splat(range.last - range.first, lane_size));
    }
    emit(wide_ ? Inst::kIdPcmpeqw : Inst::kIdPcmpeqb, lanes,
         splat(range.first == range.last ? range.first : 0, lane_size));
    if (lanes != result) por(result, lanes);
  }
}

// A byte's low half picks a row of the set's bitmap, and its high half a bit of the row. A row has only
// eight bits, so a set that reaches past ASCII has its two halves laid over each other.
void Emitter::match_nibbles(const Xmm& result, const CharSet& set, const Gpd& position, int32_t offset) {
  std::array<uint8_t, 16> rows{};
  std::array<uint8_t, 16> columns{};
  const auto add_byte = [&](uint8_t byte) { rows[byte & 15] |= columns[byte >> 4] = 1 << (byte >> 4 & 7); };
  for (const Range range : set.ranges()) {
    for (char32_t c = range.first; c <= std::min(range.last, kMaxLatin1); ++c) add_byte(c);
  }
  movdqu(xmm3, unit_at(position, offset, 16));
  if (wide_) {
    // Packing turns a unit past Latin-1 into one of these.
    if (set.overlaps(kMaxLatin1 + 1, kMaxCodeUnit)) {
      add_byte(0x00);
      add_byte(0xFF);
    }
    movdqu(xmm4, unit_at(position, offset + 8, 16));
    packuswb(xmm3, xmm4);
  }
  movdqa(xmm4, xmm3);
  psrlw(xmm4, 4);
  pand(xmm3, splat(15, 1));
  pand(xmm4, splat(15, 1));
  movdqa(result, vector_constant(rows));
  movdqa(xmm5, vector_constant(columns));
  pshufb(result, xmm3);
  pshufb(xmm5, xmm4);
  pand(result, xmm5);
  pcmpeqb(result, splat(0, 1));
  pcmpeqb(result, splat(0, 1));
}

void Emitter::match_lanes(const Xmm& result, const CharSet& set, const Gpd& position, int32_t offset) {
  if (set.ranges().size() > kMaxVectorRanges) return match_nibbles(result, set, position, offset);
  match_ranges(result, set, unit_at(position, offset, 16));
  if (wide_) {
    match_ranges(xmm2, set, unit_at(position, offset + 8, 16));
    packsswb(result, xmm2);
  }
}

int32_t Emitter::add_table(size_t size) {
  const size_t start = data_.size();
  data_.resize(start + (size + 15) / 16 * 16);
  return start;
}

Mem Emitter::vector_constant(const std::array<uint8_t, 16>& bytes) {
  const auto [entry, is_new] = constants_.try_emplace(bytes);
  if (is_new) {
    entry->second = add_table(bytes.size());
    std::memcpy(&data_[entry->second], bytes.data(), bytes.size());
  }
  return xmmword_ptr(kTables, entry->second);
}

Mem Emitter::splat(uint32_t value, size_t lane_size) {
  std::array<uint8_t, 16> bytes;
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = value >> (i % lane_size * 8);
  return vector_constant(bytes);
}

void Emitter::store_address(const Mem& destination, const Label& label) {
  mov(destination, 0);
  addresses_in_code_.push_back({offset() - sizeof(int32_t), label});
}

void Emitter::jump_to_address(const Mem& address) {
  movsxd(rax, address);
  add(rax, kTables);
  jmp(rax);
}

void Emitter::jump_through_table(std::span<const Label> targets) {
  const int32_t table = add_table(targets.size() * sizeof(int32_t));
  for (size_t i = 0; i < targets.size(); ++i)
    addresses_in_data_.push_back({table + i * sizeof(int32_t), targets[i]});
  jump_to_address(dword_ptr(kTables, rax, 2, table));
}

Label Emitter::out_of_line(std::function<void()> emit) {
  const Label start = newLabel();
  deferred_.emplace_back([this, start, emit = std::move(emit)] {
    bind(start);
    emit();
  });
  return start;
}

CodeMemory Emitter::finish() {
  while (!deferred_.empty()) {
    for (const std::function<void()>& emit : std::exchange(deferred_, {})) emit();
  }
  int3();
  align(asmjit::AlignMode::kData, 16);
  bind(tables_);
  TERCEL_CHECK(!code()->hasUnresolvedLinks());

  const size_t code_size = offset();
  CodeMemory memory = CodeMemory::allocate(code_size + data_.size());
  if (!memory) return memory;
  uint8_t* const tables = std::copy_n(bufferData(), code_size, memory.writable());
  std::ranges::copy(data_, tables);
  const auto fill_in = [&](uint8_t* base, const std::vector<AddressUse>& uses) {
    for (const AddressUse& use : uses) {
      const auto address = static_cast<int32_t>(code()->labelOffset(use.label) - code_size);
      std::memcpy(base + use.offset, &address, sizeof address);
    }
  };
  fill_in(memory.writable(), addresses_in_code_);
  fill_in(tables, addresses_in_data_);
  return memory;
}

}  // namespace tercel::regexp
