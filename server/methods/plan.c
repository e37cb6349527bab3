#include "server/methods/plan.h"

#include "server/methods/chain.h"

enum { INPUTS, LOCATE, DEFAULTS, PLAN_KEY_COUNT };
static const char *const plan_keys[PLAN_KEY_COUNT] = {"inputs", "locate", "defaults"};

static bool check_locate(const msgpack_object *locate, const wp_plan *plan, wp_error *error) {
  if (!wp_check_list(locate, "locate", WP_MAX_LOCATE, "element numbers", error)) return false;
  uint64_t elements = (uint64_t)wp_shape_elements(&wp_plan_summarize(plan)->outputs[0].shape);
  for (int i = 0; i < wp_list_length(locate); i++) {
    const msgpack_object *element = &locate->via.array.ptr[i];
    if (element->type == MSGPACK_OBJECT_POSITIVE_INTEGER && element->via.u64 < elements) continue;
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "locate[%d] is %s; it must number one of the output's %lu elements, from 0", i,
                   wp_format_value(element).text, elements);
  }
  return true;
}

static void write_owners(const msgpack_object_array *elements, const wp_plan *plan, wp_writer *out) {
  out->begin_list(out, "owners");
  for (uint32_t i = 0; i < elements->size; i++)
    out->integer(out, NULL, wp_plan_owner(plan, elements->ptr[i].via.i64));
  out->end(out);
}

static void write_chain(const wp_chain *chain, wp_writer *out) {
  out->begin_list(out, "outputs");
  for (int i = 0; i < chain->result_count; i++) {
    out->begin_map(out, NULL);
    wp_tensor_type_write(&chain->results[i]->wire.type, out);
    out->end(out);
  }
  out->end(out);
  wp_chain_write(chain, NULL, out);
}

bool wp_method_plan(wp_connection *connection, const wp_request *request, wp_error *error) {
  const msgpack_object *values[PLAN_KEY_COUNT] = {0};
  wp_key_set keys = {WP_NAMES(plan_keys), values};
  if (wp_request_has_chain(request)) keys.names.count = INPUTS + 1;  // the others are about one job
  wp_chain chain = {0};
  bool defaults = false;
  bool valid =
      wp_chain_decode(&chain, connection, request, keys, error) &&
      wp_optional_flag(values[DEFAULTS], "defaults", &defaults, error) &&
      check_locate(values[LOCATE], chain.jobs->plan, error) &&
      (!chain.layout || wp_account_fits(&connection->account, chain.state_bytes, "the reply", error));
  if (valid) {
    wp_writer *out = wp_result_begin(connection, request->msgid);
    if (chain.layout) {
      write_chain(&chain, out);
    } else {
      wp_plan_write(chain.jobs->plan, out);
    }
    if (defaults) wp_plan_write_job(chain.jobs->plan, out);
    if (values[LOCATE]) write_owners(&values[LOCATE]->via.array, chain.jobs->plan, out);
    wp_result_end(connection);
  }
  wp_chain_release(&chain);
  return valid;
}
