#include "emulator/compiler/front/entry.h"

enum { NAME_BYTES = 1024 };

static void write_scopes(const wp_source *source, const wp_outline *outline, int index, FILE *out) {
  if (index == WP_NO_PARENT) return;
  const wp_declaration *scope = &outline->declarations[index];
  write_scopes(source, outline, scope->parent, out);
  for (int at = scope->first + 1; at < scope->body; at++) {
    const wp_token *token = &source->tokens[at];
    if (token->kind == WP_TOKEN_WORD && !wp_token_is(token, "namespace")) {
      fprintf(out, "%.*s::", token->length, token->text);
    }
  }
}

static void spell_name(const wp_source *source, const wp_outline *outline, int index, char name[NAME_BYTES]) {
  const wp_declaration *entry = &outline->declarations[index];
  memset(name, 0, NAME_BYTES);
  FILE *out = fmemopen(name, NAME_BYTES - 1, "w");
  if (!out) return;
  write_scopes(source, outline, entry->parent, out);
  wp_source_spell(source, entry->owner ? entry->owner : entry->name, entry->name, out);
  fclose(out);
}

// A template's specialisations are no entries of their own.
static bool is_specialisation(const wp_source *source, const wp_declaration *declaration) {
  return declaration->template_list && wp_token_is(&source->tokens[declaration->template_list + 1], ">");
}

static bool is_entry(const wp_source *source, const wp_outline *outline, int index) {
  const wp_declaration *declaration = &outline->declarations[index];
  return declaration->is_entry && declaration->name && declaration->parameters && declaration->body &&
         !is_specialisation(source, declaration);
}

// `wanted` may leave out the outer namespaces, and add template arguments.
static bool is_named(const char *name, const char *wanted) {
  wanted += strspn(wanted, " :");
  const size_t length = strcspn(wanted, " <"), whole = strlen(name);
  if (length > whole || strncmp(name + whole - length, wanted, length) != 0) return false;
  return length == whole || name[whole - length - 1] == ':';
}

static bool needs_template_arguments(const wp_source *source, const wp_declaration *entry) {
  if (!entry->template_list) return false;
  const int close = wp_closing_angle(source, entry->template_list);
  bool has_default = false;
  for (int at = entry->template_list + 1; at < close; at = source->tokens[at].partner + 1) {
    const wp_token *token = &source->tokens[at];
    if (wp_token_is(token, "<") && wp_closing_angle(source, at)) at = wp_closing_angle(source, at);
    if (wp_token_is(token, "=")) has_default = true;
    if (!wp_token_is(token, ",")) continue;
    if (!has_default) return true;
    has_default = false;
  }
  return !has_default;
}

void wp_describe_entry(const wp_source *source, const wp_outline *outline, int index, FILE *out) {
  char name[NAME_BYTES];
  spell_name(source, outline, index, name);
  fputs(name, out);
  const int list = outline->declarations[index].template_list;
  if (list) wp_source_spell(source, list, wp_closing_angle(source, list), out);
}

static void list_entries(const wp_source *source, const wp_outline *outline, FILE *out) {
  const char *separator = "";
  for (int index = 0; index < outline->count; index++) {
    if (!is_entry(source, outline, index)) continue;
    fputs(separator, out);
    wp_describe_entry(source, outline, index, out);
    separator = "; ";
  }
  fputc('\n', out);
}

int wp_find_entry(const wp_source *source, const wp_outline *outline, const char *wanted, FILE *problem) {
  int entry = -1, entry_count = 0, match_count = 0;
  for (int index = 0; index < outline->count; index++) {
    if (!is_entry(source, outline, index)) continue;
    entry_count++;
    char name[NAME_BYTES];
    spell_name(source, outline, index, name);
    if (wanted && !is_named(name, wanted)) continue;
    match_count++;
    entry = index;
  }
  const bool has_arguments = wanted && strchr(wanted, '<');
  if (match_count == 1 &&
      (has_arguments || !needs_template_arguments(source, &outline->declarations[entry]))) {
    return entry;
  }
  fprintf(problem, "%s: error: ", source->files[0].name);
  if (entry_count == 0) {
    fputs("there is no entry: no __global__ function is defined\n", problem);
  } else if (match_count == 1) {
    fputs("the entry is a template, so name it with its arguments: ", problem);
    wp_describe_entry(source, outline, entry, problem);
    fputc('\n', problem);
  } else {
    if (match_count == 0) {
      fprintf(problem, "there is no entry \"%s\"; the entries are: ", wanted);
    } else {
      fputs("there are several entries, so name one of: ", problem);
    }
    list_entries(source, outline, problem);
  }
  return -1;
}

// Whether a parameter's last word is its name, rather than part of its type.
static bool is_parameter_name(const wp_source *source, int first, int word) {
  static const char *const type_words[] = {"const", "volatile", "__restrict__", "__restrict", "int",
                                           "long",  "short",    "char",         NULL};
  const wp_token *token = &source->tokens[word];
  if (word <= first || wp_token_is_any(token, type_words) || wp_token_is(token - 1, "::")) return false;
  return !wp_token_is(token + 1, "*") && !(word == first + 1 && wp_token_is(token - 1, "const"));
}

static void write_parameter_names(const wp_source *source, const wp_declaration *entry, FILE *out) {
  const wp_token *tokens = source->tokens;
  const int close = tokens[entry->parameters].partner;
  int first = entry->parameters + 1, word = 0, number = 1;
  bool is_in_default = false;
  for (int at = first; at <= close; at = tokens[at].partner + 1) {
    const int skipped =
        wp_token_is(&tokens[at], "<") ? wp_closing_angle(source, at) : wp_attribute_end(source, at);
    if (skipped) {
      at = skipped;
    } else if (at == close || wp_token_is(&tokens[at], ",")) {
      if (is_parameter_name(source, first, word)) {
        fprintf(out, "\"%.*s\", ", tokens[word].length, tokens[word].text);
      } else {
        fprintf(out, "\"parameter %d\", ", number);
      }
      first = at + 1;
      number++;
      is_in_default = false;
    } else if (wp_token_is(&tokens[at], "=")) {
      is_in_default = true;
    } else if (wp_token_is(&tokens[at], "(") && wp_token_is(&tokens[at + 1], "*")) {
      word = tokens[at].partner - 1;
    } else if (tokens[at].kind == WP_TOKEN_WORD && !is_in_default) {
      word = at;
    }
  }
}

void wp_write_entry(const wp_source *source, const wp_outline *outline, int entry, const char *wanted,
                    FILE *out) {
  const wp_declaration *declaration = &outline->declarations[entry];
  char name[NAME_BYTES];
  spell_name(source, outline, entry, name);
  const char *arguments = wanted ? strchrnul(wanted, '<') : "";
  wp_source_write_place(source, declaration->name, out);
  fprintf(out, "extern \"C\" void __wp_entry() { __wp_describe_entry(R\"entry(%s%s)entry\"); ", name,
          arguments);
  fputs("const char *const __wp_names[] = {", out);
  write_parameter_names(source, declaration, out);
  fprintf(out, "}; __wp::enter<&::%s%s>(__wp_names); }\n", name,
          declaration->template_list && !*arguments ? "<>" : arguments);
}
