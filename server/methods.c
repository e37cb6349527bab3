#include "server/methods.h"

#include "server/methods/analysis.h"
#include "server/methods/check.h"
#include "server/methods/check_operands.h"
#include "server/methods/control.h"
#include "server/methods/launch.h"
#include "server/methods/plan.h"
#include "server/methods/run.h"
#include "server/methods/segments.h"
#include "server/methods/tensors.h"
#include "server/methods/workloads.h"

static bool answer_info(wp_connection *connection, const wp_request *request, wp_error *error) {
  return wp_method_info(connection, request, wp_methods, error);
}

static const wp_method methods[] = {
    {"auth", wp_method_auth, WP_METHOD_AUTHENTICATES, "give the token; a TCP connection's first request"},
    {"info", answer_info, WP_METHOD_ANSWERS, "describe the daemon, what it emulates, and its limits"},
    {"describe", wp_method_describe, WP_METHOD_ANSWERS,
     "describe an operator's planners and tilings on a chip"},
    {"stats", wp_method_stats, WP_METHOD_ANSWERS, "report queues, memory, counts and latencies"},
    {"plan", wp_method_plan, WP_METHOD_ANSWERS, "choose a job's strategy and tiling"},
    {"run", wp_method_run, WP_METHOD_WORKS, "plan a job and run it"},
    {"launch", wp_method_launch, WP_METHOD_WORKS, "run a SIMT kernel that a client has compiled"},
    {"profile", wp_method_profile, WP_METHOD_WORKS,
     "count a job's work and estimate its device time, without data"},
    {"tune", wp_method_tune, WP_METHOD_WORKS, "search for the tiling with the least estimated device time"},
    {"tune_rules", wp_method_tune_rules, WP_METHOD_WORKS,
     "search the planner's rules for a workload's least estimated device time"},
    {"check", wp_method_check, WP_METHOD_WORKS,
     "compare a real build's tiling with the plan, find its hazards, and run it checked"},
    {"compare", wp_method_compare, WP_METHOD_WORKS,
     "estimate jobs under several variants, and say which differences hold"},
    {"calibrate", wp_method_calibrate, WP_METHOD_WORKS, "fit the timing constants to measured times"},
    {"suggest", wp_method_suggest, WP_METHOD_WORKS, "choose jobs that are worth measuring for that"},
    {"check_operands", wp_method_check_operands, WP_METHOD_ANSWERS,
     "try a vector instruction against the operand rules"},
    {"cancel", wp_method_cancel, WP_METHOD_RELEASES, "stop a request of this connection"},
    {"put", wp_method_put, WP_METHOD_WORKS, "keep a tensor in the daemon, whole or in chunks"},
    {"get", wp_method_get, WP_METHOD_ANSWERS, "fetch a resident tensor, whole or in chunks"},
    {"free", wp_method_free, WP_METHOD_RELEASES, "drop a resident tensor or a segment"},
    {"segment", wp_method_segment, WP_METHOD_WORKS, "share memory with a client on a Unix socket"},
};

const wp_names wp_methods = {methods, sizeof methods[0], WP_COUNT(methods)};

const wp_method *wp_method_named(const msgpack_object *name, wp_error *error) {
  for (const wp_method *method = methods; method < methods + WP_COUNT(methods); method++) {
    if (wp_value_is(name, method->name)) return method;
  }
  wp_error_set(error, WP_UNKNOWN_METHOD, "method is %s", wp_format_value(name).text);
  wp_error_append_names(error, "; it must be one of", wp_methods);
  return NULL;
}
