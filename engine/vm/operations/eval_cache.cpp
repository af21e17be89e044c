// The cache is one array in the heap: sets of a few entries, each with the newest first.

#include "engine/vm/operations/eval_cache.h"

#include "engine/vm/core/runtime.h"

namespace tercel {

namespace {

constexpr uint32_t kSets = 64;
constexpr uint32_t kWays = 4;
enum Part : uint8_t { kHash, kCaller, kSiteOffset, kCode, kPartCount };

struct Key {
  explicit Key(const EvalRequest& request) {
    const uint32_t offset = request.site ? request.caller->bytecode->offset_of(request.site) : 0;
    const uint32_t hash = request.text->hash();
    parts = {Value::int32(static_cast<int32_t>(hash)), request.caller ? Value::cell(request.caller) : Value(),
             Value::int32(static_cast<int32_t>(offset))};
    set = (hash + offset) % kSets * kWays * kPartCount;
  }

  std::array<Value, kCode> parts;
  uint32_t set;  // Where it starts.
};

}  // namespace

FunctionCode* find_evaluated(const EvalRequest& request) {
  if (runtime().eval_cache.is_undefined()) return nullptr;
  const Key key(request);
  const Value* entry = runtime().eval_cache.as<ValueArray>()->data() + key.set;
  for (uint32_t way = 0; way < kWays; ++way, entry += kPartCount) {
    if (!std::ranges::equal(key.parts, Values(entry, kCode), {}, &Value::bits, &Value::bits)) continue;
    auto* code = entry[kCode].as<FunctionCode>();
    const Script& script = *code->script;
    if (&*script.realm == &request.realm && script.source().form() == request.form &&
        script.text() == request.text->view())
      return code;
  }
  return nullptr;
}

void remember_evaluated(const EvalRequest& request, FunctionCode* code) {
  // Each evaluation of a tagged template has an object of its own, and that is a constant of the linked code.
  const StringView text = request.text->view();
  if (text.is_wide() ? std::ranges::count(text.utf16(), u'`') > 0
                     : std::memchr(text.latin1().data(), '`', text.length()) != nullptr)
    return;
  Value& cache = runtime().eval_cache;
  if (cache.is_undefined()) cache = Value::cell(ValueArray::create(size_t{kSets} * kWays * kPartCount));
  auto* entries = cache.as<ValueArray>();
  const Key key(request);
  for (uint32_t i = kWays * kPartCount; i-- > kPartCount;)
    entries->set(key.set + i, entries->get(key.set + i - kPartCount));
  for (uint32_t i = 0; i < kCode; ++i) entries->set(key.set + i, key.parts[i]);
  entries->set(key.set + kCode, Value::cell(code));
}

}  // namespace tercel
