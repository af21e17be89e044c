#pragma once

// The `stack` property. Making an error records its calls and little else. `stack` is an own accessor, the
// same one throughout a realm, whose getter turns the calls into text, or hands them to
// Error.prepareStackTrace, when it is first asked.

#include "engine/vm/diagnostics/errors.h"

namespace tercel {

class CallSite;

// Gives a new error its `stack`, as capture_frames gives it for `below`.
void attach_stack(Realm& realm, ErrorObject* error, Object* below);
// Error.captureStackTrace
Result<void> capture_stack_trace(Realm& realm, Object* object, Object* below);

// The lines of a stack after its header, each with the line break before it.
Result<void> append_frames(StringBuilder& text, Value frames);
// What an object that Error.prepareStackTrace was given stands for. Null for any other value.
const CallSite* call_site_of(Realm& realm, Value value);

}  // namespace tercel
