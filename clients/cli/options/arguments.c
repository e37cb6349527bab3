#include "clients/cli/options/arguments.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clients/c/workload/constants_file.h"
#include "clients/c/workload/job_edit.h"
#include "clients/cli/view/table.h"
#include "clients/cli/workload/session_jobs.h"
#include "emulator/base/command_line.h"

static const wp_flag common_flags[] = {
    {"server", WP_FLAG_WORD, "ADDRESS",
     "daemon to use: unix:PATH, tcp:HOST:PORT or tls:HOST:PORT (default: $WARPOOL_SERVER, else a private "
     "one)"},
    {"token_file", WP_FLAG_INPUT, "FILE",
     "holds the token for tcp: and tls: (default: $WARPOOL_TOKEN, else $WARPOOL_TOKEN_FILE)"},
    {"ca_file", WP_FLAG_INPUT, "FILE",
     "certificates to trust (default: $WARPOOL_CA_FILE, else the system's)"},
    {"connect_timeout_ms", WP_FLAG_INTEGER, "N", "give up connecting after N milliseconds (default 10000)"},
    {"reply_timeout_ms", WP_FLAG_INTEGER, "N",
     "give up when the daemon is silent for N milliseconds (default: never)"},
    {"json", WP_FLAG_SWITCH, NULL, "print the result as JSON"},
    {"help", WP_FLAG_SWITCH, NULL, "show this help"},
    {0},
};

static const wp_flag job_file_flag = {"job", WP_FLAG_INPUT, "FILE",
                                      "a job in JSON or CSV, which the other flags amend"};

static const wp_flag split_flag = {"cores_per_window", WP_FLAG_INTEGER, "N",
                                   "short for --override cores_per_window=N"};

static const char job_notes[] =
    "Each FILE is one of the job's inputs, in order: a .npy tensor, or raw data with\n"
    "--dtype and --shape or --shapes. Without files, the shapes are enough. A .json,\n"
    ".jsonl, .csv or .tsv file is read as --job. A list is written 3 or 3,3,1, and -\n"
    "is standard input or output. `warpool info` lists the operators, chips,\n"
    "revisions and strategies.\n";

static const char job_files_notes[] =
    "JOBS are files of jobs: JSON, JSON Lines, CSV or a vendor's test table; - is\n"
    "standard input. A job's keys are the job flags of `warpool run --help`, with\n"
    "underscores for dashes:\n"
    "  {\"shape\": [1, 4, 8, 16, 16], \"kernel_size\": 2}\n";

enum { MAX_FLAGS = 96 };

typedef struct {
  wp_flag_spelling spelling;
  wp_flag flag;
  json_t *values;  // the map that it is stored in
} known_flag;

typedef struct {
  int count;
  known_flag known[MAX_FLAGS];
  wp_option options[MAX_FLAGS];
} flag_set;

static bool has_job_flags(const wp_command *command) {
  return command->operands == WP_TAKES_JOB || command->operands == WP_TAKES_JOB_OR_JOBS;
}

static void add_flag(flag_set *set, wp_flag flag, json_t *values) {
  assert(set->count < MAX_FLAGS);
  known_flag *known = &set->known[set->count];
  *known = (known_flag){wp_flag_spell(flag.name), flag, values};
  set->options[set->count++] =
      (wp_option){known->spelling.text, flag.placeholder, flag.help, flag.kind == WP_FLAG_BOOLEAN};
}

static void add_flags(flag_set *set, const wp_flag *flags, json_t *values) {
  for (; flags && flags->name; flags++) add_flag(set, *flags, values);
}

static bool is_constants(const wp_names *keys) { return keys == &wp_constants_map_keys; }

static void add_job_flags(flag_set *set, json_t *job) {
  const wp_job_key *keys = wp_job_keys.rows;
  for (int i = 0; i < wp_job_keys.count; i++) {
    if (keys[i].kind == WP_KEY_FIELDS) continue;  // `check` reads those
    add_flag(set, is_constants(keys[i].keys) ? (wp_flag)WP_CONSTANTS_FLAG : wp_flag_of_key(&keys[i]), job);
  }
  add_flag(set, split_flag, job);
}

static void move_split_to_override(json_t *job) {
  json_t *cores = json_object_get(job, split_flag.name);
  wp_error unused;
  if (cores) wp_job_set(job, split_flag.name, cores, &unused);
  json_object_del(job, split_flag.name);
}

static void print_map_keys(const known_flag *map) {
  const wp_job_key *keys = map->flag.keys->rows;
  json_t *rows = json_array();
  for (int i = 0; i < map->flag.keys->count; i++) {
    wp_flag entry = wp_flag_of_key(&keys[i]);
    json_t *usage = json_sprintf("%s=%s", entry.name, entry.placeholder ? entry.placeholder : "true|false");
    json_array_append_new(rows, json_pack("[os]", usage, entry.help));
  }
  printf("\nKeys of --%s (repeat the flag, or give a JSON object):\n", map->spelling.text);
  wp_print_table(stdout, 2, rows);
}

static void print_help(const wp_command *command, const wp_command_line *line, const flag_set *set) {
  printf("Usage: warpool %s %s\n%s.\n\n", command->name, command->usage, command->summary);
  wp_command_line_print_options(line, stdout);
  if (has_job_flags(command)) printf("\n%s", job_notes);
  if (command->operands == WP_TAKES_JOB_FILES) printf("\n%s", job_files_notes);
  if (command->notes) printf("\n%s", command->notes);
  for (int i = 0; i < set->count; i++) {
    if (set->known[i].flag.keys) print_map_keys(&set->known[i]);
  }
}

static bool is_job_flag(const char *name) {
  const wp_job_key *keys = wp_job_keys.rows;
  for (int i = 0; i < wp_job_keys.count; i++) {
    if (strcmp(wp_flag_spell(keys[i].name).text, name) == 0) return true;
  }
  return false;
}

// A command that takes many jobs has no job flags.
static void point_to_grid(const flag_set *set, const char *typed, wp_error *error) {
  wp_flag_spelling name = wp_flag_spell(typed + strspn(typed, "-"));
  name.text[strcspn(name.text, "=")] = '\0';
  wp_names names = {set->options, sizeof set->options[0], set->count};
  if (is_job_flag(name.text) && wp_name_find(names, name.text) < 0 && wp_name_find(names, "grid") >= 0) {
    wp_error_set(error, WP_INVALID_ARGUMENT,
                 "%.64s: unknown option; set it in the job file, or for every job with --grid KEY=VALUE",
                 typed);
  }
}

static bool names_file(const char *text) {
  return *text && (!strpbrk(text, "={") || access(text, F_OK) == 0);
}

static bool store_constants(wp_session *session, const known_flag *known, const char *text, wp_error *error) {
  json_t *given = json_object();
  if (names_file(text)) {
    json_object_set(given, "constants", wp_constants_read(&session->constants, text, error));
  } else {
    wp_flag_store(&known->flag, text, given, error);
  }
  const bool ok = json_object_get(given, "constants");
  wp_job_add_constants(known->values, json_object_get(given, "constants"));
  json_decref(given);
  return ok;
}

static bool store(wp_session *session, const known_flag *known, const char *text, wp_error *error) {
  return is_constants(known->flag.keys) ? store_constants(session, known, text, error)
                                        : wp_flag_store(&known->flag, text, known->values, error);
}

// Reads on after a mistake, so that a later --json still decides how it is reported.
static bool read_words(const wp_command *command, wp_command_line *line, const flag_set *set,
                       wp_session *session, wp_error *error) {
  bool ok = true;
  wp_error later;
  for (;;) {
    wp_error *report = ok ? error : &later;
    const char *text = NULL;
    int found = wp_command_line_next(line, &text, report);
    if (found == WP_LINE_END) return ok;
    if (found == WP_UNKNOWN_OPTION && command->operands == WP_TAKES_KERNEL && wp_is_number(text))
      found = WP_OPERAND;
    if (found == WP_UNKNOWN_OPTION) point_to_grid(set, text, report);
    if (found == WP_OPERAND) {
      json_array_append_new(session->files, json_string_nocheck(text));
    } else if (found < 0 || !store(session, &set->known[found], text, report)) {
      ok = false;
    }
  }
}

// What `--kernel-size 2 2 2` or `--ceil-mode true` leaves over.
static bool is_stray_value(const char *word) {
  static const char *const truths[] = {"true", "false"};
  bool is_number = *word && word[strspn(word, "0123456789,")] == '\0';
  return (is_number || wp_name_find(WP_NAMES(truths), word) >= 0) && access(word, F_OK) != 0;
}

static bool check_no_strays(const json_t *files, wp_error *error) {
  for (size_t i = 0; i < json_array_size(files); i++) {
    const char *file = json_string_value(json_array_get(files, i));
    if (is_stray_value(file)) {
      return wp_fail(error, WP_INVALID_ARGUMENT,
                     "\"%.64s\" is no file; write a list without spaces, as 3,3,1, and a switch without a "
                     "value or with =false",
                     file);
    }
  }
  return true;
}

static bool check_file_count(const wp_command *command, const json_t *files, wp_error *error) {
  if (command->operands != WP_TAKES_NOTHING && !has_job_flags(command)) return true;
  const char *extra = json_string_value(json_array_get(files, has_job_flags(command) ? WP_MAX_INPUTS : 0));
  return !extra ||
         wp_fail(error, WP_INVALID_ARGUMENT, "unexpected argument \"%.200s\"; the usage is: warpool %s %s",
                 extra, command->name, command->usage);
}

// `names` is one name, a list of them, or NULL.
static bool use_files(wp_session *session, const json_t *names, wp_file_access access, const char *purpose,
                      wp_error *error) {
  size_t count = json_is_string(names) ? 1 : json_array_size(names);
  for (size_t i = 0; i < count; i++) {
    const char *path = json_string_value(json_is_string(names) ? names : json_array_get(names, i));
    if (!wp_session_use_file(session, path, access, purpose, error)) return false;
  }
  return true;
}

static bool use_flag_files(wp_session *session, const known_flag *known, wp_error *error) {
  wp_flag_kind kind = known->flag.kind;
  bool written = kind == WP_FLAG_OUTPUT || kind == WP_FLAG_OUTPUTS;
  if (!written && kind != WP_FLAG_INPUT && kind != WP_FLAG_INPUTS) return true;
  char flag[sizeof known->spelling + 2];
  snprintf(flag, sizeof flag, "--%s", known->spelling.text);
  return use_files(session, json_object_get(known->values, known->flag.name), written ? WP_WRITTEN : WP_READ,
                   flag, error);
}

static bool use_all_files(wp_session *session, const json_t *inputs, const flag_set *set, wp_error *error) {
  static const char *const variables[] = {"WARPOOL_TOKEN_FILE", "WARPOOL_CA_FILE", "SSL_CERT_FILE"};
  bool ok = use_files(session, inputs, WP_READ, "the input", error);
  for (int i = 0; ok && i < set->count; i++) ok = use_flag_files(session, &set->known[i], error);
  for (int i = 0; ok && i < WP_COUNT(variables); i++) {
    const char *path = getenv(variables[i]);
    ok = !path || access(path, F_OK) != 0 ||
         wp_file_uses_add(&session->uses, path, WP_READ, variables[i], error);
  }
  return ok;
}

bool wp_arguments_parse(const wp_command *command, const char *const *words, wp_session *session) {
  flag_set set = {0};
  add_flags(&set, command->flags, session->options);
  if (has_job_flags(command)) {
    add_flag(&set, job_file_flag, session->options);
    add_job_flags(&set, session->job);
  }
  add_flags(&set, common_flags, session->options);

  wp_command_line line = {set.options, set.count, words};
  wp_error error;
  const json_t *inputs = command->operands == WP_TAKES_KERNEL ? NULL : session->files;
  bool ok = read_words(command, &line, &set, session, &error) && check_no_strays(inputs, &error);
  if (wp_session_option(session, "help")) {
    print_help(command, &line, &set);
    return false;
  }
  ok = ok && use_all_files(session, inputs, &set, &error) &&
       (!inputs || wp_session_use_result(session, &error));
  if (!ok) return wp_session_fail(session, &error);
  move_split_to_override(session->job);
  if (has_job_flags(command) && !wp_session_read_job(session, command->operands == WP_TAKES_JOB_OR_JOBS))
    return false;
  return check_file_count(command, session->files, &error) || wp_session_fail(session, &error);
}
