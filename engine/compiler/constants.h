#pragma once

// Fills a function's constant pool, with one entry for each different text.

#include <absl/container/flat_hash_map.h>

#include "engine/compiler/names.h"

namespace tercel::compile {

class Constants {
 public:
  explicit Constants(ConstantPool& pool) : pool_(pool) {}

  // The characters of these three must last as long as the compile.
  Pooled text(ast::Text characters) { return find_or_add({characters, characters.hash()}); }
  Pooled text(const ast::Name* name) { return find_or_add({name->text, name->hash}); }
  Pooled text(const char* ascii) { return text(ast::Text(std::string_view(ascii))); }
  // For text that the compiler has put together.
  Pooled joined_text(std::u16string_view characters) {
    return pool_.add_text(ConstantPool::Kind::kString, characters);
  }
  Pooled text_of_number(double value);
  Literal number(double value);
  Pooled bigint(ast::Text digits) { return pool_.add_text(ConstantPool::Kind::kBigInt, digits); }
  Pooled list(std::span<const Literal> items) { return pool_.add_items(ConstantPool::Kind::kList, items); }
  Pooled template_object(std::span<const Literal> texts) {
    return pool_.add_items(ConstantPool::Kind::kTemplate, texts);
  }

  ast::Text text_of(Pooled entry) const { return pool_.text_of(entry); }
  // ECMA-262, ToBoolean, for anything but a BigInt.
  bool is_truthy(Literal value) const;

 private:
  struct Key {
    bool operator==(const Key& other) const { return hash == other.hash && text == other.text; }
    template <class State>
    friend State AbslHashValue(State state, const Key& key) {
      return State::combine(std::move(state), key.hash);
    }

    ast::Text text;
    uint32_t hash;
  };

  Pooled find_or_add(const Key& key);

  ConstantPool& pool_;
  absl::flat_hash_map<Key, Pooled> texts_;
};

}  // namespace tercel::compile
