#include "clients/cli/view/progress.h"

#include <unistd.h>
#include "emulator/base/task.h"

enum { BAR_COLUMNS = 24, DRAWS_PER_SECOND = 10 };

static double now_s(void) { return (double)wp_now_ns() / 1e9; }

static void draw(wp_progress *progress) {
  progress->drawn_s = now_s();
  fputs("\r[", progress->out);
  for (size_t i = 0; i < BAR_COLUMNS; i++)
    fputc(i * progress->total < progress->done * BAR_COLUMNS ? '#' : '-', progress->out);
  fprintf(progress->out, "] %zu/%zu", progress->done, progress->total);
  if (progress->done > progress->done_before) {
    double each_s =
        (progress->drawn_s - progress->started_s) / (double)(progress->done - progress->done_before);
    fprintf(progress->out, ", about %.0f s left", each_s * (double)(progress->total - progress->done));
  }
  fputs("\033[K", progress->out);
  fflush(progress->out);
}

wp_progress wp_progress_start(FILE *out, size_t done, size_t total) {
  wp_progress progress = {isatty(fileno(out)) ? out : NULL, done, done, total, now_s()};
  if (progress.out) draw(&progress);
  return progress;
}

void wp_progress_step(wp_progress *progress) {
  progress->done++;
  if (progress->out && (now_s() - progress->drawn_s) * DRAWS_PER_SECOND >= 1) draw(progress);
}

void wp_progress_end(const wp_progress *progress) {
  if (!progress->out) return;
  fputs("\r\033[K", progress->out);
  fflush(progress->out);
}
