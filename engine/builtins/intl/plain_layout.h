#pragma once

// A short way to format the commonest numbers. With standard notation and no words that have plurals, the
// text is a prefix and a suffix that depend only on the sign, around grouped digits. All of those are read
// from samples of ICU's output, so nothing here knows any locale.

#include <array>

#include "engine/builtins/intl/number_writer.h"

namespace tercel::intl {

class PlainLayout {
 public:
  // Null if the writer's text is not of that form.
  static std::unique_ptr<PlainLayout> learn(const NumberWriter& writer, UErrorCode& status);

  // `value` is finite.
  Result<String*> write(double value) const;

 private:
  struct Affixes {
    std::u16string prefix;
    std::u16string suffix;
  };

  bool learn_from(const Parts& sample, Affixes& affixes);
  bool is_group_before(size_t remaining_digits) const;

  Affixes positive_;
  Affixes negative_;
  std::array<char16_t, 10> digits_{};
  std::u16string group_;
  std::u16string decimal_;
  size_t last_group_size_ = 0;
  size_t other_group_size_ = 0;
  size_t shortest_grouped_ = SIZE_MAX;  // The fewest integer digits that get a separator.
  DigitRange fraction_digits_{};
  int scale_ = 0;  // A power of ten.
};

}  // namespace tercel::intl
