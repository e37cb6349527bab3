// What the chip's float division gives where it flushes a subnormal operand or quotient to zero.
#pragma once

#include "clients/cli/files/tensor_file.h"

bool wp_division_flushes(wp_dtype dtype);

// The chip's bits for one element of a quotient of this shape, or false if nothing is flushed there.
// `operands` are the dividend and the divisor, before broadcasting.
bool wp_flushed_quotient(const wp_tensor_view operands[2], const wp_shape *shape, int64_t element,
                         uint32_t *bits);
