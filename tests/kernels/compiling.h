// A kernel from a source text.
#pragma once

#include "emulator/base/bytecode.h"
#include "emulator/compiler/compiler.h"

// Fails the test if it does not compile. Its first line is line 1, and `entry` may be NULL.
wp_compiled compile_text(const char *source, const char *entry);
bool try_to_compile_text(const char *source, const char *entry, wp_compiled *kernel);

wp_bytecode bytecode_of(const wp_program_bytes *program);
