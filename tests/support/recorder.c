#include "tests/support/recorder.h"

#include <check.h>

static void add(wp_writer *out, const char *key, json_t *value) {
  recorder *record = (recorder *)out;
  json_t *parent = record->open[record->depth];
  if (key && json_object_get(parent, key)) ck_abort_msg("%s was written twice", key);
  int failed = key ? json_object_set_new(parent, key, value) : json_array_append_new(parent, value);
  if (failed) ck_abort_msg("cannot record %s here", key ? key : "an entry without a key");
}

static void begin(wp_writer *out, const char *key, json_t *container) {
  recorder *record = (recorder *)out;
  add(out, key, container);
  if (++record->depth == RECORDER_DEPTH) ck_abort_msg("the tree is too deep");
  record->open[record->depth] = container;
}

static void end(wp_writer *out) {
  if (((recorder *)out)->depth-- == 0) ck_abort_msg("an end has no beginning");
}

static void begin_map(wp_writer *out, const char *key) { begin(out, key, json_object()); }
static void begin_list(wp_writer *out, const char *key) { begin(out, key, json_array()); }
static void integer(wp_writer *out, const char *key, int64_t value) { add(out, key, json_integer(value)); }
static void real(wp_writer *out, const char *key, double value) { add(out, key, json_real(value)); }
static void boolean(wp_writer *out, const char *key, bool value) { add(out, key, json_boolean(value)); }
static void text(wp_writer *out, const char *key, const char *value) { add(out, key, json_string(value)); }

// As the clients show it.
static void unsigned_integer(wp_writer *out, const char *key, uint64_t value) {
  add(out, key, value <= INT64_MAX ? json_integer((json_int_t)value) : json_sprintf("%lu", value));
}

recorder recorder_start(void) {
  return (recorder){.writer = {begin_map, begin_list, end, integer, real, boolean, text, unsigned_integer},
                    .open = {json_object()}};
}

json_t *recorder_finish(recorder *record) {
  ck_assert_int_eq(record->depth, 0);
  return record->open[0];
}

int64_t integer_at(const json_t *map, const char *key) {
  const json_t *value = json_object_get(map, key);
  if (!json_is_integer(value)) ck_abort_msg("there is no integer %s", key);
  return json_integer_value(value);
}

const char *text_at(const json_t *map, const char *key) {
  const char *value = json_string_value(json_object_get(map, key));
  if (!value) ck_abort_msg("there is no text %s", key);
  return value;
}
