// The messages in which the vendor's planner logs a tiling, among any other lines.
#pragma once

#include "clients/cli/tiling/tiling_file.h"

// Leaves the file's form NULL if no line is such a message.
bool wp_tiling_log_read(const char *text, size_t bytes, const wp_file_forms *forms, wp_tiling_file *file,
                        wp_error *error);
