// The launches of an operator in a log or a fault report, among any other lines.
#pragma once

#include "clients/c/tiling/launch.h"

// Visits each, whole or cut short, in no set order. `*stray_words` is the length of a report's list that is
// no struct of the operator, or 0.
bool wp_tiling_log_read(const char *text, size_t bytes, const wp_file_forms *forms, wp_launch_visitor visitor,
                        size_t *stray_words, wp_error *error);
