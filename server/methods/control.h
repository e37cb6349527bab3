// `auth`, `cancel` and `stats`.
#pragma once

#include "server/methods/handler.h"

wp_handler wp_method_auth, wp_method_cancel, wp_method_stats;
