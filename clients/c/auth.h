#pragma once

#include "clients/c/exchange.h"

// The first exchange on TCP, which includes any TLS handshake.
warpool_status wp_authenticate(wp_exchange *exchange, const warpool_options *options, warpool_error *error);
