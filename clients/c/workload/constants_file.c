#include "clients/c/workload/constants_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "clients/c/workload/job_edit.h"
#include "clients/c/workload/json_records.h"

static bool take_map(void *job, json_t *record, int line, wp_error *error) {
  (void)line;
  if (json_object_get(job, "constants"))
    return wp_fail(error, WP_INVALID_ARGUMENT, "this is a second JSON object; a file of constants has one");
  json_object_set(job, "constants", record);
  return wp_job_normalize(job, error);
}

json_t *wp_constants_read(wp_constants_files *known, const char *path, wp_error *error) {
  if (json_object_get(known->maps, path)) return json_object_get(known->maps, path);
  if (known->may_read && !known->may_read(known->context, path, error)) return NULL;
  if (!known->maps) known->maps = json_object();
  json_t *job = json_object();  // constants are checked as part of one
  if (wp_records_read(path, take_map, job, error) &&
      json_object_set_nocheck(known->maps, path, json_object_get(job, "constants")) != 0) {
    wp_error_set(error, WP_INVALID_ARGUMENT, "%.200s holds no constants; it must be a JSON object", path);
  }
  json_decref(job);
  return json_object_get(known->maps, path);
}

bool wp_job_read_constants(wp_constants_files *known, json_t *job, const char *file, wp_error *error) {
  if (json_string_length(json_object_get(job, "constants")) == 0) return true;
  if (!wp_job_locate(job, "constants", file, error)) return false;
  json_t *map = wp_constants_read(known, json_string_value(json_object_get(job, "constants")), error);
  return json_object_set(job, "constants", map) == 0;
}

// Absolute name -> map. A pipe has no name that a later command could use.
static json_t *lasting_files(const wp_constants_files *known) {
  json_t *files = json_object();
  const char *path;
  json_t *map;
  json_object_foreach(known->maps, path, map) {
    char *absolute = strcmp(path, "-") == 0 ? NULL : realpath(path, NULL);
    struct stat file;
    if (absolute && stat(absolute, &file) == 0 && S_ISREG(file.st_mode))
      json_object_set(files, absolute, map);
    free(absolute);
  }
  return files;
}

static json_t *name_of(json_t *files, json_t *constants) {
  const char *path;
  json_t *map;
  json_object_foreach(files, path, map) {
    if (map == constants || json_equal(map, constants)) return json_string(path);
  }
  return json_incref(constants);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a result nests
static json_t *copy_with_names(json_t *files, json_t *value) {
  if (!json_is_array(value) && !json_is_object(value)) return json_incref(value);
  json_t *copy = json_copy(value);
  size_t at;
  const char *key;
  json_t *part;
  json_array_foreach(value, at, part) json_array_set_new(copy, at, copy_with_names(files, part));
  json_object_foreach(value, key, part) {
    json_object_set_new(copy, key,
                        strcmp(key, "constants") == 0 ? name_of(files, part) : copy_with_names(files, part));
  }
  return copy;
}

json_t *wp_with_constants_named(const wp_constants_files *known, json_t *result) {
  json_t *files = lasting_files(known);
  json_t *copy = json_object_size(files) > 0 ? copy_with_names(files, result) : json_incref(result);
  json_decref(files);
  return copy;
}
