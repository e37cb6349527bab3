#include "emulator/base/command_line.h"

#include <string.h>

#include "emulator/base/names.h"

enum { HELP_COLUMN = 29, HELP_WIDTH = 80 - HELP_COLUMN };

static int row_named(const wp_command_line *line, const char *typed, size_t length) {
  for (int row = 0; row < line->option_count; row++) {
    const char *name = line->options[row].name;
    if (strlen(name) == length && strncmp(name, typed, length) == 0) return row;
  }
  return -1;
}

// `word` is "--name", "--name=VALUE", "-N" or "-NVALUE". `attached` gets that value, or NULL.
static int find_option(const wp_command_line *line, const char *word, const char **attached) {
  const char *rest = word + 2;
  if (word[1] != '-') {
    *attached = *rest ? rest : NULL;
    return row_named(line, word + 1, 1);
  }
  const size_t length = strcspn(rest, "=");
  *attached = rest[length] ? rest + length + 1 : NULL;
  return length > 1 ? row_named(line, rest, length) : -1;
}

static int refuse_unknown(const wp_command_line *line, const char *word, wp_error *error) {
  char name[64];
  const char *start = word + strspn(word, "-");
  snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
  wp_names names = {line->options, sizeof(wp_option), line->option_count};
  const char *nearest = wp_name_nearest(names, name);
  wp_error_set(error, WP_INVALID_ARGUMENT, "%.64s: unknown option; ", word);
  if (nearest) {
    // A command's own options come first, and one of those may be meant although a job's key is nearer.
    names.count = wp_name_find(names, nearest);
    const char *earlier = wp_name_nearest(names, name);
    wp_error_append(error, "did you mean ");
    if (earlier) wp_error_append(error, "%s%s or ", wp_option_dashes(earlier), earlier);
    wp_error_append(error, "%s%s?", wp_option_dashes(nearest), nearest);
  } else {
    wp_error_append(error, "--help lists the options");
  }
  return WP_UNKNOWN_OPTION;
}

static int refuse_use(const char *word, const char *problem, wp_error *error) {
  wp_error_set(error, WP_INVALID_ARGUMENT, "%.64s: %s", word, problem);
  return WP_MISUSED_OPTION;
}

int wp_command_line_next(wp_command_line *line, const char **text, wp_error *error) {
  if (*line->words && !line->past_options && strcmp(*line->words, "--") == 0) {
    line->past_options = true;
    line->words++;
  }
  const char *word = *line->words;
  *text = word;
  if (!word) return WP_LINE_END;
  line->words++;
  if (line->past_options || word[0] != '-' || !word[1]) return WP_OPERAND;

  const char *attached = NULL;
  int row = find_option(line, strcmp(word, "-h") == 0 ? "--help" : word, &attached);
  if (row < 0) return refuse_unknown(line, word, error);
  if (!line->options[row].placeholder) {
    if (attached && !line->options[row].may_attach)
      return refuse_use(word, "this option takes no value", error);
    *text = attached;
  } else {
    if (!attached && !*line->words) return refuse_use(word, "missing argument", error);
    *text = attached ? attached : *line->words++;
  }
  return row;
}

// How much of the text goes on one line, which ends at a space where it can.
static int line_length(const char *text) {
  if (strlen(text) <= HELP_WIDTH) return (int)strlen(text);
  const char *space = memrchr(text, ' ', HELP_WIDTH + 1);
  return space ? (int)(space - text) : HELP_WIDTH;
}

void wp_command_line_print_options(const wp_command_line *line, FILE *out) {
  for (int row = 0; row < line->option_count; row++) {
    const wp_option *option = &line->options[row];
    int column = fprintf(out, "  %s%s %s ", wp_option_dashes(option->name), option->name,
                         option->placeholder ? option->placeholder : "");
    for (const char *text = option->help; *text; text += strspn(text, " "), column = 0) {
      int length = line_length(text);
      fprintf(out, "%*s%.*s\n", (int)wp_max(HELP_COLUMN - column, 0), "", length, text);
      text += length;
    }
  }
}
