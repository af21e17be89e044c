// ECMA-402, Intl.Segmenter, with its Segments and their iterators.

#include <unicode/brkiter.h>

#include <algorithm>

#include "engine/builtins/collections/iteration.h"
#include "engine/builtins/intl/classes.h"
#include "engine/builtins/intl/parts.h"
#include "engine/builtins/intl/unicode_text.h"
#include "engine/object/shape.h"

namespace tercel::intl {
namespace {

// The Segments of short strings share its iterator of ICU, so that they cost nothing outside the heap.
struct Segmenter : Service {
  static constexpr CellKind kKind = CellKind::kIntlSegmenter;
  static constexpr Intrinsic kPrototype = Intrinsic::kIntlSegmenterPrototype;
  static constexpr size_t kBytes = 8192;

  static Result<std::shared_ptr<Segmenter>> create(Realm& realm, Value locales, Value options);

  Choice granularity;
  bool by_grapheme = false;
  bool by_word = false;
  std::unique_ptr<icu::BreakIterator> breaks;
  // How many texts `breaks` has been given. It may still point to the last after that is gone.
  uint64_t text_count = 0;
};

class Segments : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kIntlSegments;

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark_all(segmenter, string, wide, data_shape);
  }

  Field<Instance<Segmenter>> segmenter;
  Field<String> string;
  Field<String> wide;        // The string in UTF-16, once ICU has needed it.
  Field<Shape> data_shape;   // That of the objects that describe a segment, once there has been one.
  uint64_t text_number = 0;  // The segmenter's `text_count` while ICU has this text.
};

class SegmentIterator : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kIntlSegmentIterator;

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark(segments);
  }

  Field<Segments> segments;
  uint32_t next_index = 0;
};

struct Segment {
  uint32_t begin = 0;
  uint32_t end = 0;
  bool is_word_like = false;
};

Result<std::shared_ptr<Segmenter>> Segmenter::create(Realm& realm, Value locales, Value options) {
  Request request(realm, "Intl.Segmenter");
  TRY(request.open(locales, options, OptionsArgument::kObject));
  TRY(request.read_locale_matcher());
  const Choice granularity = TRY(request.choice("granularity", {"grapheme", "word", "sentence"}, "grapheme"));
  return request.finish<Segmenter>([&](Segmenter& segmenter, ResolvedLocale& resolved, UErrorCode& status) {
    segmenter.granularity = granularity;
    segmenter.by_grapheme = granularity == "grapheme";
    segmenter.by_word = granularity == "word";
    const auto create_breaks = segmenter.by_grapheme ? icu::BreakIterator::createCharacterInstance
                               : segmenter.by_word   ? icu::BreakIterator::createWordInstance
                                                     : icu::BreakIterator::createSentenceInstance;
    segmenter.breaks.reset(create_breaks(resolved.icu(), status));
  });
}

// Whether a grapheme surely starts here. Below the combining marks, only CR and LF join.
bool is_plain_boundary(StringView text, uint32_t index) {
  constexpr char16_t kFirstMark = 0x300;
  if (index == 0 || index == text.length()) return true;
  const char16_t before = text[index - 1];
  return before < kFirstMark && text[index] < kFirstMark && before != '\r';
}

// ICU splits a whole run of Chinese or Thai at once, by its dictionary, and would do so again each time that
// a shared iterator came back to it. So a long text gets a segmenter of its own.
Result<void> use_private_segmenter(Realm& realm, Segments* segments) {
  constexpr size_t kDictionaryBytesPerUnit = 24;
  const Segmenter& shared = *segments->segmenter->state;
  const bool may_use_dictionary = shared.by_word && segments->string->is_wide();
  auto own = make_state<Segmenter>();
  TRY(own->charge.add(Segmenter::kBytes +
                      (may_use_dictionary ? segments->string->length() * kDictionaryBytesPerUnit : 0)));
  own->by_grapheme = shared.by_grapheme;
  own->by_word = shared.by_word;
  TRY(with_icu(realm, [&](UErrorCode&) { own->breaks.reset(shared.breaks->clone()); }));
  auto* holder = Object::create_as<Instance<Segmenter>>(realm.intrinsic(Segmenter::kPrototype));
  holder->state = std::move(own);
  segments->segmenter.set(segments, holder);
  return {};
}

Result<void> give_text_to_icu(Realm& realm, Segments* segments) {
  constexpr uint32_t kMaxSharedLength = 256;
  if (!segments->wide) {
    if (segments->string->length() > kMaxSharedLength) TRY(use_private_segmenter(realm, segments));
    segments->wide.set(segments, TRY(to_wide(segments->string)));
  }
  Segmenter& segmenter = *segments->segmenter->state;
  const std::span<const char16_t> units = segments->wide->view().utf16();
  segments->text_number = ++segmenter.text_count;
  return with_icu(realm, [&](UErrorCode& status) {
    UText text = UTEXT_INITIALIZER;
    segmenter.breaks->setText(utext_openUChars(&text, units.data(), units.size(), &status), status);
    utext_close(&text);
  });
}

// ECMA-402, FindBoundary, on both sides of an index in the string.
Result<Segment> find_segment(Realm& realm, Segments* segments, uint32_t index, bool is_boundary) {
  const StringView text = segments->string->view();
  if (segments->segmenter->state->by_grapheme && (is_boundary || is_plain_boundary(text, index)) &&
      is_plain_boundary(text, index + 1))
    return Segment{index, index + 1};
  if (!segments->wide || segments->text_number != segments->segmenter->state->text_count)
    TRY(give_text_to_icu(realm, segments));
  const Segmenter& segmenter = *segments->segmenter->state;
  icu::BreakIterator& breaks = *segmenter.breaks;
  const IcuScope scope;
  const bool goes_on = is_boundary && static_cast<uint32_t>(breaks.current()) == index;
  Segment segment{index, static_cast<uint32_t>(goes_on ? breaks.next() : breaks.following(index))};
  segment.is_word_like = segmenter.by_word && breaks.getRuleStatus() >= UBRK_WORD_NONE_LIMIT;
  if (!is_boundary) segment.begin = breaks.previous();
  return segment;
}

// ECMA-402, CreateSegmentDataObject
Object* create_segment_data(Realm& realm, Segments* segments, Segment segment) {
  const size_t count = segments->segmenter->state->by_word ? 4 : 3;
  if (!segments->data_shape ||
      segments->data_shape->prototype != realm.intrinsic(Intrinsic::kObjectPrototype)) {
    const PropertyKey keys[] = {"segment"_key, names().index, names().input, "isWordLike"_key};
    segments->data_shape.set(segments, record_shape(realm, std::span(keys, count)));
  }
  const Value values[] = {segments->string->substring(segment.begin, segment.end),
                          Value::integer(segment.begin), segments->string.get(),
                          Value::boolean(segment.is_word_like)};
  return create_record(segments->data_shape, std::span(values, count));
}

Result<Value> segment(Realm& realm, CallArgs args) {
  const auto* segmenter = TRY(receiver_as<Instance<Segmenter>>(realm, args));
  const String* string = TRY(to_string(realm, args[0]));
  auto* segments = Object::create_as<Segments>(realm.intrinsic(Intrinsic::kIntlSegmentsPrototype));
  segments->segmenter.set(segments, segmenter);
  segments->string.set(segments, string);
  return segments;
}

Result<Value> resolved_options(Realm& realm, CallArgs args) {
  const Segmenter& segmenter = *TRY(receiver_state<Segmenter>(realm, args));
  return segmenter.describe(realm).add("granularity", segmenter.granularity).object();
}

Result<Value> containing(Realm& realm, CallArgs args) {
  auto* segments = TRY(receiver_as<Segments>(realm, args));
  const double index = TRY(to_integer_or_infinity(realm, args[0]));
  if (index < 0 || index >= segments->string->length()) return Value::undefined();
  return create_segment_data(realm, segments,
                             TRY(find_segment(realm, segments, static_cast<uint32_t>(index), false)));
}

Result<Value> iterate(Realm& realm, CallArgs args) {
  const auto* segments = TRY(receiver_as<Segments>(realm, args));
  auto* iterator =
      Object::create_as<SegmentIterator>(realm.intrinsic(Intrinsic::kIntlSegmentIteratorPrototype));
  iterator->segments.set(iterator, segments);
  return iterator;
}

// ECMA-402, %IntlSegmentIteratorPrototype%.next
Result<Value> step(Realm& realm, Value receiver) {
  auto* iterator = receiver.try_as<SegmentIterator>();
  if (!iterator) return throw_incompatible_iterator(realm, receiver);
  Segments* segments = iterator->segments;
  if (iterator->next_index >= segments->string->length()) return Value::hole();
  const Segment segment = TRY(find_segment(realm, segments, iterator->next_index, true));
  iterator->next_index = segment.end;
  return create_segment_data(realm, segments, segment);
}

constexpr Method kMethods[] = {{"resolvedOptions", 0, resolved_options}, {"segment", 1, segment}};

}  // namespace

constexpr ClassDefinition kSegmenterClass = {Intrinsic::kIntlSegmenter,
                                             Segmenter::kPrototype,
                                             {"Segmenter", 0, construct_instance<Segmenter>},
                                             kMethods};

void define_segments_prototypes(Realm& realm) {
  static constexpr Method kSegmentsMethods[] = {{"containing", 1, containing}, {"@@iterator", 0, iterate}};
  define_methods(realm, define_intrinsic_object(realm, Intrinsic::kIntlSegmentsPrototype), kSegmentsMethods);
  Object* prototype =
      define_intrinsic_object(realm, Intrinsic::kIntlSegmentIteratorPrototype, Intrinsic::kIteratorPrototype);
  define_next<step>(realm, prototype);
  define_to_string_tag(prototype, "Segmenter String Iterator");
}

}  // namespace tercel::intl
