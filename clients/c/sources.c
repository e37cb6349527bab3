#include "clients/c/sources.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "clients/c/reply.h"
#include "clients/c/text.h"
#include "emulator/base/bytecode.h"

enum { MOST_LINE_BYTES = 240 };

// Keeps a line without its indentation, and with spaces for tabs. Lines end where clang ends them: at LF, CR
// or both. False at the end of the file.
static bool read_line(FILE *in, char line[MOST_LINE_BYTES + 1]) {
  size_t length = 0;
  int c = getc_unlocked(in);
  if (c == EOF) return false;
  for (; c != EOF && c != '\n' && c != '\r'; c = getc_unlocked(in)) {
    bool blank = c == ' ' || c == '\t';
    if (length < MOST_LINE_BYTES && (length > 0 || !blank)) line[length++] = (char)(blank ? ' ' : c);
  }
  if (c == '\r') {
    const int next = getc_unlocked(in);
    if (next != '\n') ungetc(next, in);
  }
  line[length] = '\0';
  return true;
}

static void pack_file(const char *path, wp_writer *out) {
  struct stat status;
  FILE *in = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
  if (!in) return;
  out->begin_map(out, NULL);
  out->text(out, "file", path);
  out->begin_list(out, "lines");
  for (char line[MOST_LINE_BYTES + 1]; read_line(in, line);) {
    size_t mark = strlen(WP_BYTE_ORDER_MARK);
    out->text(out, NULL, line + (strncmp(line, WP_BYTE_ORDER_MARK, mark) == 0 ? mark : 0));
  }
  out->end(out);
  out->end(out);
  fclose(in);
}

static void note_files(wp_program_bytes program, json_t *files) {
  wp_bytecode code;
  wp_error ignored;
  if (!wp_bytecode_open(program.bytes, program.size, &code, &ignored)) return;
  for (uint32_t i = 0; i < code.header->line_count; i++)
    json_object_set_new_nocheck(files, wp_bytecode_text(&code, code.lines[i].file), json_null());
}

void wp_sources_pack(const wp_compiled *compiled, wp_packer *packer) {
  json_t *files = json_object();
  note_files(compiled->fast, files);
  note_files(compiled->checked, files);
  wp_writer *out = &packer->writer;
  out->begin_list(out, NULL);
  const char *path;
  json_t *unused;
  json_object_foreach(files, path, unused) pack_file(path, out);
  out->end(out);
  json_decref(files);
}

// NULL past its end, or if it is no list.
static const msgpack_object *item(const msgpack_object *list, uint64_t position) {
  bool found = list && list->type == MSGPACK_OBJECT_ARRAY && position < list->via.array.size;
  return found ? &list->via.array.ptr[position] : NULL;
}

static const msgpack_object *find_text(const msgpack_object *sources, const msgpack_object *file,
                                       const msgpack_object *line) {
  if (!file || !line || line->type != MSGPACK_OBJECT_POSITIVE_INTEGER) return NULL;
  for (uint64_t i = 0; item(sources, i); i++) {
    const msgpack_object *source = item(sources, i);
    const msgpack_object *name = wp_map_find(source, "file");
    if (name && msgpack_object_equal(*name, *file))
      return item(wp_map_find(source, "lines"), line->via.u64 - 1);
  }
  return NULL;
}

typedef struct {
  const char *file, *line, *source;
} place_keys;

static void quote(const msgpack_object *sources, warpool_reply *reply, const msgpack_object *map,
                  place_keys keys) {
  const msgpack_object *text = find_text(sources, wp_map_find(map, keys.file), wp_map_find(map, keys.line));
  if (text && text->type == MSGPACK_OBJECT_STR && !wp_map_find(map, keys.source))
    wp_client_reply_add_text(reply, map, keys.source, text->via.str);
}

static const place_keys own_place = {"file", "line", "source"};

static void quote_lines(const msgpack_object *sources, warpool_reply *reply, const msgpack_object *profile) {
  const msgpack_object *lines = wp_map_find(profile, "lines");
  for (uint64_t i = 0; item(lines, i); i++) quote(sources, reply, item(lines, i), own_place);
}

void wp_sources_quote(const msgpack_object *sources, warpool_reply *reply) {
  quote(sources, reply, &reply->body, own_place);
  quote(sources, reply, &reply->body, (place_keys){"other_file", "other_line", "other_source"});
  quote_lines(sources, reply, wp_map_find(&reply->body, "profile"));
  const msgpack_object *plans = wp_map_find(&reply->body, "plans");
  for (uint64_t i = 0; item(plans, i); i++)
    quote_lines(sources, reply, wp_map_find(item(plans, i), "profile"));
}
