#include "clients/c/workload/job_edit.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "clients/c/files/standard.h"
#include "clients/c/json.h"
#include "protocol/job_codec.h"

// To the daemon's decoder, true stands for a kernel that is still to be compiled.
static json_t *without_source_file(json_t *job, wp_error *error) {
  const json_t *source = json_object_get(job, "source");
  if (!source || json_is_null(source)) return json_incref(job);
  if (json_string_length(source) == 0) {
    wp_error_set(error, WP_INVALID_ARGUMENT, "source must be the name of a kernel's file");
    return NULL;
  }
  json_t *copy = json_copy(job);
  json_object_set_new(copy, "source", json_true());
  return copy;
}

static const wp_job_key file_keys[] = {{"weight", WP_KEY_REAL},  {"fill", WP_KEY_WORD},
                                       {"seed", WP_KEY_INTEGER}, {"range", WP_KEY_LIST},
                                       {"grid", WP_KEY_MAP},     {"measured_us", WP_KEY_REAL}};

const wp_names wp_job_file_keys = {file_keys, sizeof file_keys[0], WP_COUNT(file_keys)};

const wp_job_key *wp_job_key_named(wp_names keys, const char *name) {
  const int row = wp_name_find(keys, name);
  return row < 0 ? NULL : wp_key_at(keys, row);
}

static bool has_name(const json_t *names, const char *name) {
  return json_object_get(names, name) || wp_json_lists(names, name);
}

bool wp_check_not_results(const json_t *names, wp_error *error) {
  const bool is_row = has_name(names, "job_id") && has_name(names, "variant");
  const bool is_summary = has_name(names, "variants") && has_name(names, "totals");
  return (!is_row && !is_summary) ||
         wp_fail(error, WP_INVALID_ARGUMENT,
                 "this is a sweep's result file, not a job file; give the file of jobs that was swept");
}

static bool decode(json_t *job, wp_error *error) {
  const msgpack_object *unused[WP_COUNT(file_keys)];
  wp_packer packer;
  wp_packer_init(&packer);
  wp_pack_json(&packer, NULL, job);
  msgpack_unpacked message;
  msgpack_unpacked_init(&message);
  bool ok = wp_packer_check(&packer, "the job", error);
  if (ok && msgpack_unpack_next(&message, packer.buffer, packer.used, NULL) != MSGPACK_UNPACK_SUCCESS)
    ok = wp_fail(error, WP_TOO_LARGE, "memory ran out while reading the job");
  wp_job decoded;
  ok = ok && wp_job_decode(&message.data, &(wp_key_set){wp_job_file_keys, unused}, &decoded, error);
  msgpack_unpacked_destroy(&message);
  wp_packer_destroy(&packer);
  return ok;
}

static void lower_case(json_t *word) {
  wp_word lower = {0};
  const char *text = json_string_value(word);
  for (size_t i = 0; text[i] && i + 1 < sizeof lower; i++) lower[i] = (char)tolower((unsigned char)text[i]);
  json_string_set(word, lower);
}

static json_t *as_integer(const json_t *value) {
  return wp_json_is_whole_real(value) ? json_integer((json_int_t)json_real_value(value)) : NULL;
}

// Data frames save 56 as 56.0 in a column that has gaps.
// NOLINTNEXTLINE(misc-no-recursion): as deep as Jansson parses
static void restore_integers(json_t *container) {
  const char *key;
  size_t position;
  json_t *value;
  json_array_foreach(container, position, value) {
    restore_integers(value);
    json_t *integer = as_integer(value);
    if (integer) json_array_set_new(container, position, integer);
  }
  json_object_foreach(container, key, value) {
    restore_integers(value);
    json_t *integer = as_integer(value);
    if (integer) json_object_set_new(container, key, integer);
  }
}

bool wp_job_normalize(json_t *job, wp_error *error) {
  restore_integers(job);
  json_t *sent = without_source_file(job, error);
  bool is_valid = sent && decode(sent, error);
  json_decref(sent);
  if (!is_valid) return false;
  const char *key;
  json_t *value;
  void *next;
  json_object_foreach_safe(job, next, key, value) {
    const wp_job_key *known = wp_job_key_named(wp_job_keys, key);
    if (json_is_null(value)) {
      json_object_del(job, key);
    } else if (known && known->kind == WP_KEY_WORD) {
      lower_case(value);
    }
  }
  return true;
}

const wp_job_key *wp_job_map_holding(const char *name) {
  const wp_job_key *keys = wp_job_keys.rows;
  for (int i = 0; i < wp_job_keys.count; i++) {
    if (keys[i].keys && wp_name_find(*keys[i].keys, name) >= 0) return &keys[i];
  }
  return NULL;
}

// The map under the job key `prefix`, which is made if need be; or the job itself.
static json_t *map_for(json_t *job, const wp_job_key *prefix) {
  if (!prefix) return job;
  if (!json_is_object(json_object_get(job, prefix->name)))
    json_object_set_new(job, prefix->name, json_object());
  return json_object_get(job, prefix->name);
}

static const wp_job_key *find_prefix(const char *key) {
  const wp_job_key *keys = wp_job_keys.rows;
  for (int i = 0; i < wp_job_keys.count; i++) {
    size_t length = strlen(keys[i].name);
    if (keys[i].keys && strncmp(key, keys[i].name, length) == 0 && key[length] == '.') return &keys[i];
  }
  return NULL;
}

// Other jobs may share the map, so it is never changed in place.
static bool set_constant(json_t *job, const char *name, const char *axis, json_t *value, wp_error *error) {
  json_t *entry = *axis ? NULL : json_pack("{sO}", name, value);
  if (!entry) return wp_fail(error, WP_INVALID_ARGUMENT, "\"%s%.32s\" is no constant", name, axis);
  wp_job_add_constants(job, entry);
  json_decref(entry);
  return true;
}

bool wp_job_set(json_t *job, const char *key, json_t *value, wp_error *error) {
  const wp_job_key *prefix = find_prefix(key);
  const char *rest = prefix ? key + strlen(prefix->name) + 1 : key;
  char name[64] = {0};
  size_t length = 0;
  for (; rest[length] && rest[length] != '.' && length + 1 < sizeof name; length++)
    name[length] = (char)(rest[length] == '-' ? '_' : rest[length]);
  if (!prefix) prefix = wp_job_map_holding(name);
  if (prefix && prefix->keys == &wp_constants_map_keys)
    return set_constant(job, name, rest + length, value, error);
  json_t *map = map_for(job, prefix);
  if (rest[length] != '.')
    return json_object_set_new(map, name, json_deep_copy(value)) == 0 ||
           wp_fail(error, WP_INVALID_ARGUMENT, "\"%.64s\" is no key of a job", key);
  char *end = NULL;
  size_t axis = strtoul(rest + length + 1, &end, 10);
  bool is_number = end > rest + length + 1 && !*end;
  if (is_number && json_array_set(json_object_get(map, name), axis, value) == 0) return true;
  return wp_fail(error, WP_INVALID_ARGUMENT, "%.64s names no axis; the job's %s has %zu, numbered from 0",
                 key, name, json_array_size(json_object_get(map, name)));
}

void wp_job_update(json_t *job, json_t *changes) {
  if (json_object_get(changes, "strategy")) json_object_del(job, "override");
  json_t *copy = json_deep_copy(changes);
  wp_job_add_constants(job, json_object_get(copy, "constants"));
  json_object_del(copy, "constants");
  json_object_update_recursive(job, copy);
  json_decref(copy);
}

static json_t *trimmed(const char *from, const char *to) {
  while (from < to && *from == ' ') from++;
  while (from < to && to[-1] == ' ') to--;
  return json_stringn(from, (size_t)(to - from));
}

json_t *wp_split_list(const char *text, char separator) {
  json_t *parts = json_array();
  int depth = 0;
  for (const char *at = text;; at++) {
    if (*at == '[' || *at == '{') depth++;
    if (*at == ']' || *at == '}') depth--;
    if (*at && (*at != separator || depth > 0)) continue;
    if (json_array_append_new(parts, trimmed(text, at)) != 0) break;
    if (!*at) return parts;
    text = at + 1;
  }
  json_decref(parts);
  return NULL;
}

json_t *wp_parse_setting(const char *text, wp_error *error) {
  const char *equals = strchr(text, '=');
  json_t *values = equals ? wp_split_list(equals + 1, ',') : NULL;
  for (size_t i = 0; i < json_array_size(values); i++) {
    json_t *parsed = json_loads(json_string_value(json_array_get(values, i)), JSON_DECODE_ANY, NULL);
    if (parsed) json_array_set_new(values, i, parsed);
  }
  json_t *setting = values ? json_pack("{s%o}", text, (size_t)(equals - text), values) : NULL;
  if (!setting) wp_error_set(error, WP_INVALID_ARGUMENT, "\"%.64s\" must be KEY=VALUE", text);
  return setting;
}

void wp_job_add_constants(json_t *job, json_t *constants) {
  json_t *own = json_object_get(job, "constants");
  if (!constants) return;
  if (!json_is_object(own) || !json_is_object(constants)) {
    json_object_set(job, "constants", constants);
    return;
  }
  json_t *merged = json_deep_copy(own);
  const char *name;
  json_t *value;
  json_object_foreach(constants, name, value) json_object_del(json_object_get(merged, "ranges"), name);
  json_object_update_recursive(merged, constants);
  json_object_set_new(job, "constants", merged);
}

static bool has_folder(const char *file) {
  struct stat status;
  return file && !wp_names_standard_input(file) && stat(file, &status) == 0 && S_ISREG(status.st_mode);
}

bool wp_job_locate(json_t *job, const char *key, const char *file, wp_error *error) {
  const char *name = json_string_value(json_object_get(job, key));
  if (!name || *name == '/') return true;
  char found[PATH_MAX];
  bool is_beside = has_folder(file);
  if (!realpath(is_beside ? file : ".", found))
    return wp_fail(error, WP_INVALID_ARGUMENT, "%s %.200s cannot be located: %s", key, name, strerror(errno));
  json_t *path = json_sprintf("%s/%s", is_beside ? dirname(found) : found, name);
  return json_object_set_new(job, key, path) == 0 ||
         wp_fail(error, WP_INVALID_ARGUMENT, "%s is in a folder whose name is not UTF-8", key);
}
