// BigInt arithmetic and conversions, on GMP.

#include "engine/value/bigint.h"

#include <gmp.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include "engine/value/number_text.h"
#include "engine/value/upcalls.h"
#include "engine/value/value_runtime.h"

namespace tercel {
namespace {

static_assert(std::is_same_v<mp_limb_t, uint64_t> && GMP_NAIL_BITS == 0);

using Limbs = std::span<const uint64_t>;
using DoubleLimb = unsigned __int128;

constexpr size_t kLimbBits = 64;
constexpr size_t kMaxLimbs = BigInt::kMaxBits / kLimbBits;
// Room for the largest double, and for the zero limb that shifting it into place may leave on top.
constexpr size_t kDoubleLimbs = 17;

Thrown throw_too_big() { return throw_range_error("Maximum BigInt size exceeded"); }

constexpr size_t cell_size(size_t limb_count) { return sizeof(Cell) + limb_count * sizeof(uint64_t); }

// A BigInt whose limbs the caller writes, and then hands to normalize() or finish().
Result<BigInt*> allocate(size_t limb_count) {
  // An estimate may be one limb more than the result needs.
  if (limb_count > kMaxLimbs + 1) return throw_too_big();
  auto* result = Heap::current().try_make<BigInt>(cell_size(limb_count), false);
  if (!result) return value_runtime().stop(StopReason::kMemoryLimit);
  result->word = limb_count;
  return result;
}

// GMP's faster algorithms take scratch space from malloc, at most about this many times their operands' size.
// For pieces of up to 32 KiB they use the native stack, at each level of their recursion.
Result<void> make_room_for_gmp(size_t limb_count) {
  constexpr size_t kScratchFactor = 8;
  constexpr size_t kMaxSmallLimbs = 256;
  constexpr size_t kMaxStackBytes = size_t{192} << 10;
  if (limb_count <= kMaxSmallLimbs) return {};
  const size_t scratch_bytes = limb_count * sizeof(uint64_t) * kScratchFactor;
  TRY(value_runtime().check_native_stack(std::min(scratch_bytes, kMaxStackBytes)));
  TRY(value_runtime().poll());
  return value_runtime().make_room_for(scratch_bytes);
}

BigInt* normalize(BigInt* result, bool negative) {
  while (result->word != 0 && result->limbs().back() == 0) --result->word;
  result->flags = negative && !result->is_zero();
  return result;
}

Result<BigInt*> finish(BigInt* result, bool negative) {
  if (normalize(result, negative)->word > kMaxLimbs) return throw_too_big();
  return result;
}

BigInt* from_limbs(Limbs limbs, bool negative) {
  auto* result = Heap::current().make<BigInt>(cell_size(limbs.size()));
  result->word = limbs.size();
  std::copy(limbs.begin(), limbs.end(), result->limbs().begin());
  return normalize(result, negative);
}

BigInt* from_limb(uint64_t magnitude, bool negative) {
  auto* result = Heap::current().make<BigInt>(cell_size(1));
  result->word = magnitude != 0;
  result->flags = negative && magnitude != 0;
  *result->limbs().data() = magnitude;
  return result;
}

BigInt* from_double_limb(DoubleLimb magnitude, bool negative) {
  const uint64_t limbs[] = {static_cast<uint64_t>(magnitude), static_cast<uint64_t>(magnitude >> kLimbBits)};
  return limbs[1] == 0 ? from_limb(limbs[0], negative) : from_limbs(limbs, negative);
}

BigInt* from_int128(__int128 value) { return from_double_limb(value < 0 ? -value : value, value < 0); }

// BigInts never change, so an operand may serve as a result.
BigInt* same(const BigInt* value) { return const_cast<BigInt*>(value); }

uint64_t low_limb(const BigInt* value) { return value->is_zero() ? 0 : value->limbs()[0]; }

// For a value of at most one limb.
__int128 to_int128(const BigInt* value) {
  const __int128 magnitude = low_limb(value);
  return value->is_negative() ? -magnitude : magnitude;
}

uint64_t bit_length(Limbs limbs) {
  return limbs.empty() ? 0 : limbs.size() * kLimbBits - std::countl_zero(limbs.back());
}

// The magnitude, or the largest count there is, which is past every limit.
uint64_t saturated_magnitude(const BigInt* value) { return value->word > 1 ? UINT64_MAX : low_limb(value); }

int compare_magnitudes(Limbs left, Limbs right) {
  if (left.size() != right.size()) return left.size() < right.size() ? -1 : 1;
  return mpn_cmp(left.data(), right.data(), left.size());
}

// The integer part of a finite double that is not negative.
Limbs integer_part(double magnitude, std::array<uint64_t, kDoubleLimbs>& storage) {
  if (magnitude < 0x1p64) {
    storage[0] = static_cast<uint64_t>(magnitude);
    return {storage.data(), storage[0] != 0};
  }
  int exponent = 0;
  const auto significand = static_cast<uint64_t>(std::frexp(magnitude, &exponent) * 0x1p64);
  const size_t shift = exponent - kLimbBits;
  const size_t index = shift / kLimbBits;
  const DoubleLimb shifted = DoubleLimb{significand} << (shift % kLimbBits);
  storage.fill(0);
  storage[index] = static_cast<uint64_t>(shifted);
  storage[index + 1] = static_cast<uint64_t>(shifted >> kLimbBits);
  return {storage.data(), index + 1 + (storage[index + 1] != 0)};
}

Result<BigInt*> add(const BigInt* left, const BigInt* right, bool right_negative) {
  Limbs larger = left->limbs();
  Limbs smaller = right->limbs();
  const bool same_sign = left->is_negative() == right_negative;
  bool negative = left->is_negative();
  if (same_sign ? larger.size() < smaller.size() : compare_magnitudes(larger, smaller) < 0) {
    std::swap(larger, smaller);
    negative = right_negative;
  }
  BigInt* result = TRY(allocate(larger.size() + same_sign));
  uint64_t* out = result->limbs().data();
  if (same_sign) {
    out[larger.size()] = mpn_add(out, larger.data(), larger.size(), smaller.data(), smaller.size());
  } else {
    mpn_sub(out, larger.data(), larger.size(), smaller.data(), smaller.size());
  }
  return finish(result, negative);
}

Result<BigInt*> multiply(const BigInt* left, const BigInt* right) {
  if (left->word < right->word) std::swap(left, right);
  if (right->is_zero()) return same(right);
  BigInt* result = TRY(allocate(left->word + right->word));
  uint64_t* out = result->limbs().data();
  if (right->word == 1) {
    out[left->word] = mpn_mul_1(out, left->limbs().data(), left->word, low_limb(right));
  } else {
    TRY(make_room_for_gmp(result->word));
    mpn_mul(out, left->limbs().data(), left->word, right->limbs().data(), right->word);
  }
  return finish(result, left->is_negative() != right->is_negative());
}

Result<BigInt*> divide(const BigInt* left, const BigInt* right, bool wants_remainder) {
  if (right->is_zero()) return throw_range_error("Division by zero");
  if (left->word < right->word) return wants_remainder ? same(left) : from_limb(0, false);
  const bool negative = wants_remainder ? left->is_negative() : left->is_negative() != right->is_negative();
  const Limbs dividend = left->limbs();
  const Limbs divisor = right->limbs();
  if (dividend.size() == 1) {
    return from_limb(wants_remainder ? dividend[0] % divisor[0] : dividend[0] / divisor[0], negative);
  }
  if (divisor.size() == 1 && wants_remainder) {
    if (dividend.size() > 2)
      return from_limb(mpn_mod_1(dividend.data(), dividend.size(), divisor[0]), negative);
    return from_limb((DoubleLimb{dividend[1]} << kLimbBits | dividend[0]) % divisor[0], negative);
  }
  BigInt* quotient = TRY(allocate(dividend.size() - divisor.size() + 1));
  BigInt* remainder = TRY(allocate(divisor.size()));
  TRY(make_room_for_gmp(dividend.size()));
  mpn_tdiv_qr(quotient->limbs().data(), remainder->limbs().data(), 0, dividend.data(), dividend.size(),
              divisor.data(), divisor.size());
  return normalize(wants_remainder ? remainder : quotient, negative);
}

Result<BigInt*> shift_left(const BigInt* value, uint64_t count) {
  if (value->is_zero() || count == 0) return same(value);
  if (count >= BigInt::kMaxBits) return throw_too_big();
  const Limbs limbs = value->limbs();
  if (limbs.size() == 1 && count <= kLimbBits) {
    return from_double_limb(DoubleLimb{limbs[0]} << count, value->is_negative());
  }
  const size_t whole = count / kLimbBits;
  const unsigned bits = count % kLimbBits;
  BigInt* result = TRY(allocate(whole + limbs.size() + (bits != 0)));
  uint64_t* out = std::fill_n(result->limbs().data(), whole, 0);
  if (bits == 0) {
    std::copy(limbs.begin(), limbs.end(), out);
  } else {
    out[limbs.size()] = mpn_lshift(out, limbs.data(), limbs.size(), bits);
  }
  return finish(result, value->is_negative());
}

Result<BigInt*> shift_right(const BigInt* value, uint64_t count) {
  const Limbs limbs = value->limbs();
  const bool negative = value->is_negative();
  if (count >= bit_length(limbs)) return from_limb(negative, negative);
  if (limbs.size() == 1) return from_int128(to_int128(value) >> count);
  const Limbs kept = limbs.subspan(count / kLimbBits);
  const unsigned bits = count % kLimbBits;
  BigInt* result = TRY(allocate(kept.size() + negative));
  uint64_t* out = result->limbs().data();
  if (bits == 0) {
    std::copy(kept.begin(), kept.end(), out);
  } else {
    mpn_rshift(out, kept.data(), kept.size(), bits);
  }
  // The result is rounded down, so a negative value that loses a bit grows in magnitude.
  if (negative) out[kept.size()] = mpn_add_1(out, out, kept.size(), mpn_scan1(limbs.data(), 0) < count);
  return normalize(result, negative);
}

Result<BigInt*> power(const BigInt* base, const BigInt* exponent) {
  if (exponent->is_negative()) {
    return throw_range_error("Exponent must be non-negative");
  }
  if (exponent->is_zero()) return from_limb(1, false);
  if (base->is_zero()) return same(base);
  const bool negative = base->is_negative() && (low_limb(exponent) & 1);
  if (saturated_magnitude(base) == 1) return from_limb(1, negative);

  const uint64_t count = saturated_magnitude(exponent);
  const Limbs limbs = base->limbs();
  if (count >= BigInt::kMaxBits) return throw_too_big();
  if (saturated_magnitude(base) == 2) return shift_left(from_limb(1, negative), count);
  const uint64_t base_bits = bit_length(limbs);
  const double log2_base = std::log2(limbs_to_double(limbs, -static_cast<int>(base_bits))) + base_bits;
  if (log2_base * count > BigInt::kMaxBits + 1) return throw_too_big();

  TRY(make_room_for_gmp(static_cast<size_t>(log2_base * count) / kLimbBits));

  // GMP's power is public only in its mpz layer.
  mpz_t operand;
  mpz_t product;
  mpz_init(product);
  mpz_pow_ui(product, mpz_roinit_n(operand, limbs.data(), limbs.size()), count);
  const Result<BigInt*> result = allocate(mpz_size(product));
  if (!result.threw())
    std::copy_n(mpz_limbs_read(product), mpz_size(product), result.value()->limbs().data());
  mpz_clear(product);
  return finish(TRY(result), negative);
}

// Reads a value in two's complement, lowest limb first, and goes on past its end with the sign.
class TwosComplement {
 public:
  explicit TwosComplement(const BigInt* value)
      : limbs_(value->limbs()), sign_(value->is_negative() ? UINT64_MAX : 0), carry_(value->is_negative()) {}

  uint64_t next() {
    const uint64_t limb = ((index_ < limbs_.size() ? limbs_[index_++] : 0) ^ sign_) + carry_;
    carry_ &= limb == 0;
    return limb;
  }

 private:
  Limbs limbs_;
  size_t index_ = 0;
  uint64_t sign_;
  uint64_t carry_;
};

// `size` limbs hold every bit of the result that differs from its sign.
template <class Combine>
Result<BigInt*> combine_bits(const BigInt* left, const BigInt* right, size_t size, Combine combine) {
  if (left->word <= 1 && right->word <= 1) return from_int128(combine(to_int128(left), to_int128(right)));
  const bool negative = combine(left->is_negative(), right->is_negative());
  BigInt* result = TRY(allocate(size + negative));
  TwosComplement left_bits(left);
  TwosComplement right_bits(right);
  for (uint64_t& limb : result->limbs()) limb = combine(left_bits.next(), right_bits.next());
  if (negative) mpn_neg(result->limbs().data(), result->limbs().data(), result->word);
  return finish(result, negative);
}

Result<BigInt*> bit_and(const BigInt* left, const BigInt* right) {
  // Masking costs what the mask does.
  size_t size = std::max(left->word, right->word);
  if (!left->is_negative()) size = left->word;
  if (!right->is_negative()) size = std::min<size_t>(size, right->word);
  return combine_bits(left, right, size, [](auto a, auto b) { return a & b; });
}

// The value modulo 2^bits, where `bits` is not zero. If `is_signed`, the highest of those bits is a sign.
Result<BigInt*> truncate(const BigInt* value, uint64_t bits, bool is_signed) {
  BigInt* result = TRY(allocate((bits + kLimbBits - 1) / kLimbBits));
  const std::span<uint64_t> out = result->limbs();
  TwosComplement source(value);
  for (uint64_t& limb : out) limb = source.next();
  const uint64_t highest_bit = uint64_t{1} << ((bits - 1) % kLimbBits);
  const bool negative = is_signed && (out.back() & highest_bit);
  if (negative) mpn_neg(out.data(), out.data(), out.size());
  out.back() &= highest_bit | (highest_bit - 1);
  return finish(result, negative);
}

}  // namespace

BigInt* BigInt::from_int64(int64_t value) { return from_int128(value); }

BigInt* BigInt::from_uint64(uint64_t value) { return from_limb(value, false); }

Result<BigInt*> BigInt::from_words(std::span<const uint64_t> magnitude, bool is_negative) {
  BigInt* result = TRY(allocate(magnitude.size()));
  std::ranges::copy(magnitude, result->limbs().begin());
  return finish(result, is_negative);
}

BigInt* BigInt::from_double(double value) {
  std::array<uint64_t, kDoubleLimbs> storage;
  return from_limbs(integer_part(std::abs(value), storage), value < 0);
}

Result<BigInt*> BigInt::parse(StringView text) {
  text = strip_white_space(text);
  if (text.empty()) return from_limb(0, false);
  const bool negative = text[0] == '-';
  const int radix = radix_of_prefix(text);
  text = text.substring(radix != 10 ? 2 : negative || text[0] == '+', text.length());
  if (text.empty() || count_digits(text, radix) != text.length()) return nullptr;
  while (!text.empty() && text[0] == '0') text = text.substring(1, text.length());

  // This many digits fit one limb in any radix up to 16.
  if (text.length() <= 16) {
    uint64_t magnitude = 0;
    for (size_t i = 0; i < text.length(); ++i) magnitude = magnitude * radix + digit_value(text[i]);
    return from_limb(magnitude, negative);
  }
  const double bits_per_digit = std::log2(radix);
  if ((text.length() - 1) * bits_per_digit > kMaxBits) return throw_too_big();
  TRY(make_room_for_gmp(text.length() / 8));
  std::vector<unsigned char> digits(text.length());
  for (size_t i = 0; i < digits.size(); ++i) digits[i] = digit_value(text[i]);
  // GMP wants room for the largest value of this length, and one limb more.
  std::vector<uint64_t> limbs(static_cast<size_t>(text.length() * bits_per_digit) / kLimbBits + 3);
  BigInt* result = TRY(allocate(mpn_set_str(limbs.data(), digits.data(), digits.size(), radix)));
  std::copy_n(limbs.begin(), result->word, result->limbs().begin());
  return finish(result, negative);
}

Result<BigInt*> BigInt::apply(BigIntOperation operation, const BigInt* left, const BigInt* right) {
  const size_t size = std::max(left->word, right->word);
  switch (operation) {
    case BigIntOperation::kAdd:
      if (size <= 1) return from_int128(to_int128(left) + to_int128(right));
      return add(left, right, right->is_negative());
    case BigIntOperation::kSubtract:
      if (size <= 1) return from_int128(to_int128(left) - to_int128(right));
      return add(left, right, !right->is_negative());
    case BigIntOperation::kMultiply:
      if (size > 1) return multiply(left, right);
      return from_double_limb(DoubleLimb{low_limb(left)} * low_limb(right),
                              left->is_negative() != right->is_negative());
    case BigIntOperation::kDivide: return divide(left, right, false);
    case BigIntOperation::kRemainder: return divide(left, right, true);
    case BigIntOperation::kPower: return power(left, right);
    case BigIntOperation::kAnd: return bit_and(left, right);
    case BigIntOperation::kOr: return combine_bits(left, right, size, [](auto a, auto b) { return a | b; });
    case BigIntOperation::kXor: return combine_bits(left, right, size, [](auto a, auto b) { return a ^ b; });
    case BigIntOperation::kShiftLeft:
      return (right->is_negative() ? shift_right : shift_left)(left, saturated_magnitude(right));
    case BigIntOperation::kShiftRight:
      return (right->is_negative() ? shift_left : shift_right)(left, saturated_magnitude(right));
  }
  TERCEL_UNREACHABLE();
}

Result<BigInt*> BigInt::negate() const {
  BigInt* result = TRY(allocate(word));
  std::ranges::copy(limbs(), result->limbs().begin());
  return normalize(result, !is_negative());
}

Result<BigInt*> BigInt::bit_not() const {
  if (word <= 1) return from_int128(~to_int128(this));
  return add(from_limb(1, true), this, !is_negative());
}

Result<BigInt*> BigInt::as_int_n(uint64_t bits) const {
  if (bits > bit_length(limbs())) return same(this);
  if (bits == 0) return from_limb(0, false);
  if (bits > kLimbBits) return truncate(this, bits, true);
  return from_int64(static_cast<int64_t>(to_uint64() << (kLimbBits - bits)) >> (kLimbBits - bits));
}

Result<BigInt*> BigInt::as_uint_n(uint64_t bits) const {
  if (!is_negative() && bits >= bit_length(limbs())) return same(this);
  if (bits == 0) return from_limb(0, false);
  if (bits > kMaxBits) return throw_too_big();
  if (bits > kLimbBits) return truncate(this, bits, false);
  return from_uint64(to_uint64() & UINT64_MAX >> (kLimbBits - bits));
}

int BigInt::compare(const BigInt* other) const {
  const int sign = is_negative() ? -1 : 1;
  if (is_negative() != other->is_negative()) return sign;
  return sign * compare_magnitudes(limbs(), other->limbs());
}

int BigInt::compare(double other) const {
  const int sign = is_negative() ? -1 : 1;
  if (is_negative() != (other < 0)) return sign;
  if (std::isinf(other)) return -sign;
  std::array<uint64_t, kDoubleLimbs> storage;
  if (const int order = compare_magnitudes(limbs(), integer_part(std::abs(other), storage)))
    return sign * order;
  return std::trunc(other) == other ? 0 : -sign;
}

uint32_t BigInt::hash() const {
  // As text, it gets the same defence against chosen collisions.
  return StringView(limbs().data(), limbs().size_bytes(), false).hash() ^ is_negative();
}

double BigInt::to_double() const {
  const double magnitude = limbs_to_double(limbs());
  return is_negative() ? -magnitude : magnitude;
}

uint64_t BigInt::to_uint64() const { return is_negative() ? -low_limb(this) : low_limb(this); }

Result<String*> BigInt::to_string(int radix) const {
  if (word <= 1) {
    char text[1 + kLimbBits] = {'-'};
    const char* end = std::to_chars(text + is_negative(), std::end(text), low_limb(this), radix).ptr;
    return String::create(std::string_view(text, end));
  }
  TRY(make_room_for_gmp(word + static_cast<size_t>(word / std::log2(radix))));
  // GMP destroys its input, wants room for the largest value of this size and one digit more, and may write
  // leading zeros.
  std::vector<uint64_t> scratch(limbs().begin(), limbs().end());
  scratch.push_back(0);
  std::vector<unsigned char> digits(static_cast<size_t>(word * kLimbBits / std::log2(radix)) + 3);
  digits.resize(mpn_get_str(digits.data(), radix, scratch.data(), word));
  const auto first =
      std::find_if(digits.begin(), digits.end(), [](unsigned char digit) { return digit != 0; });

  String* string = TRY(String::allocate(is_negative() + (digits.end() - first), false));
  char* out = string->chars<char>();
  if (is_negative()) *out++ = '-';
  std::transform(first, digits.end(), out, [](unsigned char digit) { return kDigitCharacters[digit]; });
  return string;
}

}  // namespace tercel
