#include "clients/c/workload/workload.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "clients/c/json.h"
#include "clients/c/text.h"
#include "clients/c/workload/job_edit.h"
#include "emulator/base/numbers.h"

static void move_key(json_t *from, json_t *to, const char *key) {
  if (json_object_get(from, key)) json_object_set(to, key, json_object_get(from, key));
  json_object_del(from, key);
}

static json_t *name_or_line(const wp_workload_job *entry) {
  const char *name = wp_text_at(entry->job, "name");
  return *name || !entry->path ? json_string(name) : json_sprintf("line %d", entry->line);
}

static json_t *make_label(const wp_workload_job *entry) {
  json_t *label = name_or_line(entry);
  const char *key;
  json_t *value;
  json_object_foreach(entry->point, key, value) {
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    json_t *longer = json_sprintf("%s%s%s=%s", json_string_value(label), json_string_length(label) ? " " : "",
                                  key, json_is_string(value) ? json_string_value(value) : text);
    free(text);
    json_decref(label);
    label = longer;
  }
  return label;
}

// The file that gives the key its value; NULL if the caller's own grid does.
static const char *where_written(const wp_job_file *file, const char *key) {
  return json_object_get(file->grid, key) ? NULL : file->path;
}

// A grid's constants are laid over the job's, as a variant's are.
static bool set_constants(const wp_job_file *file, json_t *job, json_t *value, wp_error *error) {
  json_t *changes = json_pack("{sO}", "constants", value);
  bool ok = wp_job_read_constants(file->constants_files, changes, where_written(file, "constants"), error);
  wp_job_add_constants(job, json_object_get(changes, "constants"));
  json_decref(changes);
  return ok;
}

static bool apply_point(const wp_job_file *file, wp_workload_job *entry, size_t point, size_t points,
                        wp_error *error) {
  size_t period = points;  // for how many points a key keeps each value
  const char *key;
  json_t *values;
  json_object_foreach(entry->grid, key, values) {
    period /= json_array_size(values);
    json_t *value = json_array_get(values, point / period % json_array_size(values));
    json_object_set(entry->point, key, value);
    bool is_set = strcmp(key, "constants") == 0 ? set_constants(file, entry->job, value, error)
                                                : wp_job_set(entry->job, key, value, error);
    if (!is_set) return false;
  }
  return true;
}

static bool finish_entry(wp_workload_job *entry, size_t points, wp_error *error) {
  static const char *const generator_keys[] = {"fill", "seed", "range"};
  if (!wp_job_normalize(entry->job, error)) return false;
  const json_t *weight = json_object_get(entry->job, "weight");
  entry->weight = (weight ? json_number_value(weight) : 1) / (double)points;
  if (entry->weight <= 0 || entry->weight > 1e15)
    return wp_fail(error, WP_INVALID_ARGUMENT, "weight must be a number above 0, up to 1e15");
  entry->is_weighted = weight || points > 1;
  json_object_del(entry->job, "weight");
  entry->measured = json_incref(json_object_get(entry->job, "measured_us"));
  json_object_del(entry->job, "measured_us");
  for (int i = 0; i < WP_COUNT(generator_keys); i++)
    move_key(entry->job, entry->generator, generator_keys[i]);
  entry->label = make_label(entry);
  entry->source = json_incref(json_object_get(entry->job, "source"));
  return true;
}

static bool count_points(json_t *grid, size_t room, size_t *points, wp_error *error) {
  const char *key;
  json_t *values;
  *points = 1;
  json_object_foreach(grid, key, values) {
    if (json_array_size(values) == 0)
      return wp_fail(error, WP_INVALID_ARGUMENT, "grid.%.64s must be a list of one value or more", key);
    if (*points <= room) *points *= json_array_size(values);
  }
  return *points <= room ||
         wp_fail(error, WP_TOO_LARGE, "there are over %d jobs, counting grid points", WP_WORKLOAD_MAX_JOBS);
}

static bool reserve(wp_workload *workload, size_t more, wp_error *error) {
  if (workload->count + more <= workload->capacity) return true;
  size_t capacity = 2 * workload->count + more;
  wp_workload_job *jobs = realloc(workload->jobs, capacity * sizeof *jobs);
  if (!jobs) return wp_fail(error, WP_TOO_LARGE, "no memory for the jobs");
  workload->capacity = capacity;
  workload->jobs = jobs;
  return true;
}

// Every job of a file may have the same constants, so those are shared.
static json_t *copy_record(json_t *record) {
  json_t *copy = json_copy(record);
  const char *key;
  json_t *value;
  json_object_foreach(record, key, value) {
    if (strcmp(key, "constants") != 0) json_object_set_new(copy, key, json_deep_copy(value));
  }
  return copy;
}

bool wp_workload_add(const wp_job_file *file, json_t *record, int line, wp_error *error) {
  wp_workload *workload = file->workload;
  if (!wp_job_read_constants(file->constants_files, record, file->path, error)) return false;
  wp_job_add_constants(record, file->constants);
  json_t *own = json_object_get(record, "grid");
  if (own && !json_is_object(own) && !json_is_null(own))
    return wp_fail(error, WP_INVALID_ARGUMENT, "grid must be a map of keys to lists of values");
  json_t *grid = json_object();
  json_object_update(grid, own);
  json_object_update(grid, file->grid);
  json_object_del(record, "grid");
  size_t first = workload->count;
  size_t points = 0;
  bool ok =
      count_points(grid, WP_WORKLOAD_MAX_JOBS - first, &points, error) && reserve(workload, points, error);
  for (size_t point = 0; ok && point < points; point++) {
    wp_workload_job *entry = &workload->jobs[workload->count++];
    *entry = (wp_workload_job){.job = copy_record(record),
                               .generator = json_object(),
                               .grid = json_incref(grid),
                               .point = json_object(),
                               .path = file->path,
                               .line = line,
                               .first = first};
    ok = apply_point(file, entry, point, points, error) && finish_entry(entry, points, error) &&
         wp_job_locate(entry->job, "source", where_written(file, "source"), error);
  }
  json_decref(grid);
  return ok;
}

void wp_job_file_skip(const wp_job_file *file, const char *id, int line, const char *reason) {
  wp_workload *workload = file->workload;
  char place[256];
  snprintf(place, sizeof place, "%.200s:%d", file->path, line);
  if (!workload->skipped) workload->skipped = json_array();
  json_array_append_new(workload->skipped, json_pack("{so so so}", "id", wp_json_text(id), "place",
                                                     wp_json_text(place), "reason", wp_json_text(reason)));
}

void wp_job_file_note(const wp_job_file *file, const char *format, ...) {
  char note[WP_MESSAGE_BYTES];
  const int length = snprintf(note, sizeof note, "%.200s: ", file->path);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(note + length, sizeof note - (size_t)length, format, arguments);
  va_end(arguments);
  if (!file->workload->notes) file->workload->notes = json_object();
  json_t *text = wp_json_text(note);
  json_object_set_new(file->workload->notes, json_string_value(text), json_null());
  json_decref(text);
}

json_t *wp_workload_omissions(const wp_workload *workload) {
  json_t *notes = json_array();
  const char *note;
  json_t *unused;
  json_object_foreach(workload->notes, note, unused) json_array_append_new(notes, json_string(note));
  return json_pack("{so so}", "skipped", workload->skipped ? json_copy(workload->skipped) : json_array(),
                   "notes", notes);
}

void wp_workload_truncate(wp_workload *workload, size_t count) {
  while (workload->count > count) {
    const wp_workload_job *entry = &workload->jobs[--workload->count];
    json_t *owned[] = {entry->job,      entry->source, entry->generator, entry->inputs,
                       entry->revision, entry->grid,   entry->point,     entry->label,
                       entry->measured, entry->origin, entry->fault};
    for (int i = 0; i < WP_COUNT(owned); i++) json_decref(owned[i]);
  }
}

void wp_workload_free(wp_workload *workload) {
  wp_workload_truncate(workload, 0);
  free(workload->jobs);
  json_decref(workload->skipped);
  json_decref(workload->notes);
  *workload = (wp_workload){0};
}
