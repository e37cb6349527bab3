// `run`: a job or a chain, on data.
#pragma once

#include "server/methods/handler.h"

wp_handler wp_method_run;
