// Reaching a daemon by its address.
#pragma once

#include "clients/c/warpool.h"
#include "protocol/address.h"
#include "protocol/channel.h"

// `text` is the address as it was written. Off loopback, its scheme becomes TLS, which is set up but not yet
// spoken. No token is sent.
warpool_status wp_dial(wp_channel *channel, wp_address *address, const char *text,
                       const warpool_options *options, warpool_error *error);

// `option`, or else the environment's variable; NULL if that is unset or empty.
const char *wp_option_or_variable(const char *option, const char *variable);
