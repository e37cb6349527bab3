#include "clients/cli/sweep/row.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/base/names.h"

enum { ID_BYTES = 17, EVERY_USE = WP_USE_BASELINE | WP_USE_RESUME };

const wp_row_field wp_row_fields[WP_ROW_FIELDS] = {
    {"format", WP_FIELD_COUNT, EVERY_USE},
    {"id", WP_FIELD_ROW_ID, EVERY_USE, WP_USE_RESUME},
    {"job_id", WP_FIELD_JOB_ID, EVERY_USE, EVERY_USE},
    {"name", WP_FIELD_TEXT},
    {"variant", WP_FIELD_TEXT, EVERY_USE, EVERY_USE},
    {"strategy", WP_FIELD_WORD, EVERY_USE, EVERY_USE},
    {"block_dim", WP_FIELD_COUNT, WP_USE_RESUME},
    {"estimate_us", WP_FIELD_TIME, EVERY_USE, EVERY_USE},
    {"bound", WP_FIELD_WORD, WP_USE_RESUME},
    {"exact", WP_FIELD_TRUTH, WP_USE_RESUME},
    {"host_us", WP_FIELD_TIME, WP_USE_RESUME},
    {"gm_read_bytes", WP_FIELD_COUNT, .map = "counters", .key = "gm_read_bytes"},
    {"gm_write_bytes", WP_FIELD_COUNT, .map = "counters", .key = "gm_write_bytes"},
    {"error_code", WP_FIELD_CODE, EVERY_USE, WP_USE_RESUME, "error", "code"},
    {"error_message", WP_FIELD_TEXT, WP_USE_RESUME, 0, "error", "message"},
    {"digests", WP_FIELD_DIGESTS, WP_USE_RESUME, WP_USE_DIGESTS},
    {"counters", WP_FIELD_MAP, WP_USE_RESUME},
    {"point", WP_FIELD_MAP},
    {"job", WP_FIELD_MAP, WP_USE_RESUME, WP_USE_TUNING},
    {"source", WP_FIELD_TEXT},
    {"low_us", WP_FIELD_TIME, WP_USE_RESUME},
    {"high_us", WP_FIELD_TIME, WP_USE_RESUME},
    {"revision", WP_FIELD_TEXT},
};

json_t *wp_row_get(const json_t *row, const wp_row_field *field) {
  json_t *value = field->map ? json_object_get(json_object_get(row, field->map), field->key)
                             : json_object_get(row, field->name);
  return json_is_null(value) ? NULL : value;
}

void wp_row_set(json_t *row, const wp_row_field *field, json_t *value) {
  if (!field->map) {
    json_object_set_new(row, field->name, value);
    return;
  }
  if (!json_object_get(row, field->map)) json_object_set_new(row, field->map, json_object());
  json_object_set_new(json_object_get(row, field->map), field->key, value);
}

static bool starts_with_id(const char *text, const char *end, char letter) {
  if (end - text < ID_BYTES || tolower((unsigned char)*text) != letter) return false;
  for (int i = 1; i < ID_BYTES; i++) {
    if (!isxdigit((unsigned char)text[i])) return false;
  }
  return true;
}

bool wp_mentions_job_id(const char *text, const char *end) {
  while (text < end && !starts_with_id(text, end, 'j')) text++;
  return text < end;
}

static bool is_id(const json_t *value, char letter) {
  const char *text = json_string_value(value);
  return text && starts_with_id(text, text + json_string_length(value), letter) &&
         (!text[ID_BYTES] || text[ID_BYTES] == '-');
}

static bool is_text(const json_t *value) { return json_is_string(value); }
static bool is_row_id(const json_t *value) { return is_id(value, 'r'); }
static bool is_job_id(const json_t *value) { return is_id(value, 'j'); }
static bool is_time(const json_t *value) { return json_is_number(value) && json_number_value(value) >= 0; }
static bool is_truth(const json_t *value) { return json_is_boolean(value); }
static bool is_map(const json_t *value) { return json_is_object(value); }

static bool is_word(const json_t *value) {
  return is_text(value) && islower((unsigned char)*json_string_value(value));
}

static bool is_code(const json_t *value) {
  return is_text(value) && wp_name_find(WP_NAMES(wp_code_names), json_string_value(value)) > WP_OK;
}

static bool is_count(const json_t *value) {
  return is_time(value) && json_number_value(value) == floor(json_number_value(value));
}

static bool is_digest(const json_t *value) {
  const char *text = json_string_value(value);
  return text && *text && !text[strspn(text, "0123456789abcdef")];
}

static bool is_digests(const json_t *value) {
  size_t texts = 0;
  while (is_digest(json_array_get(value, texts))) texts++;
  return texts > 0 && texts == json_array_size(value);
}

static const struct {
  bool (*admits)(const json_t *value);
  const char *rule;
} kinds[] = {
    [WP_FIELD_TEXT] = {is_text, "text"},
    [WP_FIELD_WORD] = {is_word, "a name in lower case"},
    [WP_FIELD_ROW_ID] = {is_row_id, "r and 16 hexadecimal digits"},
    [WP_FIELD_JOB_ID] = {is_job_id, "j and 16 hexadecimal digits"},
    [WP_FIELD_CODE] = {is_code, "an error's code, such as illegal_tiling"},
    [WP_FIELD_COUNT] = {is_count, "a whole number, 0 or more"},
    [WP_FIELD_TIME] = {is_time, "a number, 0 or more"},
    [WP_FIELD_TRUTH] = {is_truth, "true or false"},
    [WP_FIELD_DIGESTS] = {is_digests, "a JSON list of hexadecimal texts"},
    [WP_FIELD_MAP] = {is_map, "a JSON map"},
};

static bool must_have(const json_t *row, const wp_row_field *field, unsigned uses) {
  switch (field->kind) {
    case WP_FIELD_CODE: return json_object_get(row, "error") != NULL;
    case WP_FIELD_DIGESTS: return false;  // only the row's id tells whether it was run
    case WP_FIELD_WORD:
    case WP_FIELD_TIME: return (field->needed_for & uses) && !*wp_row_error(row);
    default: return field->needed_for & uses;
  }
}

static bool check_field(const json_t *row, const wp_row_field *field, unsigned uses, wp_error *error) {
  const json_t *value = wp_row_get(row, field);
  if (!value)
    return !must_have(row, field, uses) ||
           wp_fail(error, WP_INVALID_ARGUMENT, "this row has no %s", field->name);
  if (!(field->read_for & uses) || kinds[field->kind].admits(value)) return true;
  char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
  wp_error_set(error, WP_INVALID_ARGUMENT, "%s is %.64s; it must be %s", field->name,
               text ? text : "unreadable", kinds[field->kind].rule);
  free(text);
  return false;
}

bool wp_row_check(json_t *row, unsigned uses, wp_error *error) {
  const char *key;
  json_t *value;
  void *next;
  json_object_foreach_safe(row, next, key, value) {
    if (json_is_null(value)) json_object_del(row, key);
  }
  if (wp_real_at(row, "format") > WP_RESULT_FORMAT) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "format is %g; this release reads up to %d",
                   wp_real_at(row, "format"), WP_RESULT_FORMAT);
  }
  for (int i = 0; i < WP_ROW_FIELDS; i++) {
    if (!check_field(row, &wp_row_fields[i], uses, error)) return false;
  }
  bool launches = strcmp(wp_text_at(row, "strategy"), "none") != 0;
  return *wp_row_error(row) || !launches || wp_row_estimate(row) > 0 ||
         wp_fail(error, WP_INVALID_ARGUMENT, "estimate_us is 0; only a job without elements takes no time");
}

bool wp_row_is_provisional(const json_t *row) {
  int code = wp_name_find(WP_NAMES(wp_code_names), wp_row_error(row));
  return *wp_row_error(row) && code != WP_INVALID_ARGUMENT && code != WP_ILLEGAL_TILING &&
         code != WP_DEVICE_FAULT;
}

static const char *first_difference(const json_t *one, const json_t *other) {
  const json_t *digests[] = {json_object_get(one, "digests"), json_object_get(other, "digests")};
  if (strcmp(wp_row_error(one), wp_row_error(other)) != 0) return "error";
  if (strcmp(wp_text_at(one, "strategy"), wp_text_at(other, "strategy")) != 0) return "strategy";
  if (wp_estimate_exceeds(wp_row_estimate(one), wp_row_estimate(other)) ||
      wp_estimate_exceeds(wp_row_estimate(other), wp_row_estimate(one)))
    return "estimate_us";
  return digests[0] && digests[1] && !json_equal(digests[0], digests[1]) ? "digests" : NULL;
}

bool wp_row_check_repeat(const json_t *row, const json_t *earlier, int earlier_line, wp_error *error) {
  const char *field = first_difference(row, earlier);
  return !field || wp_fail(error, WP_INVALID_ARGUMENT,
                           "line %d has the same job and variant, but differs in %s; delete one of them",
                           earlier_line, field);
}

json_t *wp_row_describe(const json_t *row) {
  json_t *side = json_object();
  wp_copy_fields(side, row,
                 (const char *[]){"name", "point", "variant", "revision", "strategy", "source", "estimate_us",
                                  "error", NULL});
  return side;
}
