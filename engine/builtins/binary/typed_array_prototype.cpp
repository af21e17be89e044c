// The members of %TypedArray%.prototype that take no callback. Converting an argument may run a script that
// shrinks or detaches the buffer, so each reads the length again before it touches memory.

#include "engine/builtins/binary/bulk.h"
#include "engine/builtins/binary/typed_arrays.h"
#include "engine/builtins/collections/array_iterator.h"
#include "engine/object/element_type.h"

namespace tercel {
namespace {

Result<Value> buffer(Realm& realm, CallArgs args) {
  return TRY(receiver_as<TypedArray>(realm, args))->buffer.get();
}

Result<Value> byte_length(Realm& realm, CallArgs args) {
  const TypedArray* array = TRY(receiver_as<TypedArray>(realm, args));
  return Value::integer(array->length() * element_size(array->type));
}

Result<Value> byte_offset(Realm& realm, CallArgs args) {
  const TypedArray* array = TRY(receiver_as<TypedArray>(realm, args));
  return Value::integer(array->is_out_of_bounds() ? 0 : array->byte_offset);
}

Result<Value> get_length(Realm& realm, CallArgs args) {
  return Value::integer(TRY(receiver_as<TypedArray>(realm, args))->length());
}

Result<Value> to_string_tag(Realm&, CallArgs args) {
  const auto* array = args.receiver().try_as<TypedArray>();
  return array ? Value(String::intern(typed_array_name(array->type))) : Value::undefined();
}

template <IterationKind Kind>
Result<Value> iterate(Realm& realm, CallArgs args) {
  return create_array_iterator(realm, TRY(validate_receiver(realm, args)).array, Kind);
}

// An index argument as `at` takes it: counted from the end if negative, and not clamped.
Result<double> to_absolute_index(Realm& realm, Value value, size_t length) {
  const double relative = TRY(to_integer_or_infinity(realm, value));
  return relative < 0 ? length + relative : relative;
}

Result<Value> at(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_receiver(realm, args));
  const double index = TRY(to_absolute_index(realm, args[0], length));
  return index < 0 || index >= length ? Value::undefined() : get_element(array, index);
}

Result<Value> copy_within(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_receiver(realm, args));
  const int64_t to = TRY(to_relative_index(realm, args[0], length, 0));
  const int64_t from = TRY(to_relative_index(realm, args[1], length, 0));
  const int64_t end = TRY(to_relative_index(realm, args[2], length, length));
  int64_t count = std::min<int64_t>(end - from, length - to);
  if (count <= 0) return array;
  count = std::min<int64_t>(count, TRY(checked_length(realm, args, array)) - std::max(from, to));
  if (count <= 0) return array;
  TRY(move_bytes(element_address(array, to), element_address(array, from),
                 count * element_size(array->type)));
  return array;
}

Result<Value> fill(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_receiver(realm, args));
  const Value element = TRY(array->to_element(realm, args[0]));
  const size_t begin = TRY(to_relative_index(realm, args[1], length, 0));
  const size_t end = TRY(to_relative_index(realm, args[2], length, length));
  TRY(fill_elements(array, begin, std::min(end, TRY(checked_length(realm, args, array))), element));
  return array;
}

Result<Value> includes(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_receiver(realm, args));
  if (length == 0) return Value::boolean(false);
  const size_t begin = TRY(to_relative_index(realm, args[1], length, 0));
  const size_t end = std::min(length, array->length());
  // Elements that the conversion has cut off read as undefined.
  if (args[0].is_undefined()) return Value::boolean(std::max(begin, end) < length);
  return Value::boolean(TRY(find_element(array, begin, end, args[0], Search::kFirstAllowingNaN)) >= 0);
}

Result<Value> index_of(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_receiver(realm, args));
  if (length == 0) return Value::int32(-1);
  const size_t begin = TRY(to_relative_index(realm, args[1], length, 0));
  const size_t end = std::min(length, array->length());
  return Value::integer(TRY(find_element(array, begin, end, args[0], Search::kFirst)));
}

Result<Value> last_index_of(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_receiver(realm, args));
  if (length == 0) return Value::int32(-1);
  const double last = args.size() > 1 ? TRY(to_absolute_index(realm, args[1], length)) : length;
  const size_t end = std::clamp<double>(last + 1, 0, std::min(length, array->length()));
  return Value::integer(TRY(find_element(array, 0, end, args[0], Search::kLast)));
}

// Joins what `append(builder, element)` writes for each element that is still present.
template <class Append>
Result<Value> join_with(ValidArray source, StringView separator, Append append) {
  StringBuilder builder;
  for (size_t index = 0; index < source.length && !builder.failed(); ++index) {
    TRY(runtime().poll());
    if (index > 0) builder.append(separator);
    if (index < source.array->length()) TRY(append(builder, source.array->load_element(index)));
  }
  return builder.finish();
}

Result<Value> join(Realm& realm, CallArgs args) {
  const ValidArray source = TRY(validate_receiver(realm, args));
  const StringView separator = args[0].is_undefined() ? "," : TRY(to_string(realm, args[0]))->view();
  return join_with(source, separator, [&](StringBuilder& builder, Value element) -> Result<void> {
    if (element.is_number()) {
      append_number(builder, element.as_number());
    } else {
      builder.append(TRY(element.as_bigint()->to_string()));
    }
    return {};
  });
}

Result<Value> to_locale_string(Realm& realm, CallArgs args) {
  const PropertyKey method = "toLocaleString"_key;
  return join_with(
      TRY(validate_receiver(realm, args)), ",", [&](StringBuilder& builder, Value element) -> Result<void> {
        builder.append(TRY(to_string(realm, TRY(invoke(realm, element, method, {args[0], args[1]})))));
        return {};
      });
}

Result<Value> reverse(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_receiver(realm, args));
  TRY(reverse_elements(array, length));
  return array;
}

Result<Value> to_reversed(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_receiver(realm, args));
  TypedArray* copy = TRY(clone_elements(realm, array, length));
  TRY(reverse_elements(copy, length));
  return copy;
}

Result<Value> set(Realm& realm, CallArgs args) {
  constexpr const char* kOutOfBounds = "offset is out of bounds";
  TypedArray* target = TRY(typed_array_receiver(realm, args));
  const double offset = args[1].is_undefined() ? 0 : TRY(to_integer_or_infinity(realm, args[1]));
  if (offset < 0) return throw_range_error(realm, kOutOfBounds);
  const size_t target_length = TRY(checked_length(realm, args, target));

  if (auto* source = args[0].try_as<TypedArray>()) {
    const size_t count = TRY(checked_length(realm, args, source));
    TRY(require_same_content(realm, target, source));
    if (offset + count > target_length) return throw_range_error(realm, kOutOfBounds);
    TRY(copy_elements(realm, target, offset, source, count));
  } else {
    Object* object = TRY(to_object(realm, args[0]));
    const size_t count = TRY(length_of_array_like(realm, object));
    if (offset + count > target_length) return throw_range_error(realm, kOutOfBounds);
    TRY(copy_array_like(realm, target, offset, object, count));
  }
  return Value::undefined();
}

Result<Value> slice(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_receiver(realm, args));
  const size_t begin = TRY(to_relative_index(realm, args[0], length, 0));
  const size_t end = std::max<size_t>(begin, TRY(to_relative_index(realm, args[1], length, length)));
  TypedArray* result = TRY(species_create(realm, array, end - begin));
  if (begin == end) return result;
  const size_t present_end = std::max(begin, std::min(end, TRY(checked_length(realm, args, array))));
  const size_t count = std::min(present_end - begin, result->length());

  if (result->type != array->type) {
    for (size_t index = 0; index < count; ++index) {
      TRY(runtime().poll());
      result->store_element(index, array->load_element(begin + index));
    }
    return result;
  }
  // The standard copies byte by byte from the start, which shows when a species makes a view just above its
  // source: the bytes between the two repeat.
  const uint8_t* source = element_address(array, begin);
  const size_t bytes = count * element_size(array->type);
  const size_t step = result->data > source ? result->data - source : bytes;
  for (size_t done = 0; done < bytes; done += step) {
    TRY(runtime().poll());
    TRY(move_bytes(result->data + done, source + done, std::min(step, bytes - done)));
  }
  return result;
}

Result<Value> subarray(Realm& realm, CallArgs args) {
  TypedArray* array = TRY(typed_array_receiver(realm, args));
  const size_t length = array->length();
  const size_t begin = TRY(to_relative_index(realm, args[0], length, 0));
  const size_t end = std::max<size_t>(begin, TRY(to_relative_index(realm, args[1], length, length)));
  const size_t offset = array->byte_offset + begin * element_size(array->type);
  ArrayBuffer* buffer = array->buffer;
  if (!buffer->is_resizable && !buffer->is_detached && has_default_species(realm, array)) {
    return TypedArray::create(realm, array->type, buffer, offset, end - begin);
  }
  const Value arguments[] = {buffer, Value::integer(offset), Value::integer(end - begin)};
  return species_create(realm, array,
                        Values(arguments, array->tracks_length && args[1].is_undefined() ? 2 : 3));
}

Result<Value> with(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_receiver(realm, args));
  const double index = TRY(to_absolute_index(realm, args[0], length));
  const Value element = TRY(array->to_element(realm, args[1]));
  if (index < 0 || index >= array->length()) return throw_range_error(realm, "Invalid typed array index");
  TypedArray* copy = TRY(TypedArray::create(realm, array->type, length));
  const size_t present = std::min(length, array->length());
  TRY(copy_elements(realm, copy, 0, array, present));
  // Elements that the conversions have cut off read as undefined.
  if (present < length) TRY(fill_elements(copy, present, length, TRY(copy->to_element(realm, {}))));
  if (index < length) copy->store_element(index, element);
  return copy;
}

}  // namespace

void define_typed_array_members(Realm& realm, Object* prototype) {
  static constexpr Getter kGetters[] = {
      {"buffer", buffer},
      {"byteLength", byte_length},
      {"byteOffset", byte_offset},
      {"length", get_length, nullptr, KnownBuiltin::kTypedArrayLength},
      {"@@toStringTag", to_string_tag},
  };
  static constexpr Method kMethods[] = {
      {"entries", 0, iterate<IterationKind::kEntries>},
      {"keys", 0, iterate<IterationKind::kKeys>},
      {"at", 1, at},
      {"copyWithin", 2, copy_within},
      {"fill", 1, fill},
      {"includes", 1, includes},
      {"indexOf", 1, index_of},
      {"join", 1, join},
      {"lastIndexOf", 1, last_index_of},
      {"reverse", 0, reverse},
      {"set", 1, set},
      {"slice", 2, slice},
      {"subarray", 2, subarray},
      {"toLocaleString", 0, to_locale_string},
      {"toReversed", 0, to_reversed},
      {"with", 2, with},
  };
  define_getters(realm, prototype, kGetters);
  define_methods(realm, prototype, kMethods);
  define_typed_array_callback_methods(realm, prototype);
  NativeFunction* values = create_method(realm, {"values", 0, iterate<IterationKind::kValues>});
  prototype->put("values"_key, values, kMethodAttributes);
  prototype->put(names().symbol_iterator, values, kMethodAttributes);
  prototype->put(names().toString, realm.intrinsic(Intrinsic::kArrayToString), kMethodAttributes);
}

}  // namespace tercel
