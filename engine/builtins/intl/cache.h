#pragma once

// The formatters that a runtime has made. Making one takes ICU far longer than using it, so equal requests
// share one, whether they come from a constructor or from a method such as toLocaleString.

#include <absl/container/flat_hash_map.h>

#include "engine/builtins/intl/icu_calls.h"

namespace tercel::intl {

// What an Intl object knows: its internal slots, and ICU's objects. It refers to no cell. A derived class
// says in `kBytes` how much memory it takes.
struct State {
  Charge charge;
};

// ICU takes locks when it frees its objects too.
template <class T>
std::shared_ptr<T> make_state() {
  return {new T, [](const T* state) {
            const IcuScope scope;
            delete state;
          }};
}

// The methods that may be called very often without options.
enum class Shortcut : uint8_t { kCompare, kNumber, kDate, kCase, kCount };

// A full collection empties the table once a quarter of the memory limit is in use.
class Cache : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kIntlCache;

  static Cache& current() {
    const Value cache = runtime().intl_cache;
    return cache.is_cell() ? *cache.as<Cache>() : create();
  }

  // The T with this key. If there is none, `initialize(T&, status)` fills a new one.
  template <class T, class Initialize>
  Result<std::shared_ptr<T>> find_or_make(Realm& realm, const std::string& key, Initialize initialize) {
    if (const auto found = contents_->states.find(key); found != contents_->states.end())
      return std::static_pointer_cast<T>(found->second);
    auto state = make_state<T>();
    TRY(state->charge.add(sizeof(T) + T::kBytes + key.size()));
    TRY(with_icu(realm, [&](UErrorCode& status) { initialize(*state, status); }));
    add(key, state);
    return state;
  }

  // The T for a method's arguments, from `make()` unless its last call had the same locale and neither has
  // options. It lasts until the next call, so no script may run while it is in use.
  template <class T, class Make>
  Result<T*> for_method(Shortcut shortcut, Value locales, Value options, Make make) {
    std::shared_ptr<State>& state = contents_->recent[static_cast<size_t>(shortcut)];
    Slot& last_locales = recent_locales_[static_cast<size_t>(shortcut)];
    if (!state || !options.is_undefined() || !is_same_locale(last_locales, locales)) [[unlikely]] {
      state = TRY(make());
      const bool is_repeatable = options.is_undefined() && (locales.is_undefined() || locales.is_string());
      last_locales.set(this, is_repeatable ? locales : Value::hole());
    }
    return static_cast<T*>(state.get());
  }
  void forget(Shortcut shortcut) { contents_->recent[static_cast<size_t>(shortcut)] = nullptr; }

  // Empty until it is needed.
  std::string& default_locale() { return contents_->default_locale; }

  void trace(Marker& marker);
  void sweep_weak(Marker& marker);
  void save(Snapshot& snapshot);

 private:
  static constexpr auto kShortcutCount = static_cast<size_t>(Shortcut::kCount);

  // It lies outside the cell, whose bytes a rewind overwrites.
  struct Contents {
    absl::flat_hash_map<std::string, std::shared_ptr<State>> states;
    std::array<std::shared_ptr<State>, kShortcutCount> recent;
    std::string default_locale;
  };

  static Cache& create();
  static bool is_same_locale(Value left, Value right) {
    return left == right ||
           (left.is_string() && right.is_string() && left.as_string()->equals(right.as_string()));
  }
  void add(const std::string& key, const std::shared_ptr<State>& state);

  const std::unique_ptr<Contents> contents_ = std::make_unique<Contents>();
  Slot recent_locales_[kShortcutCount];
};

}  // namespace tercel::intl
