#pragma once

// A RegExp object, and the compiled pattern that it may share with others.

#include "engine/object/object.h"
#include "engine/regexp/regexp.h"

namespace tercel {

// A valid pattern with its flags. Every RegExp made from them shares it. It is compiled at its first match,
// since a library makes many more regular expressions than one run of it uses.
class RegExpProgram : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kRegExpProgram;

  // Throws SyntaxError for a bad pattern or bad flags.
  static Result<RegExpProgram*> get(Realm& realm, String* source, String* flags);
  static Result<RegExpProgram*> get(Realm& realm, String* source, regexp::Flags flags);

  RegExpProgram() = default;
  ~RegExpProgram();

  // Null if there is no match. Otherwise the start and the end of each group, or -1 for one that took no
  // part. They are good until the next match of any pattern, so until any script runs.
  Result<const int32_t*> match(Realm& realm, StringView subject, uint32_t start, regexp::Search search);

  bool has(regexp::Flag flag) const { return pattern_flags.has(flag); }
  // Only after a call of match().
  const regexp::PatternInfo& info() const { return pattern_.info(); }

  void trace(Marker& marker) const { marker.mark_all(source, group_keys, groups_shape, escaped_source); }
  void save(Snapshot& snapshot);

  Field<String> source;
  // The packed keys of info().named_groups, or null if there are none.
  Field<ValueArray> group_keys;
  // Made on first need: the shape of a match's `groups`, and the value of the `source` property.
  Field<Shape> groups_shape;
  Field<String> escaped_source;
  regexp::Flags pattern_flags;

 private:
  Result<void> compile(Realm& realm);
  Result<const int32_t*> match_slowly(Realm& realm, StringView subject, uint32_t start,
                                      regexp::Search search);
  Result<const int32_t*> conclude(regexp::MatchStatus status, StringView subject, uint32_t start,
                                  regexp::Search search);

  uint32_t charged_ = 0;
  regexp::Pattern pattern_;
};

// An object with [[RegExpMatcher]]. Its first inline slot is always `lastIndex`.
class RegExpObject : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kRegExp;
  static constexpr uint32_t kInlineSlots = 1;

  // An instance of the realm's own RegExp.
  static RegExpObject* create(Realm& realm, RegExpProgram* program);
  // An instance of a subclass.
  static RegExpObject* create_derived(Object* prototype, RegExpProgram* program);

  Value last_index() const { return *at<Value>(sizeof(RegExpObject)); }
  // Only for an object whose `lastIndex` is known to be writable and unwatched.
  void overwrite_last_index(uint32_t index) { *at<Value>(sizeof(RegExpObject)) = Value::int32(index); }

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark_all(program, home_realm);
  }

  Field<RegExpProgram> program;
  // The realm whose RegExp.prototype.compile accepts this object. Null in an instance of a subclass.
  Field<Realm> home_realm;
};

// Evaluates a literal whose syntax has been checked. `cache` starts null, and `cache_owner` traces it.
Result<Value> create_regexp_literal(Realm& realm, String* source, String* flags, Ref<Cell>& cache,
                                    Cell* cache_owner);

}  // namespace tercel
