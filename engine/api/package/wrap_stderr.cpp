// asmjit's archive refers to `stderr` in a way that a shared library can satisfy only from within itself. The
// linker's --wrap sends those references to this copy.

#include <cstdio>

extern std::FILE* real_stderr asm("__real_stderr");
std::FILE* wrapped_stderr asm("__wrap_stderr") = real_stderr;
