// The methods about the daemon and the connection.
#pragma once

#include "server/methods/handler.h"

wp_handler wp_method_auth, wp_method_cancel, wp_method_stats, wp_method_describe;

// A wp_handler, but for the names of the `methods` that it lists.
bool wp_method_info(wp_connection *connection, const wp_request *request, wp_names methods, wp_error *error);
