// A copy between tensors that do not overlap.
#pragma once

#include "emulator/base/task.h"

// Writes zeros if `from` is NULL. NULL if memory ran out.
wp_task *wp_copy_start(void *to, const void *from, int64_t bytes);
