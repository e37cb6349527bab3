// `put`, `get` and `free`: resident tensors.
#pragma once

#include "server/methods/handler.h"

wp_handler wp_method_put, wp_method_get, wp_method_free;
