#include "clients/cli/workload/constants_file.h"

#include "clients/cli/workload/job_edit.h"
#include "clients/cli/workload/json_records.h"
#include "clients/cli/workload/source_path.h"

static bool take_map(void *job, json_t *record, int line, wp_error *error) {
  (void)line;
  if (json_object_get(job, "constants"))
    return wp_fail(error, WP_INVALID_ARGUMENT, "this is a second JSON object; a file of constants has one");
  json_object_set(job, "constants", record);
  return wp_job_normalize(job, error);
}

json_t *wp_constants_read(wp_session *session, const char *path, wp_error *error) {
  if (json_object_get(session->constants, path)) return json_object_get(session->constants, path);
  json_t *job = json_object();
  if (wp_session_use_file(session, path, WP_READ, "the constants", error) &&
      wp_records_read(path, take_map, job, error) &&
      json_object_set_nocheck(session->constants, path, json_object_get(job, "constants")) != 0) {
    wp_error_set(error, WP_INVALID_ARGUMENT, "%.200s holds no constants; it must be a JSON object", path);
  }
  json_decref(job);
  return json_object_get(session->constants, path);
}

bool wp_job_read_constants(wp_session *session, json_t *job, const char *file, wp_error *error) {
  if (json_string_length(json_object_get(job, "constants")) == 0) return true;
  if (!wp_job_locate(job, "constants", file, error)) return false;
  json_t *map = wp_constants_read(session, json_string_value(json_object_get(job, "constants")), error);
  return json_object_set(job, "constants", map) == 0;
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
