#pragma once

namespace tercel {

class Object;
class Realm;

// Makes the function Array.fromAsync.
Object* control_array_from_async(Realm& realm);

}  // namespace tercel
