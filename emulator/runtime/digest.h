// A tensor's fingerprint: covers type, shape and data, with every NaN hashed as one value.
#pragma once

#include "emulator/base/task.h"
#include "emulator/base/tensor.h"

// The task reports `digest`, as hexadecimal text. NULL if memory ran out.
wp_task *wp_digest_start(const wp_tensor_type *type, const void *data);
