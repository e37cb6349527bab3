#include "clients/c/constants.h"

static json_t *load(const char *path, wp_error *error) {
  json_error_t problem;
  json_t *map = json_load_file(path, JSON_REJECT_DUPLICATES, &problem);
  if (json_is_object(map)) return map;
  wp_error_set(error, WP_INVALID_ARGUMENT,
               "constants is \"%.200s\", which must be a file of one JSON object: %s", path,
               map ? "this is a list" : problem.text);
  json_decref(map);
  return NULL;
}

// `value` is a job, or lists of them. `loaded` has the files so far, since a pipe can be read only once.
// NOLINTNEXTLINE(misc-no-recursion): as deep as Jansson parses
static bool read_within(json_t *value, json_t **loaded, wp_error *error) {
  for (size_t i = 0; i < json_array_size(value); i++) {
    if (!read_within(json_array_get(value, i), loaded, error)) return false;
  }
  const char *path = json_string_value(json_object_get(value, "constants"));
  if (!path) return true;
  if (!*loaded) *loaded = json_object();
  if (!json_object_get(*loaded, path)) {
    json_t *map = load(path, error);
    if (!map) return false;
    json_object_set_new(*loaded, path, map);
  }
  return json_object_set(value, "constants", json_object_get(*loaded, path)) == 0 ||
         wp_fail(error, WP_TOO_LARGE, "memory ran out while reading the constants");
}

bool wp_params_read_constants(json_t *params, wp_error *error) {
  json_t *loaded = NULL;
  const bool ok = read_within(params, &loaded, error) &&
                  read_within(json_object_get(params, "chain"), &loaded, error) &&
                  read_within(json_object_get(params, "jobs"), &loaded, error) &&
                  read_within(json_object_get(params, "variants"), &loaded, error);
  json_decref(loaded);
  return ok;
}
