#include "clients/c/workload/source_path.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "clients/c/files/standard.h"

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
