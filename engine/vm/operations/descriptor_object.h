#pragma once

// Property descriptors in the form that scripts see.

#include "engine/object/object.h"

namespace tercel {

// ECMA-262, ToPropertyDescriptor
Result<PropertyDescriptor> to_property_descriptor(Realm& realm, Value value);
// ECMA-262, FromPropertyDescriptor
Object* from_property_descriptor(Realm& realm, const PropertyDescriptor& descriptor);
// ECMA-262, CompletePropertyDescriptor
void complete_property_descriptor(PropertyDescriptor& descriptor);
// FromPropertyDescriptor of an own property; undefined if there is none.
Result<Value> own_descriptor_object(Realm& realm, Object* object, PropertyKey key);

}  // namespace tercel
