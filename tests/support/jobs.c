#include "tests/support/jobs.h"

#include <check.h>
#include <stdio.h>

#include "tests/support/recorder.h"

void set_word(wp_word word, const char *text) { snprintf(word, WP_WORD_BYTES, "%s", text); }

static wp_list list_from_json(const json_t *array) {
  wp_list list = {true, (int)json_array_size(array)};
  ck_assert_int_le(list.count, WP_MAX_RANK);
  for (int i = 0; i < list.count; i++) list.values[i] = json_integer_value(json_array_get(array, i));
  return list;
}

static wp_lists lists_from_json(const json_t *array) {
  wp_lists lists = {true, (int)json_array_size(array)};
  for (int i = 0; i < WP_MAX_INPUTS; i++) lists.lists[i] = list_from_json(json_array_get(array, i));
  return lists;
}

static void read_keys(const json_t *map, wp_names keys, wp_job *job) {
  for (int row = 0; row < keys.count; row++) {
    const wp_job_key *key = wp_key_at(keys, row);
    const json_t *value = json_object_get(map, key->name);
    void *field = (char *)job + key->offset;
    if (!value) continue;
    switch (key->kind) {
      case WP_KEY_LABEL: snprintf(field, WP_LABEL_BYTES, "%s", json_string_value(value)); break;
      case WP_KEY_WORD: set_word(field, json_string_value(value)); break;
      case WP_KEY_INTEGER: *(wp_number *)field = (wp_number){true, json_integer_value(value)}; break;
      case WP_KEY_FLAG: *(wp_number *)field = (wp_number){true, json_is_true(value)}; break;
      case WP_KEY_LIST: *(wp_list *)field = list_from_json(value); break;
      case WP_KEY_LISTS: *(wp_lists *)field = lists_from_json(value); break;
      case WP_KEY_REAL: *(wp_real *)field = (wp_real){true, json_number_value(value)}; break;
      case WP_KEY_CODE:
      case WP_KEY_RANGES:
      case WP_KEY_FIELDS: break;
      case WP_KEY_MAP: read_keys(value, *key->keys, job); break;
    }
  }
}

wp_job job_from_json(const json_t *map) {
  wp_job job = {0};
  read_keys(map, wp_job_keys, &job);
  return job;
}

wp_fields fields_from_json(json_t *map) {
  wp_fields fields = {true};
  const char *name;
  json_t *value;
  int elements = 0;
  json_object_foreach(map, name, value) {
    wp_field *field = &fields.fields[fields.count++];
    snprintf(field->name, sizeof field->name, "%s", name);
    field->length = (int)json_array_size(value);
    field->value = field->length ? elements : json_integer_value(value);
    for (int i = 0; i < field->length; i++)
      fields.elements[elements++] = json_integer_value(json_array_get(value, (size_t)i));
    if (json_is_string(value)) wp_field_word_of_text(json_string_value(value), &field->value);
  }
  return fields;
}

job_text describe_job(const wp_job *job) {
  job_text described = {" "};
  recorder record = recorder_start();
  wp_job_write(job, &record.writer);
  json_t *map = recorder_finish(&record);
  json_dumpb(map, described.text + 1, sizeof described.text - 2, JSON_COMPACT);
  json_decref(map);
  return described;
}
