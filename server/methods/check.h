// `check`: a real build's tiling against the plan. It runs checked, and then the plan runs into the same
// outputs.
#pragma once

#include "server/methods/handler.h"

wp_handler wp_method_check;
