#pragma once

// What the rest of the builtins need of Array.fromAsync.

namespace tercel {

class Object;
class Realm;

// Makes the function Array.fromAsync.
Object* control_array_from_async(Realm& realm);

}  // namespace tercel
