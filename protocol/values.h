// Typed reading of MessagePack values. A mismatch is an invalid_argument that names field, value and rule.
#pragma once

#include <msgpack.h>

#include "emulator/base/job.h"

// A short rendering for error messages, by value so that a call can stand among printf's arguments.
typedef struct {
  char text[80];
} wp_value_text;

wp_value_text wp_format_value(const msgpack_object *value);

// Sets the error "FIELD is VALUE; it must be RULE". A NULL value is missing.
void wp_error_set_refusal(wp_error *error, const msgpack_object *value, const char *field, const char *rule,
                          ...) __attribute__((format(printf, 4, 5)));

// The same as an expression that yields false, like wp_fail.
#define wp_refuse(...) (wp_error_set_refusal(__VA_ARGS__), false)

bool wp_value_is(const msgpack_object *value, const char *text);

// NULL if `map` is NULL, is no map, or lacks the key.
const msgpack_object *wp_map_find(const msgpack_object *map, const char *key);

// Sorts a map's entries into `values`, which has a slot for each of the `keys`. A key that is absent or nil
// leaves NULL. An unknown key is refused with the nearest known one, and so is a repeated key. `what` names
// the map.
bool wp_map_split(const msgpack_object *map, const char *what, wp_names keys, const msgpack_object **values,
                  wp_error *error);

typedef struct {
  wp_names names;
  const msgpack_object **values;
} wp_key_set;

// The same, for a map whose keys come from several tables.
bool wp_map_split_among(const msgpack_object *map, const char *what, const wp_key_set *sets, int set_count,
                        wp_error *error);

// Accepts an absent list, whose length is 0. `items` says what it holds.
bool wp_check_list(const msgpack_object *list, const char *field, uint32_t most, const char *items,
                   wp_error *error);

static inline int wp_list_length(const msgpack_object *list) { return list ? (int)list->via.array.size : 0; }

bool wp_value_integer(const msgpack_object *value, const char *field, int64_t *integer, wp_error *error);
bool wp_value_unsigned(const msgpack_object *value, const char *field, uint64_t *integer, wp_error *error);
bool wp_value_real(const msgpack_object *value, const char *field, double *real, wp_error *error);
bool wp_value_flag(const msgpack_object *value, const char *field, bool *flag, wp_error *error);
bool wp_value_string(const msgpack_object *value, const char *field, char *text, size_t size,
                     wp_error *error);

// A bare integer is a list of one.
bool wp_value_list(const msgpack_object *value, const char *field, wp_list *list, wp_error *error);

// The row of `names` that the value names, in any letter case, or -1.
int wp_value_choice(const msgpack_object *value, const char *field, wp_names names, wp_error *error);

// These leave the default in place where the value is NULL.
bool wp_optional_integer(const msgpack_object *value, const char *field, int64_t *integer, wp_error *error);
bool wp_optional_flag(const msgpack_object *value, const char *field, bool *flag, wp_error *error);
bool wp_optional_choice(const msgpack_object *value, const char *field, wp_names names, int *row,
                        wp_error *error);
