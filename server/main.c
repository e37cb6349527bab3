// warpoold's command line.
#include <inttypes.h>
#include <limits.h>
#include <popt.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server/methods.h"

enum { EXIT_USAGE = 2, MOST_THREADS = 1024 };
#define DEFAULT_MAX_TAPS INT64_C(1000000000000)

enum { LISTEN = 1, SERVE_FD, THREADS, ISA, MAX_TAPS, VERSION, HELP };

static const struct poptOption options[] = {
    {"listen", 0, POPT_ARG_STRING, NULL, LISTEN,
     "serve on a socket that only this user can open; may be repeated", "unix:PATH"},
    {"serve-fd", 0, POPT_ARG_STRING, NULL, SERVE_FD,
     "serve an inherited, connected socket, and exit when it closes", "N"},
    {"threads", 0, POPT_ARG_STRING, NULL, THREADS, "host threads for kernels (default: one per usable CPU)",
     "N"},
    {"isa", 0, POPT_ARG_STRING, NULL, ISA,
     "avx512, avx2 or portable (default: the fastest that this host has)", "NAME"},
    {"max-taps", 0, POPT_ARG_STRING, NULL, MAX_TAPS, "refuse a run that visits more elements (default: 1e12)",
     "N"},
    {"version", 0, POPT_ARG_NONE, NULL, VERSION, "print the version", NULL},
    {"help", 'h', POPT_ARG_NONE, NULL, HELP, "print this help", NULL},
    POPT_TABLEEND};

// Takes 1e12 as well as plain digits.
static bool parse_count(const char *text, const char *flag, int64_t low, int64_t high, int64_t *count,
                        wp_error *error) {
  char *end = NULL;
  long double value = strtold(text, &end);
  if (end == text || *end || !(value >= low && value <= high) || value != (int64_t)value) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "%s is \"%.64s\"; it must be an integer from %" PRId64 " to %" PRId64, flag, text, low,
                   high);
  }
  *count = (int64_t)value;
  return true;
}

static bool parse_serve_fd(const char *text, wp_config *config, wp_error *error) {
  int64_t fd = 0;
  if (!parse_count(text, "--serve-fd", 0, INT32_MAX, &fd, error)) return false;
  struct sockaddr_storage peer;
  if (getpeername((int)fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) != 0) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "--serve-fd is %d; it must be a connected socket", (int)fd);
  }
  config->serve_fd = (int)fd;
  return true;
}

static bool add_listener(const char *text, wp_config *config, wp_error *error) {
  if (config->listen_count == WP_MAX_LISTENERS) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "--listen may be given at most %d times", WP_MAX_LISTENERS);
  }
  return wp_address_parse(text, "--listen", &config->listen[config->listen_count++], error);
}

static bool apply_option(int option, const char *text, wp_config *config, wp_error *error) {
  int64_t threads = 0;
  switch (option) {
    case LISTEN: return add_listener(text, config, error);
    case SERVE_FD: return parse_serve_fd(text, config, error);
    case ISA: return wp_isa_choose(text, &config->isa, error);
    case MAX_TAPS: return parse_count(text, "--max-taps", 1, INT64_MAX, &config->max_taps, error);
    default:
      if (!parse_count(text, "--threads", 1, MOST_THREADS, &threads, error)) return false;
      config->threads = (int)threads;
      return true;
  }
}

static void print_help(poptContext context) {
  poptPrintHelp(context, stdout, 0);
  puts("\nServes these MessagePack-RPC methods until SIGINT or SIGTERM:");
  for (int row = 0; row < wp_methods.count; row++) {
    const wp_method *method = (const wp_method *)wp_methods.rows + row;
    printf("  %-6s %s\n", method->name, method->help);
  }
}

static int usable_cpus(void) {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : MOST_THREADS;
}

// False if there is nothing to serve; `error` is set unless the command line has been answered.
static bool parse(poptContext context, wp_config *config, wp_error *error) {
  *config = (wp_config){.serve_fd = -1, .threads = usable_cpus(), .max_taps = DEFAULT_MAX_TAPS};
  if (!wp_isa_choose(NULL, &config->isa, error)) return false;
  int option = 0;
  while ((option = poptGetNextOpt(context)) > 0) {
    if (option == HELP) print_help(context);
    if (option == VERSION) puts("warpoold " WP_VERSION);
    char *text = poptGetOptArg(context);
    bool applied = option != HELP && option != VERSION && apply_option(option, text, config, error);
    free(text);
    if (!applied) return false;
  }
  if (option < -1) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "%s: %s; see warpoold --help", poptBadOption(context, 0),
                   poptStrerror(option));
  }
  if (poptPeekArg(context)) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "unexpected argument \"%.200s\"; see warpoold --help",
                   poptPeekArg(context));
  }
  if (config->listen_count == 0 && config->serve_fd < 0) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "nothing to serve; give --listen unix:PATH");
  }
  return true;
}

// By default idle OpenMP threads spin for milliseconds, which stalls any thread that shares their CPU.
// libgomp reads its setting before main, so the program starts over with it.
static void shorten_openmp_spin(const char **argv) {
  if (getenv("GOMP_SPINCOUNT") || getenv("OMP_WAIT_POLICY")) return;
  setenv("GOMP_SPINCOUNT", "3000", 0);
  setenv("KMP_BLOCKTIME", "1", 0);
  char program[PATH_MAX];
  if (realpath("/proc/self/exe", program)) execv(program, (char *const *)argv);
}

int main(int argc, const char **argv) {
  shorten_openmp_spin(argv);
  wp_config config;
  wp_error error = {.code = WP_OK};
  poptContext context = poptGetContext("warpoold", argc, argv, options, 0);
  bool serving = parse(context, &config, &error);
  poptFreeContext(context);
  if (serving) wp_server_run(&config, &error);
  if (error.code == WP_OK) return EXIT_SUCCESS;
  fprintf(stderr, "warpoold: %s\n", error.message);
  return serving ? EXIT_FAILURE : EXIT_USAGE;
}
