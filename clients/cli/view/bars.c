#include "clients/cli/view/bars.h"

#include <math.h>

#include "clients/c/text.h"
#include "clients/cli/view/table.h"
#include "emulator/base/numbers.h"

enum { GAP = 2, USUAL_LINE = 80, SHORTEST = 4, LONGEST = 60 };

static int cell_at(double fraction, int cells) { return (int)lround(fmin(fmax(fraction, 0), 1) * cells); }

// However little is filled, it shows.
static void print_cells(FILE *out, const wp_bar *bar, int cells) {
  int first = (int)wp_min(cell_at(bar->from, cells), cells - 1);
  int end = bar->to > bar->from ? (int)wp_max(cell_at(bar->to, cells), first + 1) : first;
  for (int cell = 0; cell < cells; cell++) fputs(cell >= first && cell < end ? "█" : "·", out);
}

void wp_print_bars(FILE *out, const wp_bar *bars, int count) {
  int labels = 0;
  int figures = 0;
  for (int i = 0; i < count; i++) {
    labels = (int)wp_max(labels, wp_print_text(NULL, bars[i].label));
    figures = (int)wp_max(figures, wp_print_text(NULL, bars[i].figure));
  }
  int line = wp_terminal_width(out);
  int cells = (int)wp_min((line ? line : USUAL_LINE) - labels - figures - 3 * GAP, LONGEST);
  for (const wp_bar *bar = bars; bar < bars + count; bar++) {
    fprintf(out, "%*s", GAP, "");
    fprintf(out, "%*s", labels + GAP - wp_print_text(out, bar->label), "");
    if (cells >= SHORTEST) print_cells(out, bar, cells);
    fprintf(out, "%*s", figures + GAP - wp_print_text(NULL, bar->figure), "");
    wp_print_text(out, bar->figure);
    fputc('\n', out);
  }
}
