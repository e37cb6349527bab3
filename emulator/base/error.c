#include "emulator/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const wp_code_names[WP_CODE_COUNT] = {
    [WP_OK] = "ok",
    [WP_INVALID_ARGUMENT] = "invalid_argument",
    [WP_ILLEGAL_TILING] = "illegal_tiling",
    [WP_DEVICE_FAULT] = "device_fault",
    [WP_UNKNOWN_METHOD] = "unknown_method",
    [WP_NOT_FOUND] = "not_found",
    [WP_UNAUTHENTICATED] = "unauthenticated",
    [WP_TOO_LARGE] = "too_large",
    [WP_OVERLOADED] = "overloaded",
    [WP_CANCELLED] = "cancelled",
    [WP_DEADLINE_EXCEEDED] = "deadline_exceeded",
    [WP_SHUTTING_DOWN] = "shutting_down",
};

void wp_error_set(wp_error *error, wp_code code, const char *format, ...) {
  error->code = code;
  error->detail_count = 0;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

void wp_error_append(wp_error *error, const char *format, ...) {
  size_t used = strlen(error->message);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
  va_end(arguments);
}

static void add_detail(wp_error *error, wp_detail detail) {
  if (error->detail_count < WP_MAX_DETAILS) error->details[error->detail_count++] = detail;
}

void wp_error_add_number(wp_error *error, const char *key, int64_t number) {
  add_detail(error, (wp_detail){.key = key, .number = number});
}

void wp_error_add_text(wp_error *error, const char *key, const char *text) {
  add_detail(error, (wp_detail){.key = key, .text = text});
}

bool wp_check_range(const char *field, int64_t value, int64_t low, int64_t high, wp_code code,
                    wp_error *error) {
  if (value >= low && value <= high) return true;
  return wp_fail(error, code, "%s is %ld; it must be from %ld to %ld", field, value, low, high);
}
