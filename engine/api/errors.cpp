// The API's errors.

#include <utility>

#include "engine/api/embedding.h"
#include "engine/library/dom_exception.h"
#include "engine/vm/diagnostics/call_sites.h"

using namespace tercel;

namespace {

std::string peek_text(Object* object, PropertyKey key, const char* fallback) {
  const Value value = object->peek(key);
  if (value.is_hole() || value.is_undefined()) return fallback;
  if (!value.is_string()) return describe(value);
  // A script can make a message of any size at no cost, as a rope.
  return value.as_string()->length() > String::kMaxQuotedLength ? "(too long to show)"
                                                                : value.as_string()->to_utf8();
}

Intrinsic prototype_of(tercel_error_type type) {
  switch (type) {
    case TERCEL_TYPE_ERROR: return Intrinsic::kTypeErrorPrototype;
    case TERCEL_RANGE_ERROR: return Intrinsic::kRangeErrorPrototype;
    case TERCEL_SYNTAX_ERROR: return Intrinsic::kSyntaxErrorPrototype;
    default: return Intrinsic::kErrorPrototype;
  }
}

}  // namespace

tercel_value tercel_new_error(tercel_context* context, tercel_error_type type, const char* message) {
  return create(context, [&](Realm& realm) { return create_error(realm, prototype_of(type), message); });
}

tercel_status tercel_throw(tercel_context* context, tercel_value value) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    return embedding.engine.throw_value(TRY(embedding.read(realm, value)));
  });
}

tercel_status tercel_throw_error(tercel_context* context, tercel_error_type type, const char* message) {
  return attempt(context, [&](Embedding&, Realm& realm) -> Result<void> {
    return throw_error(realm, prototype_of(type), message);
  });
}

tercel_value tercel_take_exception(tercel_context* context) {
  Embedding& embedding = Embedding::of(context);
  embedding.engine.follow_host();
  return embedding.handles.add(std::exchange(embedding.exception, {}), HostContext::of(context).id);
}

const tercel_error* tercel_describe_error(tercel_context* context, tercel_value handle) {
  return enter(context, [&](Embedding& embedding, Realm&) {
    auto& error = embedding.last_error;
    error = {};
    const Value value = embedding.handles.get(handle);
    if (auto* object = value.try_as<ErrorObject>()) {
      error.name = peek_text(object, names().name, "Error");
      error.message = peek_text(object, names().message, "");
      if (const auto fields = library::dom_exception_fields(object)) {
        error.name = fields->name->to_utf8();
        error.message = fields->message->to_utf8();
      }
      if (!object->frames.is_undefined()) error.locations = locate_frames(object->frames.get());
    } else if (!value.is_hole() && value.tag() != kCellTag) {
      error.message = describe(value);
    }
    for (const SourceLocation& place : error.locations) {
      error.frames.push_back({place.function.c_str(), place.file.c_str(), place.line, place.column});
    }
    error.view = {error.name.c_str(),
                  {error.message.c_str(), error.message.size()},
                  error.frames.data(),
                  error.frames.size()};
    return &error.view;
  });
}
