// The launches of an operator in a log or a fault report, among any other lines.
#pragma once

#include "clients/c/tiling/choice.h"

// Has the choice consider each, whole or cut short.
bool wp_tiling_log_read(const char *text, size_t bytes, wp_choice *choice, wp_error *error);
