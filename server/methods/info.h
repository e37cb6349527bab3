// `info` and `describe`: what the daemon and its operators can do.
#pragma once

#include "server/methods/handler.h"

// A wp_handler, but for the names of the `methods` that it lists.
bool wp_method_info(wp_connection *connection, const wp_request *request, wp_names methods, wp_error *error);

wp_handler wp_method_describe;
