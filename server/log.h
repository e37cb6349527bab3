// One line per event on standard error. For the loop's thread.
#pragma once

#include "emulator/base/names.h"

typedef enum { WP_LOG_ERROR, WP_LOG_WARN, WP_LOG_INFO, WP_LOG_DEBUG } wp_log_level;

extern const wp_names wp_log_levels;

void wp_log_set_level(wp_log_level level);

// Control characters become '?'. Below the debug level, lines past a few dozen a second are only counted.
void wp_log(wp_log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));
