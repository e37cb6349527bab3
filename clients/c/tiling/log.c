#include "clients/c/tiling/log.h"

#include <stdio.h>
#include <stdlib.h>

#include "clients/c/tiling/draft.h"
#include "clients/c/tiling/structs.h"

enum { MOST_THREADS = 16384 };

// Threads and processes interleave their messages, so each has a draft for each form.
typedef struct {
  wp_choice *choice;
  wp_log_grammar grammars[WP_MAX_FORMS];
  wp_log_line line;
  json_t *threads;  // process and thread -> its row of `drafts`
  wp_draft *drafts;
} log_reader;

// NULL if there are too many threads.
static wp_draft *draft_for(log_reader *reader, int form) {
  char key[sizeof reader->line.process + sizeof reader->line.thread];
  snprintf(key, sizeof key, "%s %s", reader->line.process, reader->line.thread);
  const json_t *known = json_object_get(reader->threads, key);
  const json_int_t row = known ? json_integer_value(known) : (json_int_t)json_object_size(reader->threads);
  if (!known && (row == MOST_THREADS || json_object_set_new(reader->threads, key, json_integer(row)) != 0))
    return NULL;
  return &reader->drafts[row * reader->choice->forms->count + form];
}

static void read_report(log_reader *reader) {
  json_t *words = wp_words_of_report(reader->line.message);
  if (!words) return;
  wp_launch launch = {.line = reader->line.number, .op_name = "", .owner = WP_ANY_OPERATOR};
  launch.values = wp_struct_of_words(words, reader->choice->forms, &launch.form);
  if (launch.values) {
    wp_choice_consider(reader->choice, &launch);
  } else {
    reader->choice->stray_words = json_array_size(words);
  }
  json_decref(launch.values);
  json_decref(words);
}

static bool read_line(log_reader *reader) {
  const wp_log_line *line = &reader->line;
  const int count = reader->choice->forms->count;
  read_report(reader);
  for (int i = 0; i < count; i++) {
    if (!wp_log_is_message(&reader->choice->forms->forms[i], line->text)) continue;
    wp_draft *draft = draft_for(reader, i);
    if (!draft) return false;
    wp_draft_add_message(draft, &reader->grammars[i], line);
  }
  wp_log_pair pair;
  for (const char *at = line->message; wp_log_pairs_next(&at, &pair);) {
    for (int i = 0; i < count; i++) {
      if (!wp_log_takes_pair(&reader->grammars[i], &pair)) continue;
      wp_draft *draft = draft_for(reader, i);
      if (!draft) return false;
      wp_draft_add_pair(draft, &reader->grammars[i], line, &pair);
    }
  }
  return true;
}

bool wp_tiling_log_read(const char *text, size_t bytes, wp_choice *choice, wp_error *error) {
  const wp_file_forms *forms = choice->forms;
  const size_t count = (size_t)forms->count;
  wp_draft *drafts = calloc(MOST_THREADS * count, sizeof *drafts);
  if (!drafts) return wp_fail(error, WP_TOO_LARGE, "memory ran out");
  log_reader reader = {choice, .threads = json_object(), .drafts = drafts};
  for (size_t i = 0; i < count; i++) wp_log_grammar_init(&reader.grammars[i], &forms->forms[i], choice);
  wp_log_lines_begin(&reader.line, text, bytes);
  bool fits = true;
  while (fits && wp_log_lines_next(&reader.line)) fits = read_line(&reader);
  for (size_t i = 0; i < json_object_size(reader.threads) * count; i++)
    wp_draft_end(&drafts[i], &reader.grammars[i % count]);
  for (size_t i = 0; i < count; i++) wp_log_grammar_free(&reader.grammars[i]);
  json_decref(reader.threads);
  free(drafts);
  return fits || wp_fail(error, WP_INVALID_ARGUMENT,
                         "over %d threads log tilings by line %d; keep the lines of fewer", MOST_THREADS,
                         reader.line.number);
}
