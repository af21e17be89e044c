// Part of tercel.hpp: conversions of the standard containers, and views of those that are members.

#pragma once

#include <array>
#include <map>
#include <tuple>
#include <variant>

#include "tercel/detail/objects.hpp"

namespace tercel {
inline namespace v0 {
namespace detail {

inline size_t read_length(const Value& value) {
  tercel_context* context = value.context().raw();
  if (!tercel_is_array(context, value.raw())) refuse(context, value.raw(), "an array");
  const auto size = value.get<size_t>("length");
  if (size > kMaxVectorSize) throw Mismatch("must have at most " + std::to_string(kMaxVectorSize) + " items");
  return size;
}

template <class Items>
Local write_array(tercel_context* context, const Items& items, const auto& write_item) {
  Local array = produce(tercel_new_array, context, nullptr, size_t{0});
  double index = 0;
  for (const auto& item : items)
    check(context, tercel_put_at(context, array.get(), tercel_number(index++), write_item(item).get()));
  return array;
}

// An array of just the tuple's length.
template <class Tuple>
struct AsTuple {
  static constexpr size_t kSize = std::tuple_size_v<Tuple>;

  static Tuple from(const Value& value) {
    if (read_length(value) != kSize) throw Mismatch("must have " + std::to_string(kSize) + " items");
    return [&]<size_t... I>(std::index_sequence<I...>) {
      return Tuple{value.get<std::tuple_element_t<I, Tuple>>(I)...};
    }(std::make_index_sequence<kSize>());
  }
  static Value to(const Context& context, const Tuple& tuple) {
    const auto items =
        std::apply([&](const auto&... each) { return Arguments<kSize>(context.raw(), each...); }, tuple);
    return context.value(produce(tercel_new_array, context.raw(), items.handles.data(), kSize));
  }
};

template <class First, class Second>
struct Usual<std::pair<First, Second>> : AsTuple<std::pair<First, Second>> {};
template <class... Items>
struct Usual<std::tuple<Items...>> : AsTuple<std::tuple<Items...>> {};
template <class Item, size_t kSize>
struct Usual<std::array<Item, kSize>> : AsTuple<std::array<Item, kSize>> {};

template <>
struct Usual<std::monostate> {
  static std::monostate from(const Value& value) {
    if (!value.is_undefined() && !value.is_null()) refuse(value.context().raw(), value.raw(), "undefined");
    return {};
  }
  static Value to(const Context& context, std::monostate) { return context.value(std::nullopt); }
};

// The first alternative that fits.
template <class... Alternatives>
struct Usual<std::variant<Alternatives...>> {
  using Variant = std::variant<Alternatives...>;

  template <size_t kIndex = 0>
  static Variant from(const Value& value) {
    if constexpr (kIndex == sizeof...(Alternatives)) {
      refuse(value.context().raw(), value.raw(), "one of " + std::to_string(kIndex) + " types");
    } else {
      using Alternative = std::variant_alternative_t<kIndex, Variant>;
      if (!accepts<Alternative>(value.context().raw(), value.raw())) return from<kIndex + 1>(value);
      return Variant(std::in_place_index<kIndex>, value.as<Alternative>());
    }
  }
  static Value to(const Context& context, const Variant& variant) {
    return std::visit([&](const auto& item) { return context.value(item); }, variant);
  }
};

template <class Map>
struct AsMap {
  static constexpr bool kIsMap = true;

  static Map from(const Value& value) {
    tercel_context* context = value.context().raw();
    if (tercel_is_array(context, value.raw())) refuse(context, value.raw(), "an object");
    require(context, value.raw(), TERCEL_KIND_OBJECT, "an object");
    Map map;
    for (std::string& key :
         read<std::vector<std::string>>(context, produce(tercel_keys, context, value.raw()).get())) {
      CopyBudget::charge(context, sizeof(typename Map::value_type));
      auto item = value.get<typename Map::mapped_type>(key);
      map.emplace(std::move(key), std::move(item));
    }
    return map;
  }
  static Value to(const Context& context, const Map& map) {
    Value object = context.object();
    tercel_context* raw = context.raw();
    for (const auto& [key, item] : map)
      check(raw,
            tercel_put_at(raw, object.raw(), write(raw, key).get(), write(raw, item, key.c_str()).get()));
    return object;
  }
};

}  // namespace detail

template <class T>
struct Convert<std::optional<T>> {
  static std::optional<T> from(const Value& value) {
    return value.is_undefined() || value.is_null() ? std::nullopt : std::optional<T>(value.as<T>());
  }
  static Value to(const Context& context, const std::optional<T>& item) {
    return item ? context.value(*item) : context.value(std::nullopt);
  }
};

template <class T>
struct Convert<std::vector<T>> {
  static constexpr bool kIsList = true;

  static std::vector<T> from(const Value& value) {
    const size_t size = detail::read_length(value);
    std::vector<T> items;
    for (size_t i = 0; i < size; ++i) {
      detail::CopyBudget::charge(value.context().raw(), sizeof(T));
      items.push_back(value.get<T>(i));
    }
    return items;
  }
  static Value to(const Context& context, const std::vector<T>& items) {
    tercel_context* raw = context.raw();
    return context.value(
        detail::write_array(raw, items, [&](const T& item) { return detail::write(raw, item); }));
  }
};

template <class T>
struct Convert<std::map<std::string, T>> : detail::AsMap<std::map<std::string, T>> {};
template <class T>
struct Convert<std::unordered_map<std::string, T>> : detail::AsMap<std::unordered_map<std::string, T>> {};

// ---- Members. Scripts change a host object, a vector or a map in place. A copy of anything else is
// read-only, so that no change is silently lost.

namespace detail {

template <class T>
concept List = std::is_class_v<T> && requires { Convert<T>::kIsList; };
template <class T>
concept Map = std::is_class_v<T> && requires { Convert<T>::kIsMap; };

template <class Item>
Local write_copy(tercel_context* context, Item&& item) {
  using T = std::decay_t<Item>;
  if constexpr (!std::is_class_v<T> || std::is_convertible_v<T, std::optional<Value>> ||
                std::is_same_v<T, Local> || std::is_convertible_v<T, std::string_view>) {
    return write(context, std::forward<Item>(item));
  } else {
    const ReadOnlyCopies read_only;
    return produce(tercel_read_only_view, context, write(context, std::forward<Item>(item)).get());
  }
}

// About what an item takes.
template <class T>
ptrdiff_t weight_of(const T& item) {
  ptrdiff_t weight = sizeof(T);
  if constexpr (std::is_same_v<T, std::string>) {
    weight += std::ssize(item);
  } else if constexpr (requires { item.first, item.second; }) {
    weight += weight_of(item.first) + weight_of(item.second);
  } else if constexpr (List<T> || Map<T>) {
    for (const auto& each : item) weight += weight_of<typename T::value_type>(each);
  }
  return weight;
}

// The receiver of a host function, as it comes.
struct Receiver {
  tercel_context* context;
  tercel_value value;
};

// The interceptors of a vector or a map.
template <class Container>
struct View {
  static Container& items_of(Receiver self) {
    void* data = tercel_host_data(self.context, self.value, &type_tag<Container>);
    if (!data) throw Error("TypeError", "The host has taken this container back");
    return *static_cast<Container*>(data);
  }
  // What a script adds counts against its memory limit.
  static void charge(Receiver self, ptrdiff_t bytes) {
    if (bytes > 0) check(self.context, tercel_require_memory(self.context, bytes));
    tercel_resize_host_object(self.context, self.value, bytes);
  }
  template <class Function>
  static Local interceptor(tercel_context* context, Function* function) {
    return write_function<Role::kMethod>(context, "", function);
  }
};

template <class Vector>
struct ListView : View<Vector> {
  using Item = typename Vector::value_type;
  using View<Vector>::items_of, View<Vector>::charge, View<Vector>::interceptor;

  static Local get(Receiver self, size_t index) {
    const Vector& items = items_of(self);
    return index < items.size() ? write_copy<const Item&>(self.context, items[index]) : Local(self.context);
  }
  static void set(Receiver self, size_t index, Item item) {
    if (index > items_of(self).size()) resize(self, index);
    const bool is_new = index == items_of(self).size();
    charge(self, weight_of(item) - (is_new ? 0 : weight_of<Item>(items_of(self)[index])));
    Vector& items = items_of(self);
    is_new ? items.push_back(std::move(item)) : void(items[index] = std::move(item));
  }
  // A vector has no holes, so the item starts afresh. `pop` and `splice` delete before they set the length.
  static void remove([[maybe_unused]] Receiver self, [[maybe_unused]] size_t index) {
    if constexpr (std::is_default_constructible_v<Item>) {
      if (index < items_of(self).size()) set(self, index, Item());
    }
  }
  static void resize(Receiver self, size_t size) {
    Vector& items = items_of(self);
    for (; items.size() > size; items.pop_back()) charge(self, -weight_of<Item>(items.back()));
    if (size == items.size()) return;
    if constexpr (std::is_default_constructible_v<Item>) {
      if (size <= kMaxVectorSize) {
        charge(self, static_cast<ptrdiff_t>((size - items.size()) * sizeof(Item)));
        return items.resize(size);
      }
    }
    throw Error("RangeError", "The host's array cannot grow to " + std::to_string(size) + " items");
  }
  static std::optional<size_t> get_length(Receiver self, std::string_view name) {
    return name == "length" ? std::optional(items_of(self).size()) : std::nullopt;
  }
  static void set_length(Receiver self, const std::string& name, const Value& size) {
    if (name != "length") throw Error("TypeError", "The host's array cannot have a property '" + name + "'");
    resize(self, size.as<size_t>());
  }
  static std::vector<size_t> keys(Receiver self) {
    std::vector<size_t> indexes(items_of(self).size());
    for (size_t i = 0; i < indexes.size(); ++i) indexes[i] = i;
    return indexes;
  }

  static std::array<Local, 7> interceptors(tercel_context* context) {
    return {interceptor(context, get_length), interceptor(context, set_length), Local(context),
            interceptor(context, get),        interceptor(context, set),        interceptor(context, remove),
            interceptor(context, keys)};
  }
};

template <class Dictionary>
struct MapView : View<Dictionary> {
  using Item = typename Dictionary::mapped_type;
  using View<Dictionary>::items_of, View<Dictionary>::charge, View<Dictionary>::interceptor;

  static Local get(Receiver self, const Value& key) {
    const auto found = items_of(self).find(key.to_string());
    return found == items_of(self).end() ? Local(self.context)
                                         : write_copy(self.context, std::as_const(found->second));
  }
  static void set(Receiver self, const Value& key, Item item) {
    typename Dictionary::value_type entry(key.to_string(), std::move(item));
    const auto old = items_of(self).find(entry.first);
    charge(self, weight_of(entry) - (old == items_of(self).end() ? 0 : weight_of(*old)));
    items_of(self).insert_or_assign(entry.first, std::move(entry.second));
  }
  static void remove(Receiver self, const Value& key) {
    const auto old = items_of(self).find(key.to_string());
    if (old == items_of(self).end()) return;
    charge(self, -weight_of(*old));
    items_of(self).erase(old);
  }
  static std::vector<std::string> keys(Receiver self) {
    std::vector<std::string> names;
    for (const auto& entry : items_of(self)) names.push_back(entry.first);
    return names;
  }

  static std::array<Local, 7> interceptors(tercel_context* context) {
    return {interceptor(context, get), interceptor(context, set), interceptor(context, remove),
            interceptor(context, get), interceptor(context, set), interceptor(context, remove),
            interceptor(context, keys)};
  }
};

template <class Kind, class Container>
Local write_view(tercel_context* context, Container& container, tercel_value parent) {
  const void* type = &type_tag<Container>;
  Local view(context);
  if (tercel_find_host_object(context, type, &container, view.out())) return view;
  if (!tercel_to_boolean(context, tercel_context_value(context, &type_tag<Kind>))) {
    const std::array<Local, 7> all = Kind::interceptors(context);
    const tercel_interceptors interceptors{all[0].get(), all[1].get(), all[2].get(), all[3].get(),
                                           all[4].get(), all[5].get(), all[6].get()};
    check(context, tercel_intercept(context, type, &interceptors));
    check(context, tercel_set_context_value(context, &type_tag<Kind>, tercel_boolean(true)));
  }
  tercel_host_object facts{};
  facts.type = type;
  facts.data = &container;
  facts.parent = parent;
  facts.is_unique = true;
  return Local(context, tercel_wrap_host_object(context, &facts));
}

// For what lives as long as `parent` does; or, if that is undefined, as long as the host sees to.
template <class T>
Local write_reference(tercel_context* context, T& item, tercel_value parent) {
  tercel_host_object whole{};
  [[maybe_unused]] const bool is_read_only =
      tercel_describe_host_object(context, parent, &whole) && whole.is_read_only;
  if constexpr (HostClass<T>) {
    return write_existing(context, &item, {.parent = parent, .is_read_only = is_read_only});
  } else if constexpr (List<T>) {
    if (is_read_only) return write_copy(context, item);
    return produce(tercel_array_view, context, write_view<ListView<T>>(context, item, parent).get());
  } else {
    return is_read_only ? write_copy(context, item) : write_view<MapView<T>>(context, item, parent);
  }
}

}  // namespace detail

}  // namespace v0
}  // namespace tercel
