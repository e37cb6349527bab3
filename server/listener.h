// A listening socket, and the file that names it.
#pragma once

#include "server/server.h"

// NULL on failure. A socket file that a dead daemon left is replaced; any other file is left alone.
wp_listener *wp_listener_open(wp_server *server, const wp_address *address, wp_error *error);

// Removes the socket's file. Takes NULL.
void wp_listener_close(wp_listener *listener);
