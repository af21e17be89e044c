// Interns names, and knows which are reserved.

#include "engine/syntax/names.h"

#include <array>

namespace tercel::syntax {
namespace {

constexpr uint32_t kInitialBucketBits = 4;

struct WordEntry {
  std::string_view spelling;
  bool is_strict_reserved;
};
constexpr WordEntry kWords[] = {{"", false},
#define X(name, spelling, reserved) {spelling, reserved},
                                TERCEL_WORDS(X)
#undef X
};

struct KeywordEntry {
  std::string_view spelling;
  Token token;
};
constexpr KeywordEntry kKeywords[] = {
#define X(name, spelling, precedence) {spelling, Token::name},
    TERCEL_KEYWORD_TOKENS(X)
#undef X
};

// The keywords and words, by their hashes. A program takes only those that it uses, since many are tiny.
class ReservedNames {
 public:
  ReservedNames() {
    for (const KeywordEntry& keyword : kKeywords) add(keyword.spelling).token = keyword.token;
    for (size_t i = 1; i < std::size(kWords); i++) {
      Name& name = add(kWords[i].spelling);
      name.word = static_cast<Word>(i);
      name.is_strict_reserved = kWords[i].is_strict_reserved;
    }
  }

  // A blank name if the text is not reserved.
  const Name& find(Text text, uint32_t hash) const { return names_[place_of(text, hash)]; }

 private:
  static constexpr uint32_t kBits = 8;

  size_t place_of(Text text, uint32_t hash) const {
    size_t index = hash >> (32 - kBits);
    while (names_[index].text.length() != 0 && !(names_[index].hash == hash && names_[index].text == text))
      index = (index + 1) % names_.size();
    return index;
  }
  Name& add(Text text) {
    Name& name = names_[place_of(text, text.hash())];
    name.text = text;
    name.hash = text.hash();
    return name;
  }

  std::array<Name, 1 << kBits> names_;
};

}  // namespace

Text spelling(Word word) { return kWords[static_cast<int>(word)].spelling; }

NameTable::NameTable(Arena& arena)
    : arena_(arena), buckets_(size_t{1} << kInitialBucketBits), shift_(32 - kInitialBucketBits) {}

Name* NameTable::intern(Text text, uint32_t hash) {
  const size_t mask = buckets_.size() - 1;
  size_t index = hash >> shift_;
  for (; buckets_[index].number; index = (index + 1) & mask) {
    if (buckets_[index].hash != hash) continue;
    if (Name* found = names_[buckets_[index].number - 1]; found->text == text) return found;
  }
  static const ReservedNames reserved;
  Name* name = arena_.make<Name>();
  *name = reserved.find(text, hash);
  name->text = arena_.copy(text);
  name->hash = hash;
  names_.push_back(name);
  buckets_[index] = {hash, static_cast<uint32_t>(names_.size())};
  if (names_.size() > buckets_.size() / 2) grow();
  return name;
}

void NameTable::grow() {
  std::vector<Bucket> larger(buckets_.size() * 2);
  shift_--;
  for (const Bucket bucket : buckets_) {
    if (!bucket.number) continue;
    size_t index = bucket.hash >> shift_;
    while (larger[index].number) index = (index + 1) & (larger.size() - 1);
    larger[index] = bucket;
  }
  buckets_ = std::move(larger);
}

}  // namespace tercel::syntax
