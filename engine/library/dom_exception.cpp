// A DOMException is an error object that keeps its name and message as hidden values.

#include "engine/library/dom_exception.h"

#include "engine/library/library_host.h"
#include "engine/library/web.h"

namespace tercel::library {
namespace {

// Their addresses are the purposes of hidden values: two of an exception, and one of a context.
constexpr char kName = 0;
constexpr char kMessage = 0;
constexpr char kIsDefined = 0;

// In the order of their codes, from 1. Some constants no longer have a name.
constexpr std::pair<const char*, const char*> kLegacyCodes[] = {
    {"INDEX_SIZE_ERR", "IndexSizeError"},
    {"DOMSTRING_SIZE_ERR", nullptr},
    {"HIERARCHY_REQUEST_ERR", "HierarchyRequestError"},
    {"WRONG_DOCUMENT_ERR", "WrongDocumentError"},
    {"INVALID_CHARACTER_ERR", "InvalidCharacterError"},
    {"NO_DATA_ALLOWED_ERR", nullptr},
    {"NO_MODIFICATION_ALLOWED_ERR", "NoModificationAllowedError"},
    {"NOT_FOUND_ERR", "NotFoundError"},
    {"NOT_SUPPORTED_ERR", "NotSupportedError"},
    {"INUSE_ATTRIBUTE_ERR", "InUseAttributeError"},
    {"INVALID_STATE_ERR", "InvalidStateError"},
    {"SYNTAX_ERR", "SyntaxError"},
    {"INVALID_MODIFICATION_ERR", "InvalidModificationError"},
    {"NAMESPACE_ERR", "NamespaceError"},
    {"INVALID_ACCESS_ERR", "InvalidAccessError"},
    {"VALIDATION_ERR", nullptr},
    {"TYPE_MISMATCH_ERR", "TypeMismatchError"},
    {"SECURITY_ERR", "SecurityError"},
    {"NETWORK_ERR", "NetworkError"},
    {"ABORT_ERR", "AbortError"},
    {"URL_MISMATCH_ERR", "URLMismatchError"},
    {"QUOTA_EXCEEDED_ERR", "QuotaExceededError"},
    {"TIMEOUT_ERR", "TimeoutError"},
    {"INVALID_NODE_TYPE_ERR", "InvalidNodeTypeError"},
    {"DATA_CLONE_ERR", "DataCloneError"},
};

Object* create_with(Realm& realm, Object* prototype, DomExceptionFields fields, Object* below = nullptr) {
  ErrorObject* error = create_error(realm, prototype, nullptr, below);
  LibraryHost::current().set_hidden_value(error, &kName, fields.name);
  LibraryHost::current().set_hidden_value(error, &kMessage, fields.message);
  return error;
}

// As in Node, the second argument may also be an object with `name` and `cause`.
Result<Value> construct_exception(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  String* message = args[0].is_undefined() ? String::empty() : TRY(to_string(realm, args[0]));
  Object* options = args[1].is_object() ? args[1].as_object() : nullptr;
  const Value given_name = options ? TRY(options->get(realm, names().name)) : args[1];
  String* name = given_name.is_undefined() ? String::intern("Error") : TRY(to_string(realm, given_name));
  Object* prototype =
      TRY(get_prototype_from_constructor(realm, args.new_target(), Intrinsic::kErrorPrototype));
  Object* error = create_with(realm, prototype, {name, message}, args.callee());
  if (options && TRY(options->has_property(realm, names().cause)))
    error->put(names().cause, TRY(options->get(realm, names().cause)), kMethodAttributes);
  return error;
}

Result<DomExceptionFields> receiver_fields(Realm& realm, CallArgs args) {
  const auto fields =
      args.receiver().is_object() ? dom_exception_fields(args.receiver().as_object()) : std::nullopt;
  if (!fields) return throw_incompatible_receiver(realm, args);
  return *fields;
}

template <String* DomExceptionFields::* kField>
Result<Value> get_field(Realm& realm, CallArgs args) {
  return TRY(receiver_fields(realm, args)).*kField;
}

Result<Value> get_code(Realm& realm, CallArgs args) {
  const StringView name = TRY(TRY(receiver_fields(realm, args)).name->try_flatten())->view();
  for (size_t i = 0; i < std::size(kLegacyCodes); ++i) {
    if (kLegacyCodes[i].second && name == kLegacyCodes[i].second) return Value::integer(i + 1);
  }
  return Value::int32(0);
}

Result<Object*> create_class(Realm& realm) {
  static constexpr Getter kGetters[] = {{"name", get_field<&DomExceptionFields::name>},
                                        {"message", get_field<&DomExceptionFields::message>},
                                        {"code", get_code}};
  Object* exports = Object::create(realm);
  Object* prototype = define_class(realm, exports, {"DOMException", 0, construct_exception}, kGetters, {});
  prototype->ordinary_set_prototype_of(realm.intrinsic(Intrinsic::kErrorPrototype));
  exports->put(names().prototype, prototype);
  for (Object* holder : {exports->peek("DOMException"_key).as_object(), prototype}) {
    for (size_t i = 0; i < std::size(kLegacyCodes); ++i)
      holder->put(PropertyKey::from_text(kLegacyCodes[i].first), Value::integer(i + 1), kEnumerable);
  }
  return exports;
}

constexpr Part kDomException{create_class};

}  // namespace

void define_dom_exception(Realm& realm, Object* globals) {
  LibraryHost::current().set_context_value(realm, &kIsDefined, Value::boolean(true));
  define_lazily(realm, globals, kDomException, {"DOMException"});
}

Result<Object*> create_dom_exception(Realm& realm, DomExceptionFields fields) {
  return create_with(realm, TRY(load_part(realm, kDomException))->peek(names().prototype).as_object(),
                     fields);
}

std::optional<DomExceptionFields> dom_exception_fields(Object* object) {
  if (object->kind() != CellKind::kError) return std::nullopt;
  const LibraryHost& host = LibraryHost::current();
  const Value name = host.hidden_value(object, &kName);
  if (!name.is_string()) return std::nullopt;
  return DomExceptionFields{name.as_string(), host.hidden_value(object, &kMessage).as_string()};
}

Thrown throw_named_error(Realm& realm, const char* name, std::string_view message) {
  if (LibraryHost::current().context_value(realm, &kIsDefined).is_true()) {
    return runtime().throw_value(
        TRY(create_dom_exception(realm, {String::create(name), String::from_utf8(message)})));
  }
  Object* prototype = Object::create(realm.intrinsic(Intrinsic::kErrorPrototype));
  prototype->put(names().name, String::create(name), kMethodAttributes);
  return runtime().throw_value(create_error(realm, prototype, String::from_utf8(message)));
}

}  // namespace tercel::library
