// Errors as the library reports them.
#pragma once

#include "clients/c/warpool.h"

// Fills `error`, unless it is NULL, and returns `status`.
warpool_status wp_client_fail(warpool_error *error, warpool_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline warpool_status wp_client_lack_memory(warpool_error *error, const char *what) {
  return wp_client_fail(error, WARPOOL_NO_MEMORY, "no memory for %s", what);
}
