#pragma once

#include "clients/c/warpool.h"

// The first exchange on TCP, which includes any TLS handshake.
warpool_status wp_authenticate(warpool_client *client, const warpool_options *options, warpool_error *error);
