#include "clients/cli/view/views.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "clients/cli/view/bars.h"
#include "clients/cli/view/figures.h"
#include "clients/cli/view/table.h"
#include "clients/cli/view/verdict.h"
#include "emulator/base/numbers.h"

enum { MOST_BARS = 16 };

static wp_bar time_bar(const char *label, double us, double whole_us) {
  wp_bar bar = {.to = whole_us > 0 ? us / whole_us : 0};
  snprintf(bar.label, sizeof bar.label, "%s", label);
  snprintf(bar.figure, sizeof bar.figure, "%s", wp_format_time(us).text);
  return bar;
}

void wp_print_estimate(FILE *out, const json_t *profile) {
  static const struct {
    const char *key, *label;
  } parts[] = {{"launch_us", "launch"},      {"memory_us", "memory"},    {"load_us", "load pipe"},
               {"vector_us", "vector pipe"}, {"store_us", "store pipe"}, {"simt_us", "SIMT"},
               {"scalar_us", "scalar"}};
  const json_t *estimate = json_object_get(profile, "estimate");
  double whole_us = wp_real_at(estimate, "time_us");
  wp_print_line(out, "estimated device time: %s, bound by %s", wp_format_estimate(estimate).text,
                wp_text_at(estimate, "bound"));
  wp_bar bars[WP_COUNT(parts)];
  int count = 0;
  for (int i = 0; i < WP_COUNT(parts); i++) {
    double us = wp_real_at(estimate, parts[i].key);
    if (us > 0) bars[count++] = time_bar(parts[i].label, us, whole_us);
  }
  wp_print_bars(out, bars, count);
  json_t *notes =
      json_pack("[[s][o][s]]", "The range has every uncertain constant at its best, then at its worst.",
                json_sprintf("Parts may overlap. Pipes are those of core %lld, the slowest.",
                             wp_integer_at(estimate, "slowest_core")),
                wp_text_at(estimate, "note"));
  wp_print_table(out, 2, notes);
}

// Counters whose names start with the same word are a group.
static bool group_is_zero(json_t *counters, const char *member) {
  size_t length = strcspn(member, "_") + 1;
  const char *name;
  json_t *value;
  json_object_foreach(counters, name, value) {
    if (strncmp(name, member, length) == 0 && json_number_value(value) != 0) return false;
  }
  return true;
}

void wp_print_counters(FILE *out, const json_t *profile) {
  json_t *counters = json_object_get(profile, "counters");
  const char *name;
  json_t *value;
  int width = 0;
  json_object_foreach(counters, name, value) {
    width = (int)wp_max(width, (int64_t)strlen(wp_format_counter(value).text));
  }
  json_t *shown = json_object();
  json_object_foreach(counters, name, value) {
    if (!group_is_zero(counters, name))
      json_object_set_new(shown, name, json_sprintf("%*s", width, wp_format_counter(value).text));
  }
  wp_print_section(
      out,
      json_is_true(json_object_get(profile, "exact")) ? "counters (exact)" : "counters (sampled, not exact)",
      shown);
  json_decref(shown);
}

static double core_time(const json_t *cores, size_t i) {
  return wp_real_at(json_array_get(cores, i), "time_us");
}

// Where the cores that look like `first` end.
static size_t run_end(const json_t *cores, size_t first) {
  wp_figure time = wp_format_time(core_time(cores, first));
  size_t end = first + 1;
  while (end < json_array_size(cores) && strcmp(wp_format_time(core_time(cores, end)).text, time.text) == 0)
    end++;
  return end;
}

static double longest_time(const json_t *cores, size_t first, size_t end) {
  double longest = 0;
  for (size_t i = first; i < end; i++) longest = fmax(longest, core_time(cores, i));
  return longest;
}

static wp_bar cores_bar(const json_t *cores, size_t first, size_t end) {
  wp_bar bar = time_bar("", longest_time(cores, first, end), longest_time(cores, 0, json_array_size(cores)));
  json_int_t low = wp_integer_at(json_array_get(cores, first), "core");
  json_int_t high = wp_integer_at(json_array_get(cores, end - 1), "core");
  if (low == high) {
    snprintf(bar.label, sizeof bar.label, "%d", (int)low);
  } else {
    snprintf(bar.label, sizeof bar.label, "%d-%d", (int)low, (int)high);
  }
  return bar;
}

// A bar for each run of equal cores; with too many runs, for each of MOST_BARS even ranges.
static void print_cores(FILE *out, const json_t *cores, json_int_t chip_cores) {
  size_t total = json_array_size(cores);
  int runs = 0;
  for (size_t first = 0; first < total; first = run_end(cores, first)) runs++;
  json_int_t busy = 0;
  for (size_t i = 0; i < total; i++) busy += core_time(cores, i) > 0;
  wp_bar bars[MOST_BARS];
  int count = 0;
  for (size_t first = 0, end = 0; first < total; first = end) {
    end = runs > MOST_BARS ? total * (size_t)(count + 1) / MOST_BARS : run_end(cores, first);
    bars[count++] = cores_bar(cores, first, end);
  }
  fprintf(out, "\nestimated time per core (%lld of %lld busy%s)\n", busy, chip_cores,
          runs > MOST_BARS ? "; the slowest of each range" : "");
  wp_print_bars(out, bars, count);
}

static wp_bar buffer_bar(const char *name, json_int_t offset, json_int_t bytes, json_int_t ub_bytes) {
  wp_bar bar = {.from = (double)offset / (double)ub_bytes, .to = (double)(offset + bytes) / (double)ub_bytes};
  snprintf(bar.label, sizeof bar.label, "%s", name);
  snprintf(bar.figure, sizeof bar.figure, "%s B", wp_format_count(bytes).text);
  return bar;
}

static void print_ub_map(FILE *out, const json_t *buffers, json_int_t ub_bytes) {
  int count = (int)wp_min((int64_t)json_array_size(buffers), MOST_BARS);
  if (count == 0 || ub_bytes <= 0) return;
  json_int_t used = 0;
  for (size_t i = 0; i < json_array_size(buffers); i++) {
    const json_t *buffer = json_array_get(buffers, i);
    used = wp_max(used, wp_integer_at(buffer, "offset") + wp_integer_at(buffer, "bytes"));
  }
  // A planner that ignores ub_bytes may use more.
  const json_int_t whole = wp_max(used, ub_bytes), lesser = wp_min(used, ub_bytes);
  wp_bar bars[MOST_BARS + 1];
  for (int i = 0; i < count; i++) {
    const json_t *buffer = json_array_get(buffers, (size_t)i);
    bars[i] = buffer_bar(wp_text_at(buffer, "name"), wp_integer_at(buffer, "offset"),
                         wp_integer_at(buffer, "bytes"), whole);
  }
  bars[count++] = buffer_bar(used > ub_bytes ? "(overrun)" : "(free)", lesser, whole - lesser, whole);
  fprintf(out, "\nUB map (%s of %s bytes)\n", wp_format_count(used).text, wp_format_count(ub_bytes).text);
  wp_print_bars(out, bars, count);
}

void wp_name_users_kernel(json_t *shown, const json_t *plan) {
  const json_t *source = json_object_get(plan, "source");
  if (!source) return;
  json_object_set_new(shown, "strategy",
                      json_sprintf("%s, with the user's kernel %s", wp_text_at(plan, "strategy"),
                                   wp_text_at(source, "entry")));
}

static void print_plan(FILE *out, const json_t *plan) {
  json_t *shown = json_object();
  wp_copy_fields(shown, plan,
                 (const char *[]){"name", "op", "strategy", "planned_as", "note", "notes", "tiling_key",
                                  "block_dim", "double_buffer", "threads", "index_bits", "override", NULL});
  if (json_array_size(json_object_get(plan, "hazards")) > 0)
    wp_copy_fields(shown, plan, (const char *[]){"hazards", NULL});
  wp_name_users_kernel(shown, plan);
  wp_print_section(out, "plan", shown);
  json_decref(shown);
}

void wp_print_profile(FILE *out, json_t *profile) {
  const json_t *plan = json_object_get(profile, "plan");
  wp_print_estimate(out, profile);
  print_plan(out, plan);
  wp_print_counters(out, profile);
  print_cores(out, json_object_get(profile, "per_core"), wp_integer_at(plan, "cores"));
  print_ub_map(out, json_object_get(profile, "ub_map"), wp_integer_at(plan, "ub_bytes"));
  const char *trace = wp_text_at(profile, "trace");
  if (!*trace) return;
  fputc('\n', out);
  wp_print_line(out, "timeline saved to %s", trace);
}
