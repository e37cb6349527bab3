#include "clients/cli/report/report.h"

#include <stdlib.h>
#include <string.h>

#include "clients/c/workload/constants_file.h"

// Made by embed.cmake. It stops inside the element that holds the data.
extern const unsigned char wp_report_page[];
static const char page_end[] = "</script>\n</body>\n</html>\n";

bool wp_report_prepare(wp_session *session, wp_report *report) {
  const char *path = json_string_value(json_object_get(session->options, "report"));
  *report = (wp_report){.wanted = path != NULL};
  wp_error error;
  return !path || wp_outputs_prepare(&report->file, &path, 1, &error) || wp_session_fail(session, &error);
}

// With no "<" in it, no text can end the element that holds it.
static int write_escaped(const char *text, size_t bytes, void *out) {
  for (size_t i = 0; i < bytes; i++) {
    if ((text[i] == '<' ? fputs("\\u003c", out) : fputc(text[i], out)) == EOF) return -1;
  }
  return 0;
}

static bool format_data(const char *kind, json_t *data, char **text, size_t *bytes) {
  FILE *out = open_memstream(text, bytes);
  if (!out) return false;
  json_t *whole = json_pack("{ss ss sO}", "kind", kind, "version", WP_VERSION, "data", data);
  bool written = json_dump_callback(whole, write_escaped, out, JSON_COMPACT | JSON_ENSURE_ASCII) == 0 &&
                 fputs(page_end, out) != EOF;
  json_decref(whole);
  return fclose(out) == 0 && written;
}

bool wp_report_save(wp_session *session, wp_report *report, const char *kind, json_t *data) {
  if (!report->wanted) return true;
  char *text = NULL;
  size_t bytes = 0;
  wp_error error;
  json_t *whole = json_copy(data);
  wp_session_add_omissions(session, whole);
  json_t *shown = wp_with_constants_named(&session->constants, whole);
  json_decref(whole);
  bool saved =
      format_data(kind, shown, &text, &bytes) || wp_fail(&error, WP_TOO_LARGE, "no memory for the report");
  json_decref(shown);
  report->file.parts[0] = (struct iovec){(void *)wp_report_page, strlen((const char *)wp_report_page)};
  report->file.parts[1] = (struct iovec){text, bytes};
  saved = saved && wp_outputs_save(&report->file, 1, &error);
  free(text);
  if (saved) return true;
  wp_session_fail(session, &error);
  session->status = WP_EXIT_FAILED;
  return false;
}
