// Makes RegExp objects, caches their programs, and runs a match.

#include "engine/vm/operations/regexp_object.h"

#include <algorithm>
#include <utility>

#include "engine/object/shape.h"
#include "engine/regexp/find.h"
#include "engine/vm/core/tiers.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/diagnostics/sampler.h"
#include "gc/snapshot.h"

namespace tercel {
namespace {

// The backtrack stack is given back after the match that needed it, so it is bounded instead of charged.
constexpr size_t kUnchargedStackBytes = size_t{4} << 20;
// More than it takes to make any pattern's machine code.
constexpr uint64_t kLongestTranslationMicroseconds = 10'000;
// A profile names a pattern by its start.
constexpr uint32_t kMaxSampledPatternLength = 100;

regexp::MatcherOptions matcher_options() {
  static_assert(sizeof(StopReason) == 1 && static_cast<uint8_t>(StopReason::kNone) == 0);
  const RuntimeOptions& options = runtime().options;
  regexp::MatcherOptions result{.interrupt =
                                    reinterpret_cast<const regexp::InterruptFlag*>(&runtime().stop_request)};
  result.translate = runtime().tiers->pattern_translator();
  result.translates_at_once = options.eager;
  if (options.heap.limit != SIZE_MAX) result.max_stack_bytes = kUnchargedStackBytes;
  return result;
}

[[gnu::always_inline]] inline regexp::MatchStatus run_matcher(regexp::Matcher& matcher,
                                                              const regexp::Pattern& pattern,
                                                              StringView subject, uint32_t start,
                                                              regexp::Search search) {
  return subject.visit([&](auto units) { return matcher.match(pattern, units, start, search); });
}

// A pattern that grows in a match has had machine code made.
[[gnu::noinline]] regexp::MatchStatus run_sampled(regexp::Matcher& matcher, const RegExpProgram& program,
                                                  const regexp::Pattern& pattern, StringView subject,
                                                  uint32_t start, regexp::Search search) {
  const size_t old_size = pattern.info().memory_size;
  SampledWork work(Work::Kind::kPattern, "");
  const regexp::MatchStatus status = run_matcher(matcher, pattern, subject, start, search);
  if (!work.was_sampled()) return status;
  const bool has_grown = pattern.info().memory_size != old_size;
  const StringView source = program.source->view();
  const uint32_t shown = std::min(source.length(), kMaxSampledPatternLength);
  work.label({.kind = Work::Kind::kPattern,
              .name = '/' + source.substring(0, shown).to_utf8() + (shown < source.length() ? ".../" : "/") +
                      regexp::spell(program.pattern_flags),
              .size = subject.length() - start,
              .uncounted_us = has_grown ? kLongestTranslationMicroseconds : 0});
  return status;
}

// Under a memory limit, a match that has filled its stack is tried again with all the room that is left.
[[gnu::cold, gnu::noinline]] regexp::MatchStatus match_with_larger_stack(regexp::Matcher& matcher,
                                                                         const regexp::Pattern& pattern,
                                                                         StringView subject, uint32_t start,
                                                                         regexp::Search search) {
  const size_t limit = runtime().options.heap.limit;
  if (limit == SIZE_MAX) return regexp::MatchStatus::kStackOverflow;
  Heap& heap = Heap::current();
  heap.collect_all();
  matcher.set_max_stack_bytes(
      std::min(regexp::MatcherOptions().max_stack_bytes, limit - std::min(limit, heap.used_bytes())));
  const regexp::MatchStatus status = run_matcher(matcher, pattern, subject, start, search);
  matcher.set_max_stack_bytes(kUnchargedStackBytes);
  return status;
}

// What the regular expressions of a runtime share: the matcher, and the programs last asked for.
class RegExpCache : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kRegExpCache;

  static RegExpCache& current() {
    Value& cache = runtime().regexp_cache;
    if (cache.is_undefined()) [[unlikely]]
      cache = Value::cell(Heap::current().make<RegExpCache>());
    return *cache.as<RegExpCache>();
  }

  RegExpProgram* find(String* source, regexp::Flags flags) {
    for (const Ref<RegExpProgram> program : set_for(source, flags)) {
      if (program && program->pattern_flags == flags && program->source->equals(source)) return program;
    }
    return nullptr;
  }

  RegExpProgram* add(String* source, regexp::Flags flags) {
    auto* program = Heap::current().make<RegExpProgram>();
    program->source.set(program, source);
    program->pattern_flags = flags;
    const std::span<Ref<RegExpProgram>> set = set_for(source, flags);
    std::shift_right(set.begin(), set.end(), 1);
    set[0] = program;
    barrier(set.data());
    return program;
  }

  // The programs are weak in a full collection, so that the cache never holds memory that a script needs.
  void trace(Marker& marker) {
    if (marker.is_full()) return marker.add_cache(this);
    for (const Ref<RegExpProgram> program : programs_) marker.mark(program);
  }
  void sweep_weak(Marker& marker) {
    for (Ref<RegExpProgram>& program : programs_) {
      if (marker.is_dead(program.index())) program = nullptr;
    }
  }

  void save(Snapshot& snapshot) { snapshot.spare(matcher); }

  regexp::Matcher matcher{matcher_options()};

 private:
  static constexpr size_t kSets = 1024;
  static constexpr size_t kWays = 4;

  std::span<Ref<RegExpProgram>> set_for(String* source, regexp::Flags flags) {
    return {programs_ + (source->hash() + flags.bits) % kSets * kWays, kWays};
  }

  Ref<RegExpProgram> programs_[kSets * kWays];
};

Result<regexp::Flags> parse_flags(Realm& realm, String* text) {
  if (text->length() <= regexp::kFlagLetters.size()) {
    char16_t letters[regexp::kFlagLetters.size()];
    text->view().copy_to(letters, true);
    if (const auto flags = regexp::parse_flags({letters, text->length()})) return *flags;
  }
  return throw_syntax_error(realm, "Invalid flags supplied to RegExp constructor '" + text->to_utf8() + "'");
}

// One unit past the limit is enough for the parser to refuse a pattern.
std::u16string pattern_text(String* source) {
  return source->view()
      .substring(0, std::min<size_t>(source->length(), regexp::kMaxPatternLength + 1))
      .to_utf16();
}

Shape* instance_shape(Object* prototype) {
  return Object::root_shape(prototype, CellKind::kRegExp, sizeof(RegExpObject), RegExpObject::kInlineSlots)
      ->add(names().lastIndex, kWritable);
}

[[gnu::always_inline]] inline RegExpObject* create_instance(Shape* shape, RegExpProgram* program) {
  auto* object = Object::create_as<RegExpObject>(shape);
  object->program.set(object, program);
  object->overwrite_last_index(0);
  return object;
}

}  // namespace

Result<RegExpProgram*> RegExpProgram::get(Realm& realm, String* source, String* flags) {
  return get(realm, source, TRY(parse_flags(realm, flags)));
}

Result<RegExpProgram*> RegExpProgram::get(Realm& realm, String* source, regexp::Flags flags) {
  if (RegExpProgram* known = RegExpCache::current().find(source, flags)) return known;
  if (const auto error = regexp::check_syntax(pattern_text(source), flags, runtime().native_stack_limit))
    return throw_syntax_error(realm, *error);
  return RegExpCache::current().add(source, flags);
}

RegExpProgram::~RegExpProgram() { Heap::current().refund(charged_); }

// A pattern keeps the machine code that it gets later, which names no cell.
void RegExpProgram::save(Snapshot& snapshot) {
  if (!pattern_) snapshot.before_rewind([this] { pattern_ = {}; });
}

Result<void> RegExpProgram::compile(Realm& realm) {
  const SampledWork work(Work::Kind::kCompiler, "(pattern compiler)");
  std::string error;
  std::optional<regexp::Pattern> pattern =
      regexp::Pattern::compile(pattern_text(source), pattern_flags, runtime().native_stack_limit, error);
  if (!pattern) return throw_syntax_error(realm, error);
  const std::vector<regexp::NamedGroup>& named = pattern->info().named_groups;
  if (!named.empty()) {
    ValueArray* keys = ValueArray::create(named.size());
    for (size_t i = 0; i < named.size(); ++i)
      keys->set(i, PropertyKey::from_text(std::u16string_view(named[i].name)).pack());
    group_keys.set(this, keys);
  }
  if (!Heap::current().try_charge(pattern->info().memory_size))
    return runtime().stop(StopReason::kMemoryLimit);
  charged_ = pattern->info().memory_size;
  pattern_ = std::move(*pattern);
  return {};
}

Result<const int32_t*> RegExpProgram::match(Realm& realm, StringView subject, uint32_t start,
                                            regexp::Search search) {
  Runtime& self = runtime();
  TRY(self.poll());
  if (!pattern_ || self.options.is_sampled || self.regexp_cache.is_undefined()) [[unlikely]]
    return match_slowly(realm, subject, start, search);
  regexp::Matcher& matcher = self.regexp_cache.as<RegExpCache>()->matcher;
  const regexp::MatchStatus status = subject.is_wide()
                                         ? matcher.find(pattern_, subject.utf16(), start, search)
                                         : matcher.find(pattern_, subject.latin1(), start, search);
  if (status > regexp::MatchStatus::kMatch || info().memory_size != charged_) [[unlikely]]
    return conclude(status, subject, start, search);
  return status == regexp::MatchStatus::kMatch ? matcher.captures() : nullptr;
}

[[gnu::noinline]] Result<const int32_t*> RegExpProgram::match_slowly(Realm& realm, StringView subject,
                                                                     uint32_t start, regexp::Search search) {
  if (!pattern_) TRY(compile(realm));
  regexp::Matcher& matcher = RegExpCache::current().matcher;
  return conclude(runtime().options.is_sampled ? run_sampled(matcher, *this, pattern_, subject, start, search)
                                               : run_matcher(matcher, pattern_, subject, start, search),
                  subject, start, search);
}

[[gnu::noinline]] Result<const int32_t*> RegExpProgram::conclude(regexp::MatchStatus status,
                                                                 StringView subject, uint32_t start,
                                                                 regexp::Search search) {
  regexp::Matcher& matcher = RegExpCache::current().matcher;
  if (status == regexp::MatchStatus::kStackOverflow) [[unlikely]]
    status = match_with_larger_stack(matcher, pattern_, subject, start, search);
  if (info().memory_size != charged_) [[unlikely]]
    Heap::current().charge(info().memory_size - std::exchange(charged_, info().memory_size));
  switch (status) {
    case regexp::MatchStatus::kMatch: return matcher.captures();
    case regexp::MatchStatus::kNoMatch: return nullptr;
    case regexp::MatchStatus::kInterrupted: return runtime().stop(runtime().stop_request.load());
    case regexp::MatchStatus::kStackOverflow: return runtime().throw_stack_overflow();
  }
  TERCEL_UNREACHABLE();
}

RegExpObject* RegExpObject::create(Realm& realm, RegExpProgram* program) {
  if (!realm.common_shape(CommonShape::kRegExp)) [[unlikely]]
    realm.set_common_shape(CommonShape::kRegExp,
                           instance_shape(realm.intrinsic(Intrinsic::kRegExpPrototype)));
  RegExpObject* object = create_instance(realm.common_shape(CommonShape::kRegExp), program);
  object->home_realm.set(object, &realm);
  return object;
}

RegExpObject* RegExpObject::create_derived(Object* prototype, RegExpProgram* program) {
  return create_instance(instance_shape(prototype), program);
}

Result<Value> create_regexp_literal(Realm& realm, String* source, String* flags, Ref<Cell>& cache,
                                    Cell* cache_owner) {
  if (!cache) [[unlikely]] {
    const regexp::Flags parsed = TRY(parse_flags(realm, flags));
    RegExpProgram* known = RegExpCache::current().find(source, parsed);
    cache = known ? known : RegExpCache::current().add(source, parsed);
    cache_owner->barrier(&cache);
  }
  return RegExpObject::create(realm, static_cast<RegExpProgram*>(cache.get()));
}

}  // namespace tercel
