#include "server/log.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

enum { LINES_PER_SECOND = 50 };

static const char *const levels[] = {"error", "warn", "info", "debug"};
const wp_names wp_log_levels = {levels, sizeof levels[0], WP_COUNT(levels)};

static wp_log_level threshold = WP_LOG_ERROR;

void wp_log_set_level(wp_log_level level) { threshold = level; }

void wp_log(wp_log_level level, const char *format, ...) {
  static time_t second;
  static int lines;
  if (level > threshold) return;
  time_t now = time(NULL);
  char stamp[32];
  strftime(stamp, sizeof stamp, "%FT%TZ", gmtime_r(&now, &(struct tm){0}));
  if (now != second) {
    if (lines > LINES_PER_SECOND)
      fprintf(stderr, "%s warn %d lines were left out\n", stamp, lines - LINES_PER_SECOND);
    second = now;
    lines = 0;
  }
  if (threshold < WP_LOG_DEBUG && ++lines > LINES_PER_SECOND) return;
  char text[WP_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  for (char *letter = text; *letter; letter++) {
    if (iscntrl((unsigned char)*letter)) *letter = '?';
  }
  fprintf(stderr, "%s %s %s\n", stamp, levels[level], text);
}
