#include "clients/cli/emit_tiling.h"

#include <endian.h>

#include "clients/c/tiling/forms.h"
#include "clients/cli/files/output.h"

enum { MOST_WORDS = WP_MAX_FIELDS + WP_MAX_FIELD_ELEMENTS };

static uint64_t word_of(const json_t *value) {
  int64_t word = json_integer_value(value);
  if (json_is_string(value)) wp_field_word_of_text(json_string_value(value), &word);
  return htole64((uint64_t)word);
}

bool wp_tiling_file_write(const char *path, json_t *tiling, wp_error *error) {
  uint64_t words[MOST_WORDS];
  size_t count = 0;
  const char *name;
  json_t *value;
  json_object_foreach(tiling, name, value) {
    if (!json_is_array(value) && count < MOST_WORDS) words[count++] = word_of(value);
    for (size_t i = 0; i < json_array_size(value) && count < MOST_WORDS; i++)
      words[count++] = word_of(json_array_get(value, i));
  }
  return wp_output_save(path, words, count * sizeof words[0], error);
}

static bool check_carried(const json_t *plan, wp_error *error) {
  if (json_object_size(json_object_get(plan, "tiling")) == 0)
    return wp_fail(error, WP_INVALID_ARGUMENT, "--emit-tiling needs a job that has outputs");
  size_t at;
  json_t *change;
  json_array_foreach(json_object_get(plan, "kernel_changes"), at, change) {
    if (json_is_true(json_object_get(change, "in_tiling"))) continue;
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "--emit-tiling cannot carry this plan's %.32s, which the vendor's kernel does not take from "
        "its tiling data; you would have to %.128s",
        wp_text_at(change, "code"), wp_text_at(change, "message"));
  }
  return true;
}

bool wp_emit_tiling(wp_session *session, const json_t *plan) {
  const char *path = wp_session_text(session, "emit_tiling");
  if (!path) return true;
  json_t *params = json_object();
  wp_copy_fields(params, session->job, (const char *[]){"op", "chip", NULL});
  json_t *description = wp_session_ask(session, "describe", params);
  json_decref(params);
  if (!description) return false;
  wp_file_forms forms;
  wp_error error;
  const bool saved = wp_file_forms_list(description, "", "--emit-tiling", &forms, &error) &&
                     check_carried(plan, &error) &&
                     wp_tiling_file_write(path, json_object_get(plan, "tiling"), &error);
  json_decref(description);
  return saved || wp_session_fail(session, &error);
}
