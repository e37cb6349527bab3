// A number on the wire as a kernel's parameter.
#pragma once

#include "emulator/base/bytecode.h"
#include "protocol/values.h"

// Its name in the kernel's language, or that of what it points to. Not for an opaque one.
const char *wp_parameter_type(const wp_bytecode_parameter *parameter);

// Takes a number, a bool, or a number as a str. Refuses one that does not fit.
bool wp_number_argument(const msgpack_object *value, const char *name, const wp_bytecode_parameter *parameter,
                        uint64_t *bits, wp_error *error);
