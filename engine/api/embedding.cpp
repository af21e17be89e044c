#include "engine/api/embedding.h"

#include <utility>

#include "engine/api/watchdog.h"
#include "engine/vm/job_queue.h"
#include "engine/vm/modules/module.h"
#include "engine/vm/trace_event.h"

namespace tercel {

Embedding::Embedding(Runtime& engine, const tercel_options& options) : engine(engine), options_(options) {
  root.emplace(*this);
}

Embedding::~Embedding() = default;

void Embedding::HeldValues::trace(Marker& marker) {
  embedding_.handles.trace(marker);
  marker.mark(embedding_.exception);
  for (Realm* realm : embedding_.contexts) marker.mark(realm);
}

Result<Value> Embedding::read(Realm& realm, tercel_value handle) const {
  const Value value = handles.get(handle);
  if (value.is_hole()) return throw_type_error(realm, "The host used a value that it has released");
  if (value.tag() == kCellTag)
    return throw_type_error(realm, "The host used an internal value as a script's");
  return value;
}

Result<Object*> Embedding::read_object(Realm& realm, tercel_value handle) const {
  const Value value = TRY(read(realm, handle));
  if (!value.is_object()) return throw_type_error(realm, describe(value) + " is not an object");
  return value.as_object();
}

Result<void> Embedding::read_all(Realm& realm, const tercel_value* items, size_t count,
                                 ValueVector& values) const {
  for (const tercel_value item : std::span(items, count)) values.push_back(TRY(read(realm, item)));
  return {};
}

tercel_status Embedding::catch_failure() {
  if (!engine.is_stopping()) {
    exception = engine.catch_exception().value();
    return TERCEL_EXCEPTION;
  }
  // A stop ends only at the outermost call, so that it unwinds the scripts between callbacks too.
  StopReason reason = engine.stop_request;
  if (call_depth == 1) {
    reason = engine.clear_stop();
    engine.jobs->clear();
  }
  if (reason == StopReason::kTimeout) return TERCEL_TIMEOUT;
  return reason == StopReason::kMemoryLimit ? TERCEL_MEMORY_LIMIT : TERCEL_INTERRUPTED;
}

Result<void> Embedding::raise(tercel_status status) {
  if (engine.is_stopping()) return Thrown{};
  switch (status) {
    case TERCEL_OK: return {};
    case TERCEL_EXCEPTION: return engine.throw_value(std::exchange(exception, {}));
    case TERCEL_TIMEOUT: return engine.stop(StopReason::kTimeout);
    case TERCEL_MEMORY_LIMIT: return engine.stop(StopReason::kMemoryLimit);
    default: return engine.stop(StopReason::kInterrupt);
  }
}

void Embedding::on_trace(const TraceEvent& event) {
  if (!options_.on_trace) return;
  std::vector<tercel_trace_field> fields;
  fields.reserve(event.fields.size());
  for (const auto& [name, value] : event.fields) {
    const auto* text = std::get_if<std::string>(&value);
    fields.push_back({name, text ? text->c_str() : nullptr, text ? 0 : std::get<int64_t>(value)});
  }
  const tercel_trace_event view{
      .event = event.event,
      .time_us = event.time_us,
      .location = {event.function.c_str(), event.file.c_str(), event.line, event.column},
      .fields = fields.data(),
      .field_count = fields.size()};
  options_.on_trace(options_.hook_data, &view);
}

void Embedding::on_dump(std::string_view text) {
  if (options_.on_dump) options_.on_dump(options_.hook_data, text.data(), text.size());
}

void Embedding::load_module(Realm& realm, ModuleRequest* request) {
  const std::string specifier = request->specifier->to_utf8();
  if (!options_.on_import) {
    return request->fail(create_error(realm, Intrinsic::kTypeErrorPrototype,
                                      "Cannot import '" + specifier + "': the host loads no modules"));
  }
  const Handles::Scope scope(handles);
  const std::string referrer = request->referrer ? request->referrer->to_utf8() : "";
  const tercel_import import{
      .request = handles.add(Value::cell(request)),
      .specifier = {specifier.c_str(), specifier.size()},
      .referrer = referrer.c_str(),
      .type = request->type == ModuleType::kJson ? TERCEL_MODULE_JSON : TERCEL_MODULE_JAVASCRIPT};
  const tercel_status status = options_.on_import(options_.hook_data, context_of(realm), &import);
  if (status != TERCEL_OK && !is_answered(*request)) request->fail(std::exchange(exception, {}));
}

void Embedding::initialize_import_meta(Realm& realm, Object* meta, String* module_name) {
  if (!options_.on_import_meta) return;
  const Handles::Scope scope(handles);
  options_.on_import_meta(options_.hook_data, context_of(realm), handles.add(meta),
                          module_name->to_utf8().c_str());
}

void Embedding::on_unhandled_rejection(Realm& realm, Object* promise, Value reason) {
  if (!options_.on_unhandled_rejection) return;
  const Handles::Scope scope(handles);
  options_.on_unhandled_rejection(options_.hook_data, context_of(realm), handles.add(promise),
                                  handles.add(reason));
}

bool is_answered(const ModuleRequest& request) { return request.has_failed || request.answer.is_cell(); }

Result<String*> string_from_host(Realm& realm, std::string_view text) {
  unsigned char all_bits = 0;
  for (const unsigned char byte : text) all_bits |= byte;
  if (all_bits < 0x80 && text.size() <= String::kMaxLength) return String::try_create(text);
  if (text.size() > String::kMaxLength) return throw_range_error(realm, "Invalid string length");
  // Decoding cannot fail, so ask first for the most that it may take.
  const size_t most_bytes = text.size() * sizeof(char16_t);
  if (!Heap::current().try_charge(most_bytes)) return runtime().stop(StopReason::kMemoryLimit);
  Heap::current().refund(most_bytes);
  return String::from_utf8(text);
}

}  // namespace tercel
