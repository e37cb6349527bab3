#include "protocol/job_codec.h"

#include <assert.h>

enum { MOST_JOB_KEYS = 48 };

static const wp_job_key *key_at(int row) { return (const wp_job_key *)wp_job_keys.rows + row; }

static bool decode_word(const msgpack_object *value, const char *field, char *word, wp_error *error) {
  if (!wp_value_string(value, field, word, WP_WORD_BYTES, error)) return false;
  // An empty word would read as one that was never given.
  if (!word[0]) wp_value_refuse(value, field, "a name", error);
  return word[0] != 0;
}

bool wp_job_set(wp_job *job, const wp_job_key *key, const msgpack_object *value, wp_error *error) {
  void *field = (char *)job + key->offset;
  wp_number *number = field;
  bool flag = false;
  switch (key->kind) {
    case WP_KEY_LABEL: return wp_value_string(value, key->name, field, WP_LABEL_BYTES, error);
    case WP_KEY_WORD: return decode_word(value, key->name, field, error);
    case WP_KEY_MAP: return wp_fail(error, WP_INVALID_ARGUMENT, "%s cannot be decoded", key->name);
    case WP_KEY_LIST: return wp_value_list(value, key->name, field, error);
    case WP_KEY_INTEGER: number->given = wp_value_integer(value, key->name, &number->value, error); break;
    case WP_KEY_FLAG:
      number->given = wp_value_flag(value, key->name, &flag, error);
      number->value = flag;
      break;
  }
  return number->given;
}

bool wp_job_decode(const msgpack_object *map, const wp_key_set *others, wp_job *job, wp_error *error) {
  assert(wp_job_keys.count <= MOST_JOB_KEYS);
  const msgpack_object *values[MOST_JOB_KEYS];
  wp_key_set sets[] = {{wp_job_keys, values}, others ? *others : (wp_key_set){.values = NULL}};
  if (!wp_map_split(map, "the job", sets, WP_COUNT(sets), error)) return false;
  *job = (wp_job){0};
  for (int row = 0; row < wp_job_keys.count; row++) {
    if (values[row] && !wp_job_set(job, key_at(row), values[row], error)) return false;
  }
  return true;
}
