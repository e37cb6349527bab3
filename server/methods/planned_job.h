// A request's job, with its inputs and its plan: where `profile` and `tune` begin.
#pragma once

#include "emulator/emulator.h"
#include "server/methods.h"
#include "server/methods/operands.h"

typedef struct {
  wp_job job;
  int input_count;
  wp_operand inputs[WP_MAX_INPUTS];
  wp_plan *plan;
} wp_planned_job;

extern const char *const wp_input_fields[WP_MAX_INPUTS];

// `keys` are the method's own, and the first is `inputs`. `planned` starts zeroed, and needs releasing
// whatever happens.
bool wp_planned_job_decode(wp_planned_job *planned, wp_connection *connection, const wp_request *request,
                           wp_key_set keys, wp_error *error);
void wp_planned_job_release(wp_planned_job *planned);

// The same without the plan, which would take the inputs' `types`.
bool wp_planned_job_read(wp_planned_job *planned, wp_connection *connection, const wp_request *request,
                         wp_key_set keys, wp_tensor_type types[WP_MAX_INPUTS], wp_error *error);

// Refuses to run more than the daemon's limit. `what` is "job" or "chain".
bool wp_check_taps(const wp_config *config, const char *what, int64_t taps, wp_error *error);

// False for a job whose `source` is still to be compiled.
bool wp_check_compiled(const wp_plan *plan, wp_error *error);

// Accepts an absent list. `items` says what it holds.
bool wp_check_list(const msgpack_object *list, const char *field, uint32_t most, const char *items,
                   wp_error *error);

// `value` is the request's `deadline_ms`, or NULL.
bool wp_decode_deadline(const msgpack_object *value, wp_work *work, wp_error *error);
