#include "tests/support/jobs.h"

#include <check.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void set_word(wp_word word, const char *text) { snprintf(word, WP_WORD_BYTES, "%s", text); }

static wp_list list_from_json(const json_t *array) {
  wp_list list = {true, (int)json_array_size(array)};
  ck_assert_int_le(list.count, WP_MAX_RANK);
  for (int i = 0; i < list.count; i++) list.values[i] = json_integer_value(json_array_get(array, i));
  return list;
}

wp_job job_from_json(const json_t *map) {
  wp_job job = {0};
  const wp_job_key *keys = wp_job_keys.rows;
  for (const wp_job_key *key = keys; key < keys + wp_job_keys.count; key++) {
    const json_t *value = json_object_get(map, key->name);
    void *field = (char *)&job + key->offset;
    if (!value) continue;
    switch (key->kind) {
      case WP_KEY_LABEL:
      case WP_KEY_WORD: set_word(field, json_string_value(value)); break;
      case WP_KEY_INTEGER: *(wp_number *)field = (wp_number){true, json_integer_value(value)}; break;
      case WP_KEY_FLAG: *(wp_number *)field = (wp_number){true, json_is_true(value)}; break;
      case WP_KEY_LIST: *(wp_list *)field = list_from_json(value); break;
    }
  }
  return job;
}

static void print_flag(FILE *out, const wp_job_key *key) {
  fputs(" --", out);
  for (const char *letter = key->name; *letter; letter++) fputc(*letter == '_' ? '-' : *letter, out);
}

static void print_key(FILE *out, const wp_job_key *key, const void *field) {
  const char *text = field;
  const wp_number *number = field;
  const wp_list *list = field;
  switch (key->kind) {
    case WP_KEY_LABEL:
    case WP_KEY_WORD:
      if (!*text) return;
      print_flag(out, key);
      fprintf(out, " '%s'", text);
      break;
    case WP_KEY_INTEGER:
      if (!number->given) return;
      print_flag(out, key);
      fprintf(out, " %" PRId64, number->value);
      break;
    case WP_KEY_FLAG:
      if (number->value) print_flag(out, key);
      break;
    case WP_KEY_LIST:
      if (list->count) print_flag(out, key);
      for (int i = 0; i < list->count; i++) fprintf(out, "%c%" PRId64, i ? ',' : ' ', list->values[i]);
      break;
  }
}

job_text describe_job(const wp_job *job) {
  job_text flags = {""};
  FILE *out = fmemopen(flags.text, sizeof flags.text - 1, "w");
  ck_assert_ptr_nonnull(out);
  const wp_job_key *keys = wp_job_keys.rows;
  for (int row = 0; row < wp_job_keys.count; row++)
    print_key(out, &keys[row], (const char *)job + keys[row].offset);
  fclose(out);
  return flags;
}
