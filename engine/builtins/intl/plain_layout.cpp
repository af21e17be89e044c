// Learns where ICU puts the parts of a plain number, and writes numbers that way.

#include "engine/builtins/intl/plain_layout.h"

#include <algorithm>
#include <charconv>

namespace tercel::intl {
namespace {

// It shows every digit, several groups and a fraction, whether or not it is multiplied by 100.
constexpr double kSample = 1234567890.125;
constexpr std::string_view kSampleDigits = "1234567890";

bool is_plain(const NumberOptions& options) {
  return options.style != "unit" && options.currency_display != "name" && options.notation == "standard" &&
         options.minimum_integer_digits == 1 && !options.significant_digits &&
         options.rounding_increment == 1 && options.rounding_mode == "halfExpand" &&
         options.trailing_zero_display == "auto" && options.sign_display != "exceptZero" &&
         options.sign_display != "negative";
}

// A magnitude in decimal. Like ICU, it starts from the shortest digits that tell the double from all others.
class Decimal {
 public:
  Decimal(double magnitude, int scale) {
    if (magnitude == 0) return;
    if (magnitude < 1e15 && std::trunc(magnitude) == magnitude) {
      point_ = count_ =
          std::to_chars(digits_, std::end(digits_), static_cast<int64_t>(magnitude)).ptr - digits_;
    } else {
      char text[sizeof digits_];
      const char* end = std::to_chars(text, std::end(text), magnitude, std::chars_format::scientific).ptr;
      const char* next = text;
      for (; *next != 'e'; ++next) {
        if (*next != '.') digits_[count_++] = *next;
      }
      std::from_chars(next + (next[1] == '+' ? 2 : 1), end, point_);
      ++point_;
    }
    point_ += scale;
  }

  // Halves go up.
  void round(int places) {
    const int kept = point_ + places;
    if (kept < count_) {
      const bool goes_up = kept >= 0 && digits_[kept] >= '5';
      count_ = std::max(kept, 0);
      if (goes_up) add_one();
    }
    while (count_ > 0 && digits_[count_ - 1] == '0') --count_;
    if (count_ == 0) point_ = 0;
  }

  int integer_length() const { return std::max(point_, 1); }
  int fraction_length() const { return count_ - point_; }
  // The digit that counts this power of ten.
  int digit(int power) const {
    const int index = point_ - 1 - power;
    return index >= 0 && index < count_ ? digits_[index] - '0' : 0;
  }

 private:
  void add_one() {
    while (count_ > 0 && digits_[count_ - 1] == '9') --count_;
    if (count_ == 0) {
      digits_[count_++] = '0';
      ++point_;
    }
    ++digits_[count_ - 1];
  }

  char digits_[32];
  int count_ = 0;
  int point_ = 0;  // How many digits stand before the point.
};

}  // namespace

std::unique_ptr<PlainLayout> PlainLayout::learn(const NumberWriter& writer, UErrorCode& status) {
  const NumberOptions& options = writer.options();
  if (!is_plain(options) || !options.fraction_digits) return nullptr;
  auto layout = std::make_unique<PlainLayout>();
  layout->fraction_digits_ = *options.fraction_digits;
  layout->scale_ = options.style == "percent" ? 2 : 0;
  if (!layout->learn_from(writer.to_parts(MathematicalValue{-kSample}, status), layout->negative_) ||
      !layout->learn_from(writer.to_parts(MathematicalValue{kSample}, status), layout->positive_))
    return nullptr;
  // Spanish has 1000, but 10.000.
  for (size_t length = layout->last_group_size_ + 1; !layout->group_.empty() && U_SUCCESS(status); ++length) {
    const MathematicalValue sample{1, "1e" + std::to_string(static_cast<int>(length) - 1 - layout->scale_)};
    if (std::ranges::count(writer.to_parts(sample, status), "group", &Part::type) == 0) continue;
    layout->shortest_grouped_ = length;
    break;
  }
  return layout;
}

bool PlainLayout::learn_from(const Parts& sample, Affixes& affixes) {
  std::u16string integer;
  for (const Part& part : sample) {
    if (part.type == "integer") {
      integer += part.value;
      other_group_size_ = std::exchange(last_group_size_, part.value.size());
    } else if (part.type == "group") {
      group_ = part.value;
    } else if (part.type == "decimal") {
      decimal_ = part.value;
    } else if (part.type != "fraction") {
      (integer.empty() ? affixes.prefix : affixes.suffix) += part.value;
    }
  }
  // Some digits take two code units, and a few currencies stand in place of the decimal point.
  if (integer.size() != kSampleDigits.size() + scale_ || (fraction_digits_.maximum > 0 && decimal_.empty()))
    return false;
  for (size_t i = 0; i < kSampleDigits.size(); ++i) digits_[kSampleDigits[i] - '0'] = integer[i];
  return true;
}

bool PlainLayout::is_group_before(size_t remaining_digits) const {
  return remaining_digits >= last_group_size_ &&
         (remaining_digits - last_group_size_) % other_group_size_ == 0;
}

Result<String*> PlainLayout::write(double value) const {
  Decimal decimal(std::abs(value), scale_);
  decimal.round(fraction_digits_.maximum);
  StringBuilder text;
  const auto append = [&](const std::u16string& units) {
    for (const char16_t unit : units) text.append(unit);
  };
  const Affixes& affixes = std::signbit(value) ? negative_ : positive_;
  append(affixes.prefix);
  const bool is_grouped = static_cast<size_t>(decimal.integer_length()) >= shortest_grouped_;
  for (int power = decimal.integer_length() - 1; power >= 0; --power) {
    text.append(digits_[decimal.digit(power)]);
    if (is_grouped && is_group_before(power)) append(group_);
  }
  const int places = std::max(decimal.fraction_length(), fraction_digits_.minimum);
  if (places > 0) append(decimal_);
  for (int place = 1; place <= places; ++place) text.append(digits_[decimal.digit(-place)]);
  append(affixes.suffix);
  return text.finish();
}

}  // namespace tercel::intl
