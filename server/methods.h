// The daemon's methods. Each answers at once or submits work that will; if it fails, it has done neither.
#pragma once

#include "protocol/rpc.h"
#include "server/connection.h"

typedef bool wp_handler(wp_connection *connection, const wp_request *request, wp_error *error);

typedef struct {
  const char *name;
  wp_handler *handle;
  bool takes_notifications;  // the others are pointless without their reply, so theirs are dropped
  const char *help;
} wp_method;

// Drives dispatch, --help and `info`. Its rows are wp_method.
extern const wp_names wp_methods;

wp_handler wp_method_info, wp_method_plan, wp_method_run, wp_method_profile, wp_method_tune, wp_method_cancel,
    wp_method_put, wp_method_get, wp_method_free;

void wp_dispatch(wp_connection *connection, const msgpack_object *message);

// Between these two, write the entries of the result map.
wp_writer *wp_result_begin(wp_connection *connection, uint32_t msgid);
void wp_result_end(wp_connection *connection);
