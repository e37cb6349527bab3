// Errors as users see them: a stable code, a sentence, and facts for programs.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  WP_OK,
  WP_INVALID_ARGUMENT,
  WP_ILLEGAL_TILING,
  WP_DEVICE_FAULT,
  WP_UNKNOWN_METHOD,
  WP_NOT_FOUND,
  WP_UNAUTHENTICATED,
  WP_TOO_LARGE,
  WP_OVERLOADED,
  WP_CANCELLED,
  WP_DEADLINE_EXCEEDED,
  WP_SHUTTING_DOWN,
  WP_CODE_COUNT
} wp_code;

extern const char *const wp_code_names[WP_CODE_COUNT];

enum { WP_MESSAGE_BYTES = 640, WP_MAX_DETAILS = 14 };

// Keys and texts are static strings. The value is `number` where `text` is NULL.
typedef struct {
  const char *key;
  const char *text;
  int64_t number;
} wp_detail;

typedef struct {
  wp_code code;
  char message[WP_MESSAGE_BYTES];  // gives the field, its value and the rule
  int detail_count;
  wp_detail details[WP_MAX_DETAILS];
} wp_error;

void wp_error_set(wp_error *error, wp_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void wp_error_append(wp_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
void wp_error_add_number(wp_error *error, const char *key, int64_t number);
void wp_error_add_text(wp_error *error, const char *key, const char *text);

// Sets the error and yields false, for `return wp_fail(...)`. A macro, so that analysers see the false.
#define wp_fail(...) (wp_error_set(__VA_ARGS__), false)

static inline bool wp_fail_for_memory(wp_error *error) {
  return wp_fail(error, WP_OVERLOADED, "memory ran out");
}

bool wp_check_range(const char *field, int64_t value, int64_t low, int64_t high, wp_code code,
                    wp_error *error);
