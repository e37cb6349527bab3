#include "server/methods/references.h"

enum { JOB, OUTPUT, INPUT, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"job", "output", "input"};

bool wp_is_reference(const msgpack_object *value) {
  for (int key = 0; key < KEY_COUNT; key++) {
    if (wp_map_find(value, keys[key])) return true;
  }
  return false;
}

static int find_number(const msgpack_object *value, int key, int count, const char *things, wp_error *error) {
  if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 < (uint64_t)count)
    return (int)value->via.u64;
  wp_value_refuse(value, keys[key], "the number, from 0, of one of the", error);
  wp_error_append(error, " %d %s", count, things);
  return -1;
}

static int find_job(const wp_chain *chain, int job_count, const msgpack_object *value, wp_error *error) {
  if (value->type != MSGPACK_OBJECT_STR) return find_number(value, JOB, job_count, "earlier jobs", error);
  int found = -1;
  int matches = 0;
  for (int job = 0; job < job_count; job++) {
    if (!chain->jobs[job].name[0] || !wp_value_is(value, chain->jobs[job].name)) continue;
    found = job;
    matches++;
  }
  if (matches == 1) return found;
  wp_value_refuse(value, keys[JOB], "the name of exactly one earlier job", error);
  wp_error_append(error, ", and %d have it", matches);
  return -1;
}

static int find_output(const wp_chain *chain, int job_count, const msgpack_object *const *values,
                       wp_error *error) {
  int job = find_job(chain, job_count, values[JOB], error);
  if (job < 0) return -1;
  const wp_job_operands *operands = &chain->jobs[job].operands;
  int count = operands->count - operands->input_count;
  int output = values[OUTPUT] ? find_number(values[OUTPUT], OUTPUT, count, "outputs of that job", error) : 0;
  return output < 0 ? -1 : operands->tensors[operands->input_count + output];
}

int wp_reference_find(const wp_chain *chain, int job_count, const msgpack_object *value, const char *field,
                      wp_error *error) {
  const msgpack_object *values[KEY_COUNT];
  if (!wp_map_split(value, field, &(wp_key_set){WP_NAMES(keys), values}, 1, error)) return -1;
  if (values[INPUT] ? values[JOB] || values[OUTPUT] : !values[JOB]) {
    wp_value_refuse(value, field, "either {job, output} or {input}", error);
    return -1;
  }
  int tensor = values[INPUT]
                   ? find_number(values[INPUT], INPUT, chain->shared_count, "inputs of the request", error)
                   : find_output(chain, job_count, values, error);
  if (tensor < 0) wp_error_qualify(error, field);
  return tensor;
}
