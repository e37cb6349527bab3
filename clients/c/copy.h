#pragma once

#include <stddef.h>

// memcpy, on several threads if there is enough to copy: one core cannot fill the memory bus.
void wp_copy_in_parallel(void *to, const void *from, size_t bytes);
