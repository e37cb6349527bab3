#include "clients/cli/tiling/tiling_file.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>

#include "clients/cli/files/contents.h"
#include "clients/cli/files/output.h"
#include "clients/cli/tiling/log.h"
#include "clients/cli/view/figures.h"
#include "emulator/base/numbers.h"

static const struct {
  size_t bytes;
  const char *strategy, *revision;
} structs[] = {
    {160, "ksize_one", "2026-08"},  {176, "big_kernel", "2026-08"}, {184, "simt", NULL},
    {192, "big_kernel", "2026-02"}, {296, "gather", NULL},          {296, "nc_transpose", "2026-08"},
};

// Gather's struct ends in three dilations of 1, where nc_transpose's has a flag and two sizes. One may be
// wrong.
static bool ends_in_dilations(const json_t *words) {
  int ones = 0;
  for (size_t back = 1; back <= 3; back++)
    ones += json_integer_value(json_array_get(words, json_array_size(words) - back)) == 1;
  return ones >= 2;
}

static json_t *read_words(const wp_contents *contents) {
  json_t *words = json_array();
  for (size_t at = 0; at < contents->bytes; at += sizeof(uint64_t)) {
    uint64_t word = 0;
    memcpy(&word, contents->data + at, sizeof word);
    json_array_append_new(words, json_integer((json_int_t)le64toh(word)));
  }
  return words;
}

static bool read_struct(const wp_contents *contents, wp_tiling_file *file) {
  for (int i = 0; i < WP_COUNT(structs); i++) {
    if (structs[i].bytes != contents->bytes) continue;
    if (!file->words) file->words = read_words(contents);
    if (strcmp(structs[i].strategy, "gather") == 0 && !ends_in_dilations(file->words)) continue;
    file->strategy = structs[i].strategy;
    file->revision = structs[i].revision;
    return true;
  }
  return false;
}

static bool read_contents(const wp_contents *contents, wp_tiling_file *file, wp_error *error) {
  const char *data = contents->data;
  if (contents->bytes > WP_TILING_MAX_BYTES)
    return wp_fail(error, WP_INVALID_ARGUMENT, "the file is over %d MiB", WP_TILING_MAX_BYTES >> 20);
  bool binary = memchr(data, 0, contents->bytes) != NULL;
  if (binary && contents->bytes >= 4 && memmem(data, contents->bytes, "\0\0\0", 4) == NULL &&
      (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0))
    return wp_fail(error, WP_INVALID_ARGUMENT, "the file is UTF-16; save it as UTF-8");
  if (binary && read_struct(contents, file)) return true;
  if (!wp_tiling_log_read(data, contents->bytes, file, error)) return false;
  if (file->strategy) return true;
  if (!binary)
    return wp_fail(error, WP_INVALID_ARGUMENT, "no line logs a tiling; it is logged at info level");
  wp_error_set(error, WP_INVALID_ARGUMENT, "the file has %zu bytes, and the structs are:", contents->bytes);
  for (int i = 0; i < WP_COUNT(structs); i++)
    wp_error_append(error, "%s %s %zu", i ? "," : "", structs[i].strategy, structs[i].bytes);
  return false;
}

bool wp_tiling_file_read(const char *path, wp_tiling_file *file, wp_error *error) {
  *file = (wp_tiling_file){0};
  wp_contents contents;
  if (!wp_contents_read(path, WP_TILING_MAX_BYTES + 1, &contents, error)) return false;
  bool ok = read_contents(&contents, file, error);
  wp_contents_free(&contents);
  return ok;
}

void wp_tiling_file_free(wp_tiling_file *file) {
  json_decref(file->words);
  json_decref(file->logged);
  json_decref(file->conflicts);
}

// It is not logged, but follows from the logged tile: an int64 for each output, in runs of 16.
static json_t *cast_buffer_size(const json_t *logged) {
  uint64_t outputs = (uint64_t)wp_integer_at(logged, "dOutputInner") *
                     (uint64_t)wp_integer_at(logged, "hOutputInner") *
                     (uint64_t)wp_integer_at(logged, "wOutputInner");
  uint64_t bytes = (outputs + 15) / 16 * 16 * sizeof(int64_t);
  return json_integer((json_int_t)bytes);
}

static json_t *logged_field(const wp_tiling_file *file, const char *name, json_t *planned, wp_error *error) {
  if (json_object_get(file->conflicts, name)) {
    wp_error_set(error, WP_INVALID_ARGUMENT,
                 "line %lld gives %s a second value; keep only the lines of one launch",
                 wp_integer_at(file->conflicts, name), name);
    return NULL;
  }
  if (json_object_get(file->logged, name)) return json_incref(json_object_get(file->logged, name));
  if (strcmp(name, "castBufferSize") == 0 && json_integer_value(planned))
    return cast_buffer_size(file->logged);
  char spaced[64];
  snprintf(spaced, sizeof spaced, " %s ", name);
  if (strstr(file->unlogged, spaced)) return json_incref(planned);
  wp_error_set(error, WP_INVALID_ARGUMENT, "the log of %s has no 64-bit integer for %s; is it cut short?",
               file->strategy, name);
  return NULL;
}

json_t *wp_tiling_file_fields(const wp_tiling_file *file, json_t *planned, wp_error *error) {
  wp_error_set(error, WP_INVALID_ARGUMENT, "the struct has fewer fields than the daemon's %s",
               file->strategy);
  json_t *fields = json_object();
  const char *name;
  json_t *value;
  json_object_foreach(planned, name, value) {
    json_t *given = file->words ? json_incref(json_array_get(file->words, json_object_size(fields)))
                                : logged_field(file, name, value, error);
    if (json_object_set_new(fields, name, given) == 0) continue;
    json_decref(fields);
    return NULL;
  }
  return fields;
}

bool wp_tiling_file_write(const char *path, json_t *tiling, wp_error *error) {
  uint64_t words[WP_MAX_FIELDS];
  size_t count = 0;
  for (void *at = json_object_iter(tiling); at && count < WP_MAX_FIELDS;
       at = json_object_iter_next(tiling, at))
    words[count++] = htole64((uint64_t)json_integer_value(json_object_iter_value(at)));
  wp_output output;
  if (!wp_outputs_prepare(&output, &path, 1, error)) return false;
  output.parts[0] = (struct iovec){words, count * sizeof words[0]};
  return wp_outputs_save(&output, 1, error);
}
