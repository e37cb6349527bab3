// Takes back the leased segments that their clients are not using.
#pragma once

#include "server/connection.h"

// The segment's last bytes become its lease, which starts in use.
void wp_lease_begin(wp_connection *connection, wp_resident *segment);

// For the connection's alarm. Ends the leases that have been quiet for a while.
void wp_leases_expire(wp_connection *connection);

// Ends quiet and recent leases alike, as far as a new segment of `bytes` needs their room.
void wp_leases_make_room(wp_connection *connection, int64_t bytes);
