#include "clients/c/failure.h"

#include <stdarg.h>
#include <stdio.h>

static const char *const codes[] = {
    [WARPOOL_OK] = "ok",
    [WARPOOL_REFUSED] = "refused",
    [WARPOOL_TIMEOUT] = "timeout",
    [WARPOOL_INVALID] = "invalid_argument",
    [WARPOOL_NO_MEMORY] = "no_memory",
    [WARPOOL_DISCONNECTED] = "disconnected",
    [WARPOOL_COMPILE_ERROR] = "compile_error",
};

warpool_status wp_client_fail(warpool_error *error, warpool_status status, const char *format, ...) {
  if (!error) return status;
  error->status = status;
  snprintf(error->code, sizeof error->code, "%s", codes[status]);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return status;
}
