// Reaching a daemon by its address.
#pragma once

#include "clients/c/transport.h"

// `field` names where `text` came from. TLS is set up but not yet spoken, and no token is sent.
warpool_status wp_dial(wp_transport *transport, const char *text, const char *field,
                       const warpool_options *options, warpool_error *error);

// `option`, or else the environment's variable; NULL if that is unset or empty.
const char *wp_option_or_variable(const char *option, const char *variable);
