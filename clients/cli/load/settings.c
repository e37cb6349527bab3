#include "clients/cli/load/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/c/json.h"
#include "clients/cli/load/chip.h"
#include "clients/cli/options/flag.h"
#include "emulator/base/numbers.h"

enum { MAX_IN_FLIGHT = 65536, OPEN_IN_FLIGHT_PER_CONNECTION = 256 };

typedef struct {
  const char *name;
  double factor;
} unit;

// Each list ends with a unit that has no name. One named "" is for a bare number.
static const unit rate_units[] = {{"", 1}, {"k", 1e3}, {0}};
static const unit ns_units[] = {{"", 1e9}, {"ms", 1e6}, {"s", 1e9}, {"m", 6e10}, {"h", 3.6e12}, {0}};
static const unit us_units[] = {{"us", 1}, {"ms", 1e3}, {"s", 1e6}, {0}};
static const unit share_units[] = {{"", 1}, {"%", 1}, {0}};

typedef struct {
  const unit *units;
  double low, high;
  const char *rule;
} quantity;

static const quantity rate = {rate_units, 1e-3, 1e7, "from 0.001 to 10000000 a second, as 500 or 20k"};
static const quantity chip_rate = {rate_units, 1e-3, 1e10,
                                   "from 0.001 to 10000000000 a second, as 500 or 20k"};
static const quantity span = {ns_units, 1e6, 3.6e15,
                              "from 1ms to 1000h, in seconds or with a unit: ms, s, m or h"};
static const quantity span_or_none = {ns_units, 0, 3.6e15,
                                      "from 0 to 1000h, in seconds or with a unit: ms, s, m or h"};
static const quantity latency = {us_units, 1e-3, 3.6e9,
                                 "above 0 and up to 3600s, with a unit: 800us, 5ms or 1s"};
static const quantity count_or_percent = {share_units, 0, 1e18, "a count or a percentage, as 10 or 0.5%"};

static const char *text_of(const json_t *options, const char *name) {
  return json_string_value(json_object_get(options, name));
}

// These three leave the value alone if the flag is absent.

static bool read_quantity(const json_t *options, const char *name, const quantity *kind, double *value,
                          wp_error *error) {
  const char *text = text_of(options, name);
  if (!text) return true;
  char *end;
  double number = strtod(text, &end);
  for (const unit *u = kind->units; u->name && end != text; u++) {
    if (strcasecmp(end + strspn(end, " "), u->name) != 0) continue;
    *value = number * u->factor;
    if (*value >= kind->low && *value <= kind->high) return true;
  }
  return wp_fail(error, WP_INVALID_ARGUMENT, "--%s is \"%.64s\"; it must be %s", wp_flag_spell(name).text,
                 text, kind->rule);
}

static bool read_count(const json_t *options, const char *name, int64_t most, int64_t *value,
                       wp_error *error) {
  if (!json_object_get(options, name)) return true;
  *value = wp_integer_at(options, name);
  char flag[sizeof(wp_flag_spelling) + 2];
  snprintf(flag, sizeof flag, "--%s", wp_flag_spell(name).text);
  return wp_check_range(flag, *value, 1, most, WP_INVALID_ARGUMENT, error);
}

static bool read_choice(const json_t *options, const char *flag, wp_names choices, int *choice,
                        wp_error *error) {
  const char *text = text_of(options, flag + strlen("--"));
  if (text) *choice = wp_name_choose(choices, flag, text, error);
  return *choice >= 0;
}

static bool refuse_host_flags(const json_t *options, wp_error *error) {
  static const struct {
    const char *name, *reason;
  } host_flags[] = {
      {"connections", "no request is sent; --chips N shares the load"},
      {"timeout", "no request is sent"},
      {"return", "there are no replies"},
      {"max_errors", "no request can fail"},
  };
  for (int i = 0; i < WP_COUNT(host_flags); i++) {
    if (!json_object_get(options, host_flags[i].name)) continue;
    return wp_fail(error, WP_INVALID_ARGUMENT, "--%s means nothing with --no-run, where %s",
                   wp_flag_spell(host_flags[i].name).text, host_flags[i].reason);
  }
  return true;
}

static bool check_combination(const json_t *options, bool no_run, wp_error *error) {
  if (no_run && !refuse_host_flags(options, error)) return false;
  bool has_rate = json_object_get(options, "rate"), ramp = json_object_get(options, "ramp");
  const char *problem = NULL;
  if (ramp && has_rate) {
    problem = "--ramp chooses its own rates; leave out --rate";
  } else if (ramp && !no_run && json_object_get(options, "requests")) {
    problem = "--ramp tries each rate for --duration; leave out --requests";
  } else if (no_run && (ramp || has_rate) && json_object_get(options, "in_flight")) {
    problem = "--in-flight means nothing in an open loop with --no-run, where the chips' queue has no bound";
  } else if (ramp && !json_object_get(options, "max_p99")) {
    problem = "--ramp needs a target, such as --max-p99 5ms";
  } else if (!ramp && !has_rate && json_object_get(options, "arrivals")) {
    problem = "--arrivals is for an open loop; add --rate or --ramp";
  }
  return !problem || wp_fail(error, WP_INVALID_ARGUMENT, "%s", problem);
}

static const quantity *rates_of(const wp_load_settings *settings) {
  return settings->no_run ? &chip_rate : &rate;
}

static bool read_traffic(const json_t *options, wp_load_settings *settings, wp_error *error) {
  wp_phase *phase = &settings->phase;
  enum { FIXED, POISSON };
  static const char *const patterns[] = {[FIXED] = "fixed", [POISSON] = "poisson"};
  int pattern = FIXED;
  int64_t connections = 1, chips = 1;
  if (!read_quantity(options, "rate", rates_of(settings), &phase->traffic.rate, error) ||
      !read_count(options, "chips", WP_MAX_CHIPS, &chips, error) ||
      !read_choice(options, "--arrivals", WP_NAMES(patterns), &pattern, error) ||
      !read_count(options, "connections", WP_MAX_CONNECTIONS, &connections, error)) {
    return false;
  }
  bool open = settings->ramp || wp_traffic_is_open(&phase->traffic);
  int64_t in_flight = (settings->no_run ? chips : connections) * (open ? OPEN_IN_FLIGHT_PER_CONNECTION : 1);
  if (!read_count(options, "in_flight", MAX_IN_FLIGHT, &in_flight, error)) return false;
  settings->chips = (int)chips;
  phase->lane_count = (int)connections;
  phase->traffic.in_flight = (int)in_flight;
  phase->traffic.poisson = pattern == POISSON;
  phase->traffic.seed = (uint64_t)wp_integer_at(options, "seed");
  return true;
}

static bool read_times(const json_t *options, wp_load_settings *settings, wp_error *error) {
  wp_phase *phase = &settings->phase;
  double duration_ns = settings->ramp ? 1e9 : 5e9, timeout_ns = 30e9;
  if (!read_quantity(options, "duration", &span, &duration_ns, error)) return false;
  bool timed = json_object_get(options, "duration");
  double warmup_ns = settings->no_run ? 0 : fmin(duration_ns / 10, 1e9);
  phase->count = settings->no_run && !timed ? WP_USUAL_ARRIVALS : INT64_MAX;
  if (!read_quantity(options, "warmup", &span_or_none, &warmup_ns, error) ||
      !read_quantity(options, "timeout", &span, &timeout_ns, error) ||
      !read_count(options, "requests", INT64_MAX, &phase->count, error)) {
    return false;
  }
  bool by_count = !timed && (settings->no_run || json_object_get(options, "requests"));
  phase->duration_ns = by_count ? INT64_MAX : llround(duration_ns);
  phase->grace_ns = 1000000000;
  phase->timeout_ns = llround(timeout_ns);
  settings->warmup_ns = llround(warmup_ns);
  return true;
}

static bool read_thresholds(const json_t *options, wp_load_settings *settings, wp_error *error) {
  const char *errors = text_of(options, "max_errors");
  settings->errors_in_percent = errors && strchr(errors, '%');
  return read_quantity(options, "max_p99", &latency, &settings->max_p99_us, error) &&
         read_quantity(options, "min_rate", rates_of(settings), &settings->min_rate, error) &&
         read_quantity(options, "max_errors", &count_or_percent, &settings->max_errors, error);
}

bool wp_load_settings_read(const json_t *options, wp_load_settings *settings, wp_error *error) {
  static const char *const forms[] = {"none", "digest", "tensors"};
  *settings = (wp_load_settings){.ramp = json_object_get(options, "ramp") != NULL,
                                 .no_run = json_object_get(options, "no_run") != NULL};
  int form = 0;
  if (!read_choice(options, "--return", WP_NAMES(forms), &form, error)) return false;
  settings->returns = forms[form];
  return check_combination(options, settings->no_run, error) && read_traffic(options, settings, error) &&
         read_times(options, settings, error) && read_thresholds(options, settings, error);
}
