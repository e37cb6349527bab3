// `profile` and `tune`: one task on a plan, with no data.
#pragma once

#include "server/methods/handler.h"

wp_handler wp_method_profile, wp_method_tune;
