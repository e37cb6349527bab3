#include "clients/cli/tiling/tiling_file.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>

#include "clients/c/files/contents.h"
#include "clients/cli/files/output.h"
#include "clients/cli/tiling/log.h"
#include "clients/cli/view/figures.h"
#include "emulator/base/numbers.h"

static json_t *fields_of(const wp_file_form *form) { return json_object_get(form->tiling, "fields"); }

static size_t struct_bytes(const wp_file_form *form) {
  return json_array_size(fields_of(form)) * sizeof(int64_t);
}

static bool lists(const json_t *names, const char *name) {
  for (size_t i = 0; name && i < json_array_size(names); i++) {
    const char *listed = json_string_value(json_array_get(names, i));
    if (listed && strcmp(listed, name) == 0) return true;
  }
  return false;
}

// Of the form's fields that are always 1, how many more are so than not. Any one field may be wrong.
static int likeness(const wp_file_form *form, const json_t *words) {
  int votes = 0;
  size_t at;
  json_t *field;
  json_array_foreach(fields_of(form), at, field) {
    if (lists(json_object_get(form->tiling, "ones"), json_string_value(field)))
      votes += json_integer_value(json_array_get(words, at)) == 1 ? 1 : -1;
  }
  return votes;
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

static bool read_struct(const wp_contents *contents, const wp_file_forms *forms, wp_tiling_file *file) {
  for (const wp_file_form *form = forms->forms; form < forms->forms + forms->count; form++) {
    if (struct_bytes(form) != contents->bytes) continue;
    if (!file->words) file->words = read_words(contents);
    if (!file->form || likeness(form, file->words) > likeness(file->form, file->words)) file->form = form;
  }
  return file->form != NULL;
}

static bool read_contents(const wp_contents *contents, const wp_file_forms *forms, wp_tiling_file *file,
                          wp_error *error) {
  const char *data = contents->data;
  if (contents->bytes > WP_TILING_MAX_BYTES)
    return wp_fail(error, WP_INVALID_ARGUMENT, "the file is over %d MiB", WP_TILING_MAX_BYTES >> 20);
  bool binary = memchr(data, 0, contents->bytes) != NULL;
  if (binary && contents->bytes >= 4 && memmem(data, contents->bytes, "\0\0\0", 4) == NULL &&
      (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0))
    return wp_fail(error, WP_INVALID_ARGUMENT, "the file is UTF-16; save it as UTF-8");
  if (binary && read_struct(contents, forms, file)) return true;
  if (!wp_tiling_log_read(data, contents->bytes, forms, file, error)) return false;
  if (file->form) return true;
  if (!binary)
    return wp_fail(error, WP_INVALID_ARGUMENT, "no line logs a tiling; it is logged at info level");
  wp_error_set(error, WP_INVALID_ARGUMENT, "the file has %zu bytes, and the structs are:", contents->bytes);
  for (int i = 0; i < forms->count; i++)
    wp_error_append(error, "%s %s %zu", i ? "," : "", forms->forms[i].strategy,
                    struct_bytes(&forms->forms[i]));
  return false;
}

bool wp_tiling_file_read(const char *path, const wp_file_forms *forms, wp_tiling_file *file,
                         wp_error *error) {
  *file = (wp_tiling_file){0};
  wp_contents contents;
  if (!wp_contents_read(path, WP_TILING_MAX_BYTES + 1, &contents, error)) return false;
  bool ok = read_contents(&contents, forms, file, error);
  wp_contents_free(&contents);
  return ok;
}

void wp_tiling_file_free(wp_tiling_file *file) {
  json_decref(file->words);
  json_decref(file->logged);
  json_decref(file->conflicts);
}

// A size that is not logged, but follows from fields that are. Nonsense in them may wrap.
static json_t *derived_size(const json_t *rule, const json_t *logged) {
  uint64_t elements = 1;
  size_t at;
  json_t *factor;
  json_array_foreach(json_object_get(rule, "factors"), at, factor) elements *=
      (uint64_t)wp_integer_at(logged, json_string_value(factor));
  const uint64_t multiple = (uint64_t)wp_max(wp_integer_at(rule, "multiple"), 1);
  const uint64_t bytes =
      (elements + multiple - 1) / multiple * multiple * (uint64_t)wp_integer_at(rule, "element_bytes");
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
  const json_t *rule = json_object_get(json_object_get(file->form->log, "derived"), name);
  if (rule && json_integer_value(planned)) return derived_size(rule, file->logged);
  if (rule || lists(json_object_get(file->form->log, "unlogged"), name)) return json_incref(planned);
  wp_error_set(error, WP_INVALID_ARGUMENT, "the log of %s has no 64-bit integer for %s; is it cut short?",
               file->form->strategy, name);
  return NULL;
}

json_t *wp_tiling_file_fields(const wp_tiling_file *file, json_t *planned, wp_error *error) {
  wp_error_set(error, WP_INVALID_ARGUMENT, "the struct has fewer fields than the daemon's %s",
               file->form->strategy);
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
