// `launch`: a user's SIMT kernel, as bytecode.
#pragma once

#include "server/methods/handler.h"

wp_handler wp_method_launch;
