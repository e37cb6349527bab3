// warpool: the command line of warpoold.
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "clients/c/workload/constants_file.h"
#include "clients/cli/options/arguments.h"
#include "clients/cli/view/views.h"
#include "emulator/base/descriptors.h"
#include "emulator/base/names.h"

static const wp_command *const commands[] = {&wp_run_command,   &wp_plan_command,  &wp_profile_command,
                                             &wp_tune_command,  &wp_check_command, &wp_launch_command,
                                             &wp_sweep_command, &wp_load_command,  &wp_calibrate_command,
                                             &wp_stats_command, &wp_info_command};

static void print_usage(FILE *out) {
  fputs("Usage: warpool COMMAND [OPTION...]\n\n", out);
  for (int i = 0; i < WP_COUNT(commands); i++)
    fprintf(out, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
  fputs(
      "\n"
      "`warpool COMMAND --help` lists a command's options; `warpool --version` shows\n"
      "the version.\n"
      "\n"
      "Exit status: 0 for success, 1 if a job, a comparison or a threshold failed, 2\n"
      "for bad usage or input, and 3 if there is no connection to the daemon.\n",
      out);
}

static const wp_command *find_command(const char *name, wp_session *session) {
  const char *names[WP_COUNT(commands)];
  for (int i = 0; i < WP_COUNT(commands); i++) names[i] = commands[i]->name;
  wp_error error;
  int found = wp_name_choose(WP_NAMES(names), "the command", name, &error);
  if (found >= 0) return commands[found];
  wp_session_fail(session, &error);
  return NULL;
}

// ASCII only, so that no control character reaches a terminal this way either. Takes the value.
static void print_json(FILE *out, json_t *value) {
  json_dumpf(value, out, JSON_ENSURE_ASCII);
  fputc('\n', out);
  json_decref(value);
}

// Takes the result.
static void print_outcome(const wp_command *command, json_t *result, const wp_session *session) {
  const bool wants_json = wp_session_option(session, "json");
  if (wants_json && session->failure) {
    if (!result) result = json_object();
    json_object_set(result, "error", session->failure);
  }
  if (result && wants_json) {
    wp_session_add_omissions(session, result);
    print_json(session->out, result);
  } else if (result) {
    json_t *shown = wp_with_constants_named(&session->constants, result);
    command->print(session->out, shown);
    json_decref(shown);
    json_decref(result);
  }
  if (!wants_json) wp_print_omissions(result ? session->out : stderr, session->omissions);
  if (session->failure) wp_print_failure(stderr, session->failure);
}

static void run_command(const char **argv, wp_session *session) {
  const wp_command *command = find_command(argv[0], session);
  bool parsed = command && wp_arguments_parse(command, argv + 1, session);
  json_t *result = parsed ? command->execute(session) : NULL;
  if (result && session->failure && !command->shows_partial_result) {
    json_decref(result);
    result = NULL;
  }
  print_outcome(command, result, session);
}

static wp_exit_status dispatch(int argc, const char **argv) {
  if (argc == 0) {
    print_usage(stderr);
    return WP_EXIT_BAD_INPUT;
  }
  static const char *const help_words[] = {"help", "--help", "-h"};
  wp_session session;
  wp_session_init(&session);
  bool wants_help = wp_name_find(WP_NAMES(help_words), argv[0]) >= 0;
  if (wants_help && argc > 1 && argv[1][0] != '-') {
    run_command((const char *[]){argv[1], "--help", NULL}, &session);
  } else if (wants_help) {
    print_usage(stdout);
  } else if (strcmp(argv[0], "--version") == 0) {
    puts("warpool " WP_VERSION);
  } else {
    run_command(argv, &session);
  }
  wp_session_free(&session);
  return session.status;
}

// Jansson would report a lack of memory as bad JSON, or leave values out of a tree.
static void *allocate_or_exit(size_t bytes) {
  void *memory = malloc(bytes);
  if (memory) return memory;
  fputs("warpool: memory ran out\n", stderr);
  exit(WP_EXIT_FAILED);
}

int main(int argc, const char **argv) {
  wp_reserve_standard_descriptors();
  json_set_alloc_funcs(allocate_or_exit, free);
  setlocale(LC_CTYPE, "C.UTF-8");
  setvbuf(stderr, NULL, _IOLBF, 0);
  signal(SIGXFSZ, SIG_IGN);  // so that a file over `ulimit -f` is an error with a message
  wp_exit_status status = dispatch(argc - 1, argv + 1);
  if (fflush(stdout) == 0 && !ferror(stdout)) return (int)status;
  fprintf(stderr, "warpool: cannot write the result: %s\n", strerror(errno));
  return WP_EXIT_FAILED;
}
