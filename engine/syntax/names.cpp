#include "engine/syntax/names.h"

namespace tercel::syntax {
namespace {

constexpr uint32_t kInitialBucketBits = 8;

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

}  // namespace

Text spelling(Word word) { return kWords[static_cast<int>(word)].spelling; }

NameTable::NameTable(Arena& arena)
    : arena_(arena), buckets_(size_t{1} << kInitialBucketBits), shift_(32 - kInitialBucketBits) {
  for (const KeywordEntry& keyword : kKeywords) intern(keyword.spelling)->token = keyword.token;
  for (size_t i = 1; i < std::size(kWords); i++) {
    words_[i] = intern(kWords[i].spelling);
    words_[i]->word = static_cast<Word>(i);
    words_[i]->is_strict_reserved = kWords[i].is_strict_reserved;
  }
}

Name* NameTable::intern(Text text, uint32_t hash) {
  const size_t mask = buckets_.size() - 1;
  size_t index = hash >> shift_;
  for (; buckets_[index].number; index = (index + 1) & mask) {
    if (buckets_[index].hash != hash) continue;
    if (Name* found = names_[buckets_[index].number - 1]; found->text == text) return found;
  }
  Name* name = arena_.make<Name>();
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
