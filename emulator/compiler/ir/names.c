// Recovers the source's names from clang's.
#include "emulator/compiler/ir/lexer.h"

static const char *copy(wp_arena *arena, ir_text text) { return wp_ir_unescape(arena, text).start; }

// A mangled name holds identifiers, each after its length. A variable's own is the last, and a function's is
// the last of the first run; template arguments count for neither.
static ir_text demangle(ir_text name, bool is_variable) {
  ir_text found = name;
  bool is_nested = ir_starts_with(name, "_ZN");
  int template_depth = 0;
  for (size_t at = 2; at < name.size;) {
    size_t length = 0;
    for (; at < name.size && ir_is_digit(name.start[at]) && length < name.size; at++)
      length = length * 10 + (size_t)(name.start[at] - '0');
    if (at == name.size || length > name.size - at) break;
    if (length > 0) {
      if (template_depth == 0 || (is_variable && at + length == name.size))
        found = (ir_text){name.start + at, length};
      if (!is_variable && !is_nested) break;
      at += length;
      continue;
    }
    char letter = name.start[at++];
    if (letter == 'I' || (template_depth > 0 && (letter == 'L' || letter == 'N'))) template_depth++;
    if (letter == 'E' && template_depth == 0 && !is_variable) break;
    if (letter == 'E' && template_depth > 0) template_depth--;
  }
  return found;
}

// clang adds to a name only after a dot.
static ir_text before_dot(ir_text name) {
  const char *dot = memchr(name.start, '.', name.size);
  return dot ? (ir_text){name.start, (size_t)(dot - name.start)} : name;
}

const char *wp_ir_global_name(wp_arena *arena, const ir_global *global) {
  ir_text name = global->name;
  if (ir_starts_with(name, "_Z")) return copy(arena, demangle(before_dot(name), global->is_variable));
  if (ir_starts_with(name, "__const.")) {
    const char *last = (const char *)memrchr(name.start, '.', name.size) + 1;
    return copy(arena, (ir_text){last, (size_t)(name.start + name.size - last)});
  }
  return global->is_variable && before_dot(name).size < name.size ? "constant" : copy(arena, name);
}

const char *wp_ir_local_name(wp_arena *arena, const ir_local *local) {
  ir_text name = local ? before_dot(local->name) : (ir_text){0};
  bool is_made_up = name.size == 0 || ir_is_digit(name.start[0]) || ir_is(name, "retval") ||
                    ir_starts_with(local->name, "agg.tmp") || ir_starts_with(local->name, "ref.tmp");
  return is_made_up ? "temporary" : copy(arena, name);
}

// clang cuts a local struct `s` into slices named s.sroa.0, s.sroa.4 and so on.
bool wp_ir_is_later_slice(const ir_local *local) {
  static const char mark[] = ".sroa.";
  const char *found = local ? memmem(local->name.start, local->name.size, mark, strlen(mark)) : NULL;
  if (!found) return false;
  const char *number = found + strlen(mark);
  return number < local->name.start + local->name.size && *number != '0';
}
