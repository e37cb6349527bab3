#include "clients/cli/report/report.h"

// Made by embed.cmake. It stops inside the element that holds the data.
extern const unsigned char wp_report_page[];
static const char page_end[] = "</script>\n</body>\n</html>\n";

// With no "<" in it, no text can end the element that holds it.
static int write_escaped(const char *text, size_t bytes, void *out) {
  for (size_t i = 0; i < bytes; i++) {
    if ((text[i] == '<' ? fputs("\\u003c", out) : fputc(text[i], out)) == EOF) return -1;
  }
  return 0;
}

static void print_page(FILE *out, const json_t *contents) {
  fputs((const char *)wp_report_page, out);
  json_dump_callback(contents, write_escaped, out, JSON_COMPACT | JSON_ENSURE_ASCII);
  fputs(page_end, out);
}

bool wp_report_save(wp_session *session, const char *kind, json_t *data) {
  if (!wp_session_option(session, "report")) return true;
  json_t *whole = json_copy(data);
  wp_session_add_omissions(session, whole);
  json_t *contents = json_pack("{ss ss so}", "kind", kind, "version", WP_VERSION, "data",
                               wp_with_constants_named(&session->constants, whole));
  const bool saved = wp_session_save_output(session, "report", print_page, contents);
  json_decref(contents);
  json_decref(whole);
  return saved;
}
