// From clang's text IR to bytecode.
#pragma once

#include <stddef.h>

#include "emulator/base/error.h"

// Lowers the function `__wp_entry`, and all that it calls, to validated bytecode that the caller frees. NULL
// on failure; the message of an unsupported construct starts with its file and line.
void *wp_lower(const char *ir, size_t ir_bytes, size_t *bytecode_bytes, wp_error *error);
