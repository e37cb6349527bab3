// `plan`: the strategy and tiling of a job, or of each in a chain.
#pragma once

#include "server/methods/handler.h"

wp_handler wp_method_plan;
