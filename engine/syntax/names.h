#pragma once

// The names of one program. Equal names are one object.

#include <cstdint>
#include <vector>

#include "engine/syntax/arena.h"
#include "engine/syntax/text.h"
#include "engine/syntax/token.h"

namespace tercel::syntax {

struct Variable;

// clang-format off

// Names that the parser looks for: name, spelling, whether strict code reserves it. The last rows name hidden
// bindings, and no identifier can spell them.
#define TERCEL_WORDS(X)                                                                                   \
  X(Implements, "implements", true) X(Interface, "interface", true) X(Let, "let", true)                   \
  X(Package, "package", true) X(Private, "private", true) X(Protected, "protected", true)                 \
  X(Public, "public", true) X(Static, "static", true) X(Yield, "yield", true)                             \
  X(Arguments, "arguments", false) X(As, "as", false) X(Async, "async", false) X(Await, "await", false)   \
  X(Constructor, "constructor", false) X(Default, "default", false) X(Eval, "eval", false)                \
  X(From, "from", false) X(Get, "get", false) X(Meta, "meta", false) X(Of, "of", false)                   \
  X(Set, "set", false) X(Target, "target", false) X(Using, "using", false)                                \
  X(Length, "length", false) X(Apply, "apply", false) X(Caller, "caller", false)                          \
  X(GetFunction, "getFunction", false) X(GetThis, "getThis", false)                                       \
  X(This, "this", false) X(NewTarget, "new.target", false) X(Callee, ".callee", false)                    \
  X(Home, ".home", false) X(StaticHome, ".static_home", false) X(Initializer, ".initializer", false)      \
  X(Brand, ".brand", false) X(DynamicObject, ".object", false) X(DefaultExport, "*default*", false)

// clang-format on

enum class Word : uint8_t {
  None,
#define X(name, spelling, reserved) name,
  TERCEL_WORDS(X)
#undef X
      Count
};

// How a word is spelled.
Text spelling(Word word);

// An interned name: within one program, equal names are one object. A private name includes its `#`.
struct Name {
  Text text;
  uint32_t hash = 0;
  Token token = Token::Identifier;
  Word word = Word::None;
  bool is_strict_reserved = false;

  // Working state of ScopeBuilder: the innermost open declaration, and the latest free reference.
  Variable* binding = nullptr;
  uint32_t free_reference = 0;

  bool is_private() const { return text.length() != 0 && text[0] == '#'; }
};

// The names of one program.
class NameTable {
 public:
  explicit NameTable(Arena& arena);

  Name* intern(Text text) { return intern(text, text.hash()); }
  Name* intern(Text text, uint32_t hash);
  Name* operator[](Word word) {
    Name*& name = words_[static_cast<int>(word)];
    return name ? name : name = intern(spelling(word));
  }

  // The bytes held outside the arena.
  size_t size() const { return buckets_.size() * sizeof(Bucket) + names_.capacity() * sizeof(void*); }

 private:
  // With the hash here, a search or a move reads no name but the one that it finds.
  struct Bucket {
    uint32_t hash;
    uint32_t number;  // 1 + the position in `names_`, or zero.
  };

  void grow();

  Arena& arena_;
  std::vector<Bucket> buckets_;
  std::vector<Name*> names_;
  // The hash is multiplicative, so its high bits choose the bucket.
  uint32_t shift_;
  Name* words_[static_cast<int>(Word::Count)] = {};
};

}  // namespace tercel::syntax
