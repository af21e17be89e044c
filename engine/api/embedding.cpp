// The host's side of a runtime: its hooks, the values that it holds, and how errors and stops reach it.

#include "engine/api/embedding.h"

#include <utility>

#include "engine/api/samples.h"
#include "engine/api/source_maps.h"
#include "engine/object/array.h"
#include "engine/vm/async/job_queue.h"
#include "engine/vm/core/trace_event.h"
#include "engine/vm/modules/module.h"
#include "gc/snapshot.h"

namespace tercel {
namespace {

// The heap counts as full with less than this share of its limit to spare.
constexpr size_t kHeadroomShare = 32;

}  // namespace

Embedding::Embedding(Runtime& engine, const tercel_options& options)
    : engine(engine), options(options), timeouts(engine) {
  root.emplace(*this);
  if (options.on_sample) {
    samples_ = std::make_unique<SampleWriter>(this->options);
    sampler = &samples_->sampler;
    engine.observers.add(this);
  }
  if (options.on_source_map) source_maps_ = std::make_unique<SourceMaps>(loader_for(this->options));
  source_maps = source_maps_.get();
}

Embedding::~Embedding() = default;

absl::flat_hash_set<uint32_t> Embedding::HeldValues::trace_contexts(Marker& marker) {
  Embedding& self = embedding_;
  marker.mark(self.exception);
  self.left_strands.trace(marker);
  for (const auto& [purpose, key] : self.context_keys) marker.mark(key);
  absl::flat_hash_set<uint32_t> rooted;
  for (HostContext* context : self.held_contexts) {
    if (context->trace_as_root(marker) && context->realm()) rooted.insert(context->id);
  }
  return rooted;
}

void Embedding::HeldValues::trace(Marker& marker) {
  Embedding& self = embedding_;
  self.objects.find_owned(self.handles, marker);
  self.handles.trace(marker);
  const absl::flat_hash_set<uint32_t> rooted = trace_contexts(marker);
  self.objects.keep_shared(marker, [&](uint32_t id) { return rooted.contains(id); });
}

void Embedding::HeldValues::begin_tracing_ahead(Marker&) { objects_ahead_ = handles_ahead_ = 0; }

// The host may move handles between the pieces. So this only guesses which are roots, and `trace` decides.
bool Embedding::HeldValues::trace_ahead(Marker& marker, Deadline& deadline) {
  Embedding& self = embedding_;
  if (handles_ahead_ == 0 && !self.objects.find_owned_from(objects_ahead_, self.handles, marker, deadline))
    return false;
  if (!self.handles.trace_from(handles_ahead_, marker, deadline)) return false;
  trace_contexts(marker);
  return true;
}

void Embedding::HeldValues::sweep(const Marker& marker) {
  Embedding& self = embedding_;
  self.handles.sweep(marker);
  if (marker.is_full()) {
    for (HostContext* context : self.held_contexts) context->sweep(marker);
  }
  self.objects.sweep(marker);
}

void Embedding::ignore_stale_stack() {
  // Between calls no frame needs a cell, and one stale word could keep a whole context.
  if (call_depth == 1) engine.heap.set_stack_origin(nullptr);
}

void Embedding::collect_all() {
  ignore_stale_stack();
  engine.heap.collect_all();
}

void Embedding::save(Snapshot& snapshot) {
  handles.save(snapshot);
  objects.save(snapshot);
  for (auto& [id, context] : contexts) context.save(snapshot);
  snapshot.keep_copy(context_keys);
  snapshot.before_rewind([this] { exception = {}; });
}

Realm& Embedding::blank_realm() {
  if (!blank_context_ || !blank_context_->realm()) {
    if (blank_context_) blank_context_->release();
    blank_context_ = &HostContext::create(*this);
  }
  engine.host_realm = blank_context_->realm();
  return *engine.host_realm;
}

HostContext& Embedding::context_for(Realm& realm) const {
  return realm.host_context ? *static_cast<HostContext*>(realm.host_context) : *running;
}

Result<void> Embedding::check_unusual_start() {
  if (engine.is_stopping()) return Thrown{};
  if (!caller->realm()) return throw_type_error(blank_realm(), "The context is closed");
  // The host has passed the limit with values of its own, and may have let them go since.
  if (call_depth == 1 && engine.stop_request == StopReason::kMemoryLimit) {
    engine.heap.collect_all();
    if (engine.heap.has_room_for(options.memory_limit / kHeadroomShare)) end_stop();
  }
  return {};
}

StopReason Embedding::end_stop() {
  timeouts.pause();
  const StopReason reason = engine.clear_stop();
  if (reason == StopReason::kTimeout && timeouts.remove_due()) left_strands.stop_calls(reason);
  timeouts.resume();
  return reason;
}

Thrown Embedding::refuse(Realm& realm, Value value) {
  return throw_type_error(realm, value.is_hole() ? "The host used a value that it has released"
                                                 : "The host used an internal value as a script's");
}

Result<Object*> Embedding::read_object(Realm& realm, tercel_value handle) {
  const Value value = TRY(read(realm, handle));
  if (!value.is_object()) return throw_type_error(realm, describe(value) + " is not an object");
  return value.as_object();
}

Result<void> Embedding::read_all(Realm& realm, const tercel_value* items, size_t count, ValueVector& values) {
  for (const tercel_value item : std::span(items, count)) values.push_back(TRY(read(realm, item)));
  return {};
}

Value Embedding::hidden_value(Object* object, const void* purpose) const {
  const auto key = context_keys.find(purpose);
  const auto property = key == context_keys.end() ? std::nullopt : object->find_own(key->second.get());
  return property ? object->load(*property) : Value();
}

void Embedding::set_hidden_value(Object* object, const void* purpose, Value value) {
  Ref<Symbol>& key = context_keys[purpose];
  if (!key) key = Symbol::create(nullptr, Symbol::kPrivate);
  object->put(key.get(), value);
}

tercel_status Embedding::catch_failure() {
  if (!engine.is_stopping()) {
    exception = engine.catch_exception().value();
    exception_context = caller->id;
    return TERCEL_EXCEPTION;
  }
  // A stop ends only at the outermost call, so that it unwinds the scripts between callbacks too.
  StopReason reason = engine.stop_request;
  if (call_depth == 1) {
    reason = end_stop();
    if (!std::exchange(has_dropped_work, false)) caller->drop_work();
    // A script that is on its way to another stop may pass the memory limit too.
    is_short_of_memory |= reason == StopReason::kMemoryLimit ||
                          !engine.heap.has_room_for(options.memory_limit / kHeadroomShare);
  }
  if (reason == StopReason::kTimeout) return TERCEL_TIMEOUT;
  return reason == StopReason::kMemoryLimit ? TERCEL_MEMORY_LIMIT : TERCEL_INTERRUPTED;
}

void Embedding::recover_memory() {
  collect_all();
  is_short_of_memory = !engine.heap.has_room_for(options.memory_limit / kHeadroomShare);
}

Thrown Embedding::raise(int status) {
  if (engine.is_stopping()) return Thrown{};
  switch (status) {
    case TERCEL_EXCEPTION: return engine.throw_value(std::exchange(exception, {}));
    case TERCEL_TIMEOUT: return engine.stop(StopReason::kTimeout);
    case TERCEL_MEMORY_LIMIT: return engine.stop(StopReason::kMemoryLimit);
    default: return engine.stop(StopReason::kInterrupt);
  }
}

void Embedding::on_trace(const TraceEvent& event) {
  if (!options.on_trace) return;
  const SampledWork work(Work::Kind::kProfiler, "");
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
  call_host(options.on_trace, options.hook_data, &view);
}

void Embedding::on_sample(Tier tier) { samples_->write_samples(tier); }

void Embedding::forget_code(const FunctionCode& code) {
  if (samples_) samples_->forget(code);
}

void Embedding::forget_source(const compile::Source& source) {
  if (samples_) samples_->forget(source);
  if (source_maps_) source_maps_->forget(source);
}

void Embedding::log(LogLevel level, const std::string& text) {
  const tercel_log_level named = level == LogLevel::kDebug     ? TERCEL_LOG_DEBUG
                                 : level == LogLevel::kInfo    ? TERCEL_LOG_INFO
                                 : level == LogLevel::kWarning ? TERCEL_LOG_WARNING
                                                               : TERCEL_LOG_ERROR;
  if (options.on_log) engine.call_back(options.on_log, options.hook_data, named, text.c_str(), text.size());
}

void Embedding::on_dump(std::string_view text) {
  if (options.on_dump) call_host(options.on_dump, options.hook_data, text.data(), text.size());
}

void Embedding::load_module(Realm& realm, ModuleRequest* request) {
  const std::string specifier = request->specifier->to_utf8();
  if (!options.on_import) {
    if (Module* known = find_module(realm, request->specifier, request->type))
      return request->complete(known);
    return request->fail(create_error(realm, Intrinsic::kErrorPrototype,
                                      "Cannot import '" + specifier + "': the host has no such module"));
  }
  if (engine.check_native_stack().threw()) {
    const Result<Value> error = engine.catch_exception();
    return request->fail(error.threw() ? Value() : error.value());
  }
  const Handles::Batch scope(handles);
  HostContext& context = context_for(realm);
  const std::string referrer = request->referrer ? request->referrer->to_utf8() : "";
  const tercel_import import{
      .request = handles.add(Value::cell(request), context.id),
      .specifier = {specifier.c_str(), specifier.size()},
      .referrer = referrer.c_str(),
      .type = request->type == ModuleType::kJson ? TERCEL_MODULE_JSON : TERCEL_MODULE_JAVASCRIPT};
  const tercel_status status = engine.call_back(options.on_import, options.hook_data, context.raw(), &import);
  if (status != TERCEL_OK && status != TERCEL_EXCEPTION) std::ignore = raise(status);
  if (status != TERCEL_OK && !is_answered(*request)) request->fail(std::exchange(exception, {}));
}

void Embedding::initialize_import_meta(Realm& realm, Object* meta, String* module_name) {
  if (!options.on_import_meta) return;
  const Handles::Batch scope(handles);
  HostContext& context = context_for(realm);
  engine.call_back(options.on_import_meta, options.hook_data, context.raw(), handles.add(meta, context.id),
                   module_name->to_utf8().c_str());
}

void Embedding::on_unhandled_rejection(Realm&, Object* promise, Value reason) {
  if (!options.on_unhandled_rejection) return;
  const Handles::Batch scope(handles);
  engine.call_back(options.on_unhandled_rejection, options.hook_data, running->raw(),
                   handles.add(promise, running->id), handles.add(reason, running->id));
}

Result<PropertyKey> key_from_host(Realm& realm, std::string_view text) {
  // A short one is looked up as it stands, with no string made for it.
  constexpr size_t kShortLength = 256;
  if (text.size() <= kShortLength && StringView(text).is_ascii()) return PropertyKey::from_text(text);
  return PropertyKey::from_string(TRY(string_from_host(realm, text)));
}

Result<Value> array_of_keys(Realm& realm, Values keys) {
  Array* array = Array::create(realm);
  for (const Value key : keys) TRY(array->push(PropertyKey::unpack(key).to_value()));
  return array;
}

bool is_answered(const ModuleRequest& request) { return request.has_failed || request.answer.is_cell(); }

}  // namespace tercel
