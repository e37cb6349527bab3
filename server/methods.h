// The daemon's methods. Each answers at once or submits work that will; if it fails, it has done neither,
// and can be called again.
#pragma once

#include "protocol/rpc.h"
#include "server/connection.h"

typedef bool wp_handler(wp_connection *connection, const wp_request *request, wp_error *error);

typedef enum {
  WP_METHOD_ANSWERS,
  WP_METHOD_WORKS,     // takes on work or memory, which a draining daemon refuses
  WP_METHOD_RELEASES,  // also acts on a notification; the others are pointless without their reply
} wp_method_kind;

typedef struct {
  const char *name;
  wp_handler *handle;
  wp_method_kind kind;
  const char *help;
} wp_method;

// Drives dispatch, --help and `info`. Its rows are wp_method.
extern const wp_names wp_methods;

wp_handler wp_method_auth, wp_method_stats, wp_method_segment, wp_method_info, wp_method_describe,
    wp_method_plan, wp_method_run, wp_method_launch, wp_method_profile, wp_method_tune, wp_method_tune_rules,
    wp_method_check, wp_method_compare, wp_method_calibrate, wp_method_suggest, wp_method_check_operands,
    wp_method_cancel, wp_method_put, wp_method_get, wp_method_free;

const wp_method *wp_method_named(const msgpack_object *name, wp_error *error);
bool wp_message_works(const msgpack_object *message);

// Between these two, write the entries of the result map.
wp_writer *wp_result_begin(wp_connection *connection, uint32_t msgid);
void wp_result_end(wp_connection *connection);

// A result that is no map. Does nothing for a notification.
void wp_result_plain(wp_connection *connection, const wp_request *request, msgpack_object value);
