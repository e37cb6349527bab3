// The sockets on which the daemon accepts connections.
#pragma once

#include "server/server.h"

// Connections beyond the limit that are accepted only to be told so.
enum { WP_REFUSED_CONNECTIONS = 64 };

// Listens on every socket address that `address` stands for.
bool wp_listen(wp_server *server, const wp_address *address, wp_error *error);

// Accepts again, if that had been put off.
void wp_listeners_resume(wp_server *server);

// Also removes their socket files.
void wp_listeners_close(wp_server *server);
