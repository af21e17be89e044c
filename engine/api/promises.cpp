// The API's promises.

#include "engine/api/embedding.h"
#include "engine/vm/async/promise.h"

using namespace tercel;

namespace {

static_assert(TERCEL_FULFILLED == static_cast<int>(Promise::State::kFulfilled) &&
              TERCEL_REJECTED == static_cast<int>(Promise::State::kRejected));

Result<Promise*> read_promise(Embedding& embedding, Realm& realm, tercel_value handle) {
  const Value value = TRY(embedding.read(realm, handle));
  if (auto* promise = value.try_as<Promise>()) return promise;
  return throw_type_error(realm, describe(value) + " is not a promise");
}

}  // namespace

tercel_value tercel_new_promise(tercel_context* context) { return create(context, Promise::create); }

tercel_status tercel_resolve_promise(tercel_context* context, tercel_value promise, tercel_value value) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    return TRY(read_promise(embedding, realm, promise))->resolve(realm, TRY(embedding.read(realm, value)));
  });
}

tercel_status tercel_reject_promise(tercel_context* context, tercel_value promise, tercel_value reason) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    TRY(read_promise(embedding, realm, promise))->reject(realm, TRY(embedding.read(realm, reason)));
    return {};
  });
}

tercel_status tercel_get_promise_state(tercel_context* context, tercel_value promise,
                                       tercel_promise_state* state, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    const Promise* object = TRY(read_promise(embedding, realm, promise));
    *state = static_cast<tercel_promise_state>(object->state());
    return *state == TERCEL_PENDING ? Value::undefined() : object->result();
  });
}
