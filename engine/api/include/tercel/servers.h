// Part of tercel.h: compiling once, and giving each request a clean state. doc/servers.md is the guide.

#pragma once

#include "tercel/tercel.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Programs

// A program is checked once, each of its functions is compiled once, and any contexts, runtimes and threads
// may use it at the same time.

typedef enum tercel_program_kind { TERCEL_PROGRAM_SCRIPT, TERCEL_PROGRAM_MODULE } tercel_program_kind;

// Copies the source and the name, and checks nothing yet. NULL if the source is longer than a string can be.
TERCEL_API tercel_program* tercel_program_create(const char* source, size_t size, const char* name,
                                                 tercel_program_kind kind);
TERCEL_API tercel_program* tercel_program_retain(tercel_program* program);
// Its code lasts as long as any context still uses that.
TERCEL_API void tercel_program_release(tercel_program* program);
// NULL if the program is fine, and otherwise an error that lasts as long as the program. No limit applies
// here. A program that has not been checked is checked by the first context to link it, under that one's
// limits.
TERCEL_API const tercel_error* tercel_program_check(tercel_program* program);
TERCEL_API const char* tercel_program_name(tercel_program* program);
TERCEL_API tercel_program_kind tercel_program_kind_of(tercel_program* program);
// How many of its functions have been compiled or loaded so far, the top level among them.
TERCEL_API size_t tercel_program_compiled_count(tercel_program* program);

// Receives bytes, which last until it returns.
typedef void (*tercel_bytes_receiver)(void* data, const uint8_t* bytes, size_t size);

// Gives `receive` the program with all that is compiled so far. False unless it has been checked and is fine.
TERCEL_API bool tercel_program_save(tercel_program* program, tercel_bytes_receiver receive, void* data);
// Takes the place of the check. False, with nothing changed, if the bytes are damaged, or come from another
// source or another build of the engine. Trust them as you trust the engine's own code.
TERCEL_API bool tercel_program_load(tercel_program* program, const uint8_t* bytes, size_t size);

// Gives what tercel_compile_script or tercel_compile_module would.
TERCEL_API tercel_status tercel_link_program(tercel_context* context, tercel_program* program,
                                             tercel_value* code);
// Runs a script, and gives its completion value; or runs a module as tercel_await does, and gives its
// exports.
TERCEL_API tercel_status tercel_run_program(tercel_context* context, tercel_program* program,
                                            tercel_value* result);

// ---- Savepoints

// Remembers the state of the whole runtime, in place of any earlier savepoint. It collects, and waits for the
// compiles that have begun. False while any callback is in progress, or an `Atomics.waitAsync` is pending.
TERCEL_API bool tercel_savepoint(tercel_runtime* runtime);
// Undoes all that scripts have done since the savepoint, which stays. Handles made since are released,
// contexts made since are closed, and host objects made since are finalized. What the host has released or
// closed stays so, and the data of host objects is the host's to restore. False while any callback is in
// progress, and if there is no savepoint.
TERCEL_API bool tercel_rewind(tercel_runtime* runtime);

#ifdef __cplusplus
}
#endif
