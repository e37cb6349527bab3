// What a method is, and the checks and replies that all of them share.
#pragma once

#include "protocol/rpc.h"
#include "server/requests.h"

// Answers at once, or submits work that will. If it fails, it has done neither, and can be called again.
typedef bool wp_handler(wp_connection *connection, const wp_request *request, wp_error *error);

// `value` is the request's `deadline_ms`, or NULL.
bool wp_decode_deadline(const msgpack_object *value, wp_work *work, wp_error *error);

// False for a job whose `source` is still to be compiled.
bool wp_check_compiled(const wp_plan *plan, wp_error *error);

// Refuses to run more than the daemon's limit. `what` is "job" or "chain".
bool wp_check_taps(const wp_config *config, const char *what, int64_t taps, wp_error *error);

// Submits the work if it is `ready`, and otherwise destroys it. Returns `ready`.
bool wp_submit_if(bool ready, wp_connection *connection, const wp_request *request, wp_work *work);

// Between these two, write the entries of the result map.
wp_writer *wp_result_begin(wp_connection *connection, uint32_t msgid);
void wp_result_end(wp_connection *connection);

// A result that is no map. Does nothing for a notification.
void wp_result_plain(wp_connection *connection, const wp_request *request, msgpack_object value);
