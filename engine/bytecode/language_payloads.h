#pragma once

// The payloads of language_opcodes.def.

#include "engine/bytecode/payloads.h"
