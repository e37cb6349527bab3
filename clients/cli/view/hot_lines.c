#include "clients/cli/view/views.h"

#include <string.h>

#include "clients/cli/view/figures.h"
#include "clients/cli/view/table.h"
#include "emulator/base/numbers.h"

enum { HOT_LINES = 10 };

static const struct {
  const char *key, *title;
} line_columns[] = {{"warp_instructions", "instructions"},
                    {"warp_divergent_instructions", "divergent"},
                    {"warp_sectors", "sectors"},
                    {"warp_bank_conflicts", "bank conflicts"},
                    {"scalar_instructions", "scalar"}};

// Adds one counter to the heading and to each line's row, aligned to the right, unless no line has any.
static void add_column(json_t *rows, const json_t *lines, const char *key, const char *title) {
  const size_t count = json_array_size(rows) - 1;
  json_int_t most = 0;
  for (size_t i = 0; i < count; i++) most = wp_max(most, wp_integer_at(json_array_get(lines, i), key));
  if (most == 0) return;
  int width = (int)wp_max((int64_t)strlen(title), (int64_t)strlen(wp_format_count(most).text));
  json_array_append_new(json_array_get(rows, 0), json_sprintf("%*s", width, title));
  for (size_t i = 0; i < count; i++) {
    wp_figure figure = wp_format_count(wp_integer_at(json_array_get(lines, i), key));
    json_array_append_new(json_array_get(rows, i + 1), json_sprintf("%*s", width, figure.text));
  }
}

void wp_print_hot_lines(FILE *out, const json_t *lines) {
  size_t count = (size_t)wp_min((int64_t)json_array_size(lines), HOT_LINES);
  if (count == 0) return;
  json_t *rows = json_pack("[[s]]", "line");
  for (size_t i = 0; i < count; i++) {
    const json_t *line = json_array_get(lines, i);
    json_array_append_new(rows, json_pack("[o]", json_sprintf("%s:%lld", basename(wp_text_at(line, "file")),
                                                              wp_integer_at(line, "line"))));
  }
  for (int i = 0; i < WP_COUNT(line_columns); i++)
    add_column(rows, lines, line_columns[i].key, line_columns[i].title);
  json_array_append_new(json_array_get(rows, 0), json_string("source"));
  for (size_t i = 0; i < count; i++)
    json_array_append_new(json_array_get(rows, i + 1),
                          json_string(wp_text_at(json_array_get(lines, i), "source")));
  fprintf(out, "\nhottest lines (%zu of %zu)\n", count, json_array_size(lines));
  wp_print_table(out, 2, rows);
}
