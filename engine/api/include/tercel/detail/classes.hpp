// Part of tercel.hpp: defining classes and enums.

#pragma once

#include <bit>

#include "tercel/detail/functions.hpp"

namespace tercel {
inline namespace v0 {
namespace detail {

template <class T>
struct ClassOf {
  using Type = T;
  static std::tuple<> constructors() { return {}; }
};

template <class T, class... Parameters>
struct ClassOf<T(Parameters...)> {
  using Type = T;

  // A constructor's receiver is the prototype for its object.
  static Local construct(Receiver prototype, Parameters... arguments) {
    return write_new_object<T>(prototype.context, prototype.value, std::forward<Parameters>(arguments)...);
  }
  static auto constructors() { return std::tuple(&construct); }
};

template <class... Functions>
Local write_constructor(tercel_context* context, const char* name, const void* type,
                        std::tuple<Functions...> all) {
  if constexpr (sizeof...(Functions) == 0) {
    const auto refuse_call = [](tercel_context* at, const tercel_call_info*, tercel_value*) {
      return tercel_throw_error(at, TERCEL_TYPE_ERROR, "Illegal constructor");
    };
    return Local(context, tercel_new_constructor(context, name, 0, type, refuse_call, nullptr, nullptr));
  } else {
    auto* host = [&] {
      if constexpr (sizeof...(Functions) == 1) {
        return new_host_function<Role::kMethod>(name, std::get<0>(all));
      } else {
        return new_host_function<Role::kMethod>(name, Overloads<Functions...>{all});
      }
    }();
    using Host = std::remove_pointer_t<decltype(host)>;
    return Local(context, tercel_new_constructor(context, name, Host::kLength, type, run_host_function<Host>,
                                                 host, destroy<Host>));
  }
}

inline void add_once(std::vector<ClassFacts::Relative>& relatives, ClassFacts::Relative added) {
  if (std::ranges::find(relatives, added.type, &ClassFacts::Relative::type) == relatives.end())
    relatives.push_back(added);
}

// Gives a class the members of a base that is not its first, since it can have only one prototype.
inline void copy_members(tercel_context* context, tercel_value from, tercel_value to) {
  if (tercel_object_kind_of(context, from) != TERCEL_OBJECT_PLAIN) return;
  for (const Value& key : read<std::vector<Value>>(context, produce(tercel_own_keys, context, from).get())) {
    bool has = false;
    check(context, tercel_has(context, to, key.raw(), &has));
    if (has) continue;
    tercel_descriptor member{};
    check(context, tercel_get_descriptor(context, from, key.raw(), &has, &member));
    const Local parts[] = {Local(context, member.value), Local(context, member.getter),
                           Local(context, member.setter)};
    check(context, tercel_define_property(context, to, key.raw(), &member));
  }
  copy_members(context, produce(tercel_get_prototype, context, from).get(), to);
}

template <class T, class Base>
void add_base([[maybe_unused]] const Value& constructor, [[maybe_unused]] bool& is_first) {
  if constexpr (!std::is_function_v<Base>) {
    static_assert(std::is_convertible_v<T*, Base*>,
                  "define_class takes signatures, and then public base classes");
    tercel_context* context = constructor.context().raw();
    if (!has_class(context, &type_tag<Base>)) throw std::logic_error("tercel: define the base class first");
    auto& classes = Access::state_of(context).classes;
    const auto upcast = [](void* object) -> void* { return static_cast<Base*>(static_cast<T*>(object)); };
    tercel_add_base(tercel_context_runtime(context), &type_tag<T>, &type_tag<Base>, upcast);
    add_once(classes[&type_tag<T>].bases, {&type_tag<Base>, upcast});
    classes[&type_tag<T>].may_be_inline &= classes[&type_tag<Base>].may_be_inline;
#ifdef __cpp_rtti
    if constexpr (std::is_polymorphic_v<Base>) {
      add_once(classes[&type_tag<Base>].derived, {&type_tag<T>, [](void* object) -> void* {
                                                    return dynamic_cast<T*>(static_cast<Base*>(object));
                                                  }});
    }
#endif
    const Value inherited =
        read<Value>(context, Local(context, tercel_context_value(context, &type_tag<Base>)).get());
    if (!std::exchange(is_first, false))
      return copy_members(context, inherited.raw(), constructor["prototype"].raw());
    check(context, tercel_set_prototype(context, constructor["prototype"].raw(), inherited.raw()));
    check(context, tercel_set_prototype(context, constructor.raw(), inherited["constructor"].raw()));
  }
}

// A member function as a callable that takes the object first.
template <class T, class Member, class Result, class... Parameters>
auto bind_member(Member member, Signature<Result, Parameters...>) {
  using Self = std::conditional_t<std::is_invocable_v<Member, const T&, Parameters...>, const T&, T&>;
  return [member](Self object, Parameters... arguments) -> Result {
    return (object.*member)(std::forward<Parameters>(arguments)...);
  };
}

template <class T, class Function>
auto as_method(Function function) {
  if constexpr (std::is_member_function_pointer_v<Function>) {
    return bind_member<T>(function, decltype(signature_of(function)){});
  } else if constexpr (kIsOverloads<Function>) {
    return std::apply([](auto&... each) { return overload(as_method<T>(std::move(each))...); },
                      function.functions);
  } else {
    return function;
  }
}

// Undefined for nullptr.
template <class T, Role kRole = Role::kMethod, class Function>
Local write_method(tercel_context* context, [[maybe_unused]] const char* name,
                   [[maybe_unused]] Function function) {
  if constexpr (std::is_null_pointer_v<Function>) {
    return Local(context);
  } else {
    return write_function<kRole>(context, name, as_method<T>(std::move(function)));
  }
}

// Where optimized code finds a data member. One of a virtual base has no fixed place.
template <class T, class Type, class Owner>
Field field_of([[maybe_unused]] Type Owner::* member) {
  using Plain = std::remove_const_t<Type>;
  constexpr tercel_field_kind kKind = std::is_same_v<Plain, double>    ? TERCEL_FIELD_DOUBLE
                                      : std::is_same_v<Plain, float>   ? TERCEL_FIELD_FLOAT
                                      : std::is_same_v<Plain, int32_t> ? TERCEL_FIELD_INT32
                                                                       : TERCEL_FIELD_NONE;
  if constexpr (kKind != TERCEL_FIELD_NONE && std::is_convertible_v<Type Owner::*, Type T::*>) {
    // In the Itanium ABI, a pointer to a data member is its offset.
    const auto offset = std::bit_cast<ptrdiff_t>(static_cast<Type T::*>(member));
    if (offset <= INT32_MAX) return {kKind, static_cast<uint32_t>(offset)};
  }
  return {};
}

}  // namespace detail

template <class Signature, class... More>
Class<typename detail::ClassOf<Signature>::Type> Context::define_class(const char* name) const {
  using T = typename detail::ClassOf<Signature>::Type;
  const void* type = &detail::type_tag<T>;
  const Value constructor = value(detail::write_constructor(
      raw(), name, type,
      std::tuple_cat(detail::ClassOf<Signature>::constructors(), detail::ClassOf<More>::constructors()...)));
  detail::ClassFacts& facts = state_->classes[type];
  facts.name = name;
  facts.may_be_inline = detail::kFitsInline<T> && !detail::is_ever_shared<T>;
  // NOLINTNEXTLINE(misc-throw-by-value-catch-by-reference): see find_object.
  facts.throw_pointer = [](void* object) { throw static_cast<T*>(object); };
  facts.holders.clear();
#ifdef __cpp_rtti
  if constexpr (std::is_polymorphic_v<T>) state_->polymorphic_types[typeid(T)] = type;
#endif
  [[maybe_unused]] bool is_first = true;
  (detail::add_base<T, More>(constructor, is_first), ...);
  detail::check(raw(), tercel_define(raw(), global().raw(), name, constructor.raw()));
  return Class<T>(constructor);
}

template <class Enum>
void Context::define_enum(const char* name,
                          std::initializer_list<std::pair<const char*, Enum>> values) const {
  const Value names = object();
  detail::EnumFacts facts{name, {}};
  for (const auto& [key, item] : values) {
    names.set(key, item);
    facts.values.push_back(static_cast<int64_t>(item));
  }
  state_->enums[&detail::type_tag<Enum>] = std::move(facts);
  detail::check(raw(), tercel_freeze(raw(), names.raw()));
  detail::check(raw(), tercel_define(raw(), global().raw(), name, names.raw()));
}

template <class T>
void Context::forget(T* object) const {
  detail::Local known(raw());
  if (tercel_find_host_object(raw(), &detail::type_tag<std::remove_const_t<T>>, object, known.out()))
    tercel_detach_host_object(raw(), known.get());
}

template <class T>
template <class Function>
Class<T>& Class<T>::method(const char* name, Function function) {
  const detail::Local value = detail::write_method<T>(context(), name, std::move(function));
  detail::check(context(), tercel_define(context(), prototype_.raw(), name, value.get()));
  return *this;
}

template <class T>
template <class Getter>
Class<T>& Class<T>::property(const char* name, Getter getter) {
  using detail::Role;
  if constexpr (std::is_member_object_pointer_v<Getter>) {
    using Member = std::remove_reference_t<decltype(std::declval<T&>().*getter)>;
    const detail::Field field = detail::field_of<T>(getter);
    const detail::Local get = detail::write_function<Role::kGetter>(
        context(), name, [getter](T& object) -> Member& { return object.*getter; }, field);
    detail::Local set(context());
    if constexpr (!std::is_const_v<Member>) {
      const auto assign = [getter](T& object, Member item) { object.*getter = std::move(item); };
      *set.out() = detail::write_function<Role::kMethod>(context(), name, assign, field).take();
    }
    detail::check(context(), tercel_define_accessor(context(), prototype_.raw(), name, get.get(), set.get()));
    return *this;
  } else {
    return property(name, std::move(getter), nullptr);
  }
}

template <class T>
template <class Getter, class Setter>
Class<T>& Class<T>::property(const char* name, Getter getter, Setter setter) {
  const detail::Local get =
      detail::write_method<T, detail::Role::kGetter>(context(), name, std::move(getter));
  const detail::Local set = detail::write_method<T>(context(), name, std::move(setter));
  detail::check(context(), tercel_define_accessor(context(), prototype_.raw(), name, get.get(), set.get()));
  return *this;
}

template <class T>
template <class Function>
Class<T>& Class<T>::static_method(const char* name, Function function) {
  const detail::Local value = detail::write(context(), std::move(function), name);
  detail::check(context(), tercel_define(context(), constructor_.raw(), name, value.get()));
  return *this;
}

template <class T>
template <class Variable>
Class<T>& Class<T>::static_property(const char* name, Variable* variable) {
  const detail::Local get = detail::write_function<detail::Role::kGetter>(
      context(), name, [variable](detail::Receiver) -> Variable& { return *variable; });
  detail::Local set(context());
  if constexpr (!std::is_const_v<Variable>)
    *set.out() =
        detail::write(context(), [variable](Variable item) { *variable = std::move(item); }, name).take();
  detail::check(context(), tercel_define_accessor(context(), constructor_.raw(), name, get.get(), set.get()));
  return *this;
}

template <class T>
template <class... Members>
Class<T>& Class<T>::holds(Members... members) {
  const auto show = [](const T& object, const auto& member, Tracer& tracer) {
    if constexpr (std::is_member_object_pointer_v<std::remove_cvref_t<decltype(member)>>) {
      tracer(object.*member);
    } else {
      std::invoke(member, object, tracer);
    }
  };
  detail::Access::state_of(context()).classes[&detail::type_tag<T>].holders.push_back(
      [=](const void* object, Tracer& tracer) {
        (show(*static_cast<const T*>(object), members, tracer), ...);
      });
  return *this;
}

// The loop goes through a copy, so the script may change the range meanwhile.
template <class T>
template <class Range>
Class<T>& Class<T>::iterable(Range range) {
  const auto iterate = [range](T& object, const Context& context) {
    tercel_context* raw = context.raw();
    const detail::Local items = detail::write_array(
        raw, std::invoke(range, object), [&](const auto& item) { return detail::write_copy(raw, item); });
    return Value(context, items.get()).call_method("values");
  };
  const detail::Local key(context(), tercel_well_known_symbol(context(), "iterator"));
  const detail::Local function =
      detail::write_function<detail::Role::kGetter>(context(), "[Symbol.iterator]", iterate);
  const tercel_descriptor descriptor{TERCEL_WRITABLE | TERCEL_CONFIGURABLE, function.get(), {}, {}};
  detail::check(context(), tercel_define_property(context(), prototype_.raw(), key.get(), &descriptor));
  return *this;
}

template <class T>
Class<T>& Class<T>::intercept(const tercel_interceptors& interceptors) {
  detail::Access::state_of(context()).classes[&detail::type_tag<T>].may_be_inline = false;
  detail::check(context(), tercel_intercept(context(), &detail::type_tag<T>, &interceptors));
  return *this;
}

template <class T>
template <class Get, class Set, class Remove>
Class<T>& Class<T>::intercept_names(Get get, Set set, Remove remove) {
  return intercept({detail::write_method<T, detail::Role::kGetter>(context(), "", std::move(get)).get(),
                    detail::write_method<T>(context(), "", std::move(set)).get(),
                    detail::write_method<T>(context(), "", std::move(remove)).get(),
                    {},
                    {},
                    {},
                    {}});
}

template <class T>
template <class Get, class Set, class Remove>
Class<T>& Class<T>::intercept_indexes(Get get, Set set, Remove remove) {
  return intercept({{},
                    {},
                    {},
                    detail::write_method<T, detail::Role::kGetter>(context(), "", std::move(get)).get(),
                    detail::write_method<T>(context(), "", std::move(set)).get(),
                    detail::write_method<T>(context(), "", std::move(remove)).get(),
                    {}});
}

template <class T>
template <class Keys>
Class<T>& Class<T>::intercept_keys(Keys keys) {
  return intercept({{}, {}, {}, {}, {}, {}, detail::write_method<T>(context(), "", std::move(keys)).get()});
}

}  // namespace v0
}  // namespace tercel
