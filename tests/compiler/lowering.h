// Kernels written in IR, for what no one clang can be made to write, and ways to look into bytecode.
#pragma once

#include "tests/kernels/launching.h"

// Puts `body` into an entry that has set `ptr %out`, `i64 %a`, `i64 %b` and `i32 %thread`, and that goes on
// to return. `rest` is the rest of the module. The caller frees the text.
char *module_with(const char *body, const char *rest);

// Both programs of the result are the same. Fails the test if the IR is refused.
wp_compiled lower_body(const char *body, const char *rest);

int count_opcode(const wp_bytecode *code, wp_opcode opcode);

// These fail the test unless there is one.
const wp_instruction *only_instruction(const wp_bytecode *code, wp_opcode opcode);
const wp_bytecode_array *array_named(const wp_bytecode *code, const char *name);
