#include "server/config.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/base/command_line.h"
#include "server/log.h"
#include "server/machine.h"

enum { MOST_THREADS = 1024, LEAST_MEMORY = 8 << 20 };

#define AT(field) offsetof(wp_config, field)

// clang-format off
static const wp_setting settings[] = {
  {"threads",       "threads",         AT(threads),         0,             1, MOST_THREADS, "host threads for kernels (default: one per usable CPU, or OMP_NUM_THREADS)"},
  {"memory_bytes",  "memory",          AT(memory_bytes),    0,  LEAST_MEMORY, INT64_MAX / 4, "memory budget, such as 8G (default: half of the machine's or cgroup's)"},
  {"taps",          "max-taps",        AT(max_taps),        1000000000000, 1, INT64_MAX, "refuse a run that visits more elements (default: 1e12)"},
  {"connections",   "max-connections", AT(max_connections), 4096,          1, 1 << 20,   "connections served at once (default: 4096)"},
  {"in_flight",     "max-in-flight",   AT(max_in_flight),   4096,          1, 1 << 16,   "unanswered requests of one connection (default: 4096)"},
  {"deadline_ms",   "deadline-ms",     AT(deadline_ms),     600000,        1, INT32_MAX, "deadline of a request that gives none (default: 600000)"},
  {"queue_wait_ms", "queue-wait-ms",   AT(queue_wait_ms),   1000,          0, INT32_MAX, "push back for this long before answering overloaded (default: 1000)"},
  {"auth_ms",       "auth-ms",         AT(auth_ms),         5000,          1, INT32_MAX, "time that a TCP peer has to authenticate (default: 5000)"},
  {"stall_ms",      "stall-ms",        AT(stall_ms),        30000,         1, INT32_MAX, "time after which an unfinished upload expires (default: 30000)"},
  {"drain_ms",      "drain-ms",        AT(drain_ms),        10000,         0, INT32_MAX, "time that accepted jobs get after SIGTERM (default: 10000)"},
};
// clang-format on

const wp_names wp_settings = {settings, sizeof settings[0], WP_COUNT(settings)};

enum {
  LISTEN,
  SERVE_FD,
  TOKEN_FILE,
  TLS_CERT,
  TLS_KEY,
  ISA,
  NO_FUSED,
  LOG_LEVEL,
  VERSION,
  HELP,
  FIRST_SETTING
};

static const wp_option other_options[FIRST_SETTING] = {
    [LISTEN] = {"listen", "ADDRESS", "serve on unix:PATH, tcp:HOST:PORT or tls:HOST:PORT; may be repeated"},
    [SERVE_FD] = {"serve-fd", "N", "serve an inherited, connected socket, and exit when it closes"},
    [TOKEN_FILE] = {"token-file", "FILE", "the secret that TCP clients must give"},
    [TLS_CERT] = {"tls-cert", "FILE", "certificate chain, in PEM, for every TCP listener"},
    [TLS_KEY] = {"tls-key", "FILE", "its private key"},
    [ISA] = {"isa", "NAME", "avx512, avx2 or portable (default: the fastest that this host has)"},
    [NO_FUSED] = {"no-fused", NULL, "execute kernels on the virtual device in fast runs too; much slower"},
    [LOG_LEVEL] = {"log-level", "LEVEL", "error, warn, info (default) or debug"},
    [VERSION] = {"version", NULL, "print the version"},
    [HELP] = {"help", NULL, "print this help"},
};

// K, M, G or T, with or without B or iB, stand for powers of 1024. 0 for any other suffix.
static int64_t unit_bytes(const char *suffix) {
  static const char letters[] = "KMGT";
  const char *letter = *suffix ? strchr(letters, toupper((unsigned char)*suffix)) : NULL;
  if (!letter) return 0;
  const char *rest = suffix + 1;
  if (*rest && strcasecmp(rest, "B") != 0 && strcasecmp(rest, "iB") != 0) return 0;
  return INT64_C(1024) << 10 * (letter - letters);
}

// Takes 1e12 as well as plain digits. Memory may have a unit, and then a fraction.
static bool parse_number(const char *text, const char *flag, int64_t low, int64_t high, int64_t *number,
                         wp_error *error) {
  char *end = NULL;
  long double value = strtold(text, &end);
  const int64_t unit = strcmp(flag, "memory") == 0 ? unit_bytes(end) : 0;
  if (unit) value *= (long double)unit;
  const bool in_range = end != text && value >= low && value <= high;
  if (!in_range || (!unit && (*end || value != (int64_t)value))) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "--%s is \"%.64s\"; it must be an integer from %ld to %ld",
                   flag, text, low, high);
  }
  *number = (int64_t)value;
  return true;
}

static bool parse_serve_fd(const char *text, wp_config *config, wp_error *error) {
  int64_t fd = 0;
  if (!parse_number(text, "serve-fd", 0, INT32_MAX, &fd, error)) return false;
  struct sockaddr_storage peer = {0};
  if (getpeername((int)fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) != 0 ||
      peer.ss_family != AF_UNIX) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "--serve-fd is %d; it must be a connected socket, of the Unix kind", (int)fd);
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

static bool apply_option(int option, const char *text, wp_config *config, int *log_level, wp_error *error) {
  switch (option) {
    case LISTEN: return add_listener(text, config, error);
    case SERVE_FD: return parse_serve_fd(text, config, error);
    case TOKEN_FILE: config->token_file = text; return true;
    case TLS_CERT: config->tls_cert = text; return true;
    case TLS_KEY: config->tls_key = text; return true;
    case ISA: return wp_isa_choose(text, &config->isa, error);
    case NO_FUSED: config->no_fused = true; return true;
    case LOG_LEVEL:
      *log_level = wp_name_choose(wp_log_levels, "--log-level", text, error);
      return *log_level >= 0;
    default: break;
  }
  const wp_setting *setting = &settings[option - FIRST_SETTING];
  return parse_number(text, setting->flag, setting->low, setting->high,
                      (int64_t *)((char *)config + setting->offset), error);
}

static void ask_the_machine(wp_config *config) {
  wp_machine_share allowance = wp_machine_allowance();
  if (!config->threads) config->threads = wp_min(allowance.cpus, MOST_THREADS);
  if (!config->memory_bytes) config->memory_bytes = wp_max(allowance.memory_bytes / 2, LEAST_MEMORY);
}

static bool parse(wp_command_line *line, void (*print_more_help)(void), wp_config *config, wp_error *error) {
  int log_level = -1;
  const char *text = NULL;
  for (int option; (option = wp_command_line_next(line, &text, error)) != WP_LINE_END;) {
    if (option == HELP) {
      puts("Usage: warpoold [OPTION...]");
      wp_command_line_print_options(line, stdout);
      print_more_help();
      return false;
    }
    if (option == VERSION) {
      puts("warpoold " WP_VERSION);
      return false;
    }
    if (option == WP_OPERAND)
      return wp_fail(error, WP_INVALID_ARGUMENT, "unexpected argument \"%.200s\"; see warpoold --help", text);
    if (option < 0 || !apply_option(option, text, config, &log_level, error)) return false;
  }
  if (config->listen_count == 0 && config->serve_fd < 0) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "nothing to serve; give --listen unix:PATH");
  }
  // A private daemon shares its client's terminal.
  if (log_level < 0) log_level = config->serve_fd >= 0 ? WP_LOG_ERROR : WP_LOG_INFO;
  wp_log_set_level(log_level);
  ask_the_machine(config);
  return true;
}

bool wp_config_parse(const char *const *words, void (*print_more_help)(void), wp_config *config,
                     wp_error *error) {
  *config = (wp_config){.serve_fd = -1};
  wp_option options[FIRST_SETTING + WP_COUNT(settings)];
  memcpy(options, other_options, sizeof other_options);
  for (int i = 0; i < WP_COUNT(settings); i++) {
    *(int64_t *)((char *)config + settings[i].offset) = settings[i].fallback;
    options[FIRST_SETTING + i] = (wp_option){settings[i].flag, "N", settings[i].help};
  }
  wp_command_line line = {options, WP_COUNT(options), words};
  return wp_isa_choose(NULL, &config->isa, error) && parse(&line, print_more_help, config, error);
}
