#include <inttypes.h>

#include "server/methods/planned_job.h"

enum { INPUTS, LOCATE, PLAN_KEY_COUNT };
static const char *const plan_keys[PLAN_KEY_COUNT] = {"inputs", "locate"};

static bool check_locate(const msgpack_object *locate, const wp_plan *plan, wp_error *error) {
  if (!wp_check_list(locate, "locate", WP_MAX_LOCATE, "element numbers", error)) return false;
  uint64_t elements = (uint64_t)wp_shape_elements(&wp_plan_summarize(plan)->outputs[0].shape);
  for (uint32_t i = 0; locate && i < locate->via.array.size; i++) {
    const msgpack_object *element = &locate->via.array.ptr[i];
    if (element->type == MSGPACK_OBJECT_POSITIVE_INTEGER && element->via.u64 < elements) continue;
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "locate[%" PRIu32 "] is %s; it must number one of the output's %" PRIu64
                   " elements, from 0",
                   i, wp_format_value(element).text, elements);
  }
  return true;
}

static void write_owners(const msgpack_object_array *elements, const wp_plan *plan, wp_writer *out) {
  out->begin_list(out, "owners");
  for (uint32_t i = 0; i < elements->size; i++)
    out->integer(out, NULL, wp_plan_owner(plan, elements->ptr[i].via.i64));
  out->end(out);
}

bool wp_method_plan(wp_connection *connection, const wp_request *request, wp_error *error) {
  const msgpack_object *values[PLAN_KEY_COUNT];
  wp_planned_job planned = {.plan = NULL};
  bool valid = wp_planned_job_decode(&planned, connection, request, (wp_key_set){WP_NAMES(plan_keys), values},
                                     error) &&
               check_locate(values[LOCATE], planned.plan, error);
  if (valid) {
    wp_writer *out = wp_result_begin(connection, request->msgid);
    wp_plan_write(planned.plan, out);
    if (values[LOCATE]) write_owners(&values[LOCATE]->via.array, planned.plan, out);
    wp_result_end(connection);
  }
  wp_planned_job_release(&planned);
  return valid;
}
