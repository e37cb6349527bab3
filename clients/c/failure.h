// Errors as the library reports them.
#pragma once

#include "clients/c/warpool.h"

// Fills `error`, unless it is NULL, and returns `status`.
warpool_status wp_client_fail(warpool_error *error, warpool_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
