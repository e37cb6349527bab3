#include "clients/cli/load/generator.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>

#include "clients/c/text.h"
#include "emulator/base/numbers.h"

// A signal that comes just before a sleep is noticed after this long at most.
enum { LONGEST_SLEEP_NS = 100000000 };

typedef struct {
  bool used;
  uint32_t id;
  int64_t planned_ns;
} pending;

// Times count from the start of the phase.
typedef struct {
  const wp_phase *phase;
  wp_measurement *result;
  wp_arrivals next;
  int64_t start_ns, now_ns;
  int64_t heard_ns;  // the last reply, or the send that ended an idle time
  int64_t room_ns;   // when the limit on requests in flight last stopped holding them back
  int in_flight, turn;
  size_t lane_slots;  // a power of two, and at least twice what a lane has in flight
  pending *slots;
} generator;

static volatile sig_atomic_t interrupted;

static void note_signal(int number) { interrupted = number; }

void wp_generator_catch_signals(void) {
  struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}

static int64_t read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void update_time(generator *g) { g->now_ns = read_clock(CLOCK_MONOTONIC) - g->start_ns; }

static bool is_open(const generator *g) { return wp_traffic_is_open(&g->phase->traffic); }

static bool has_room(const generator *g) { return g->in_flight < g->phase->traffic.in_flight; }

static bool is_planned(const generator *g) {
  return g->next.number < g->phase->count && g->next.time_ns < g->phase->duration_ns;
}

static bool has_more_to_send(const generator *g) {
  return is_planned(g) && g->now_ns < wp_add_sat(g->phase->duration_ns, is_open(g) ? g->phase->grace_ns : 0);
}

// The slot of a request in flight, or else a free one. Ids are consecutive, so the first try nearly always
// hits.
static pending *find_slot(const generator *g, int lane, uint32_t id, bool used) {
  pending *slots = g->slots + (size_t)lane * g->lane_slots;
  for (size_t step = 0; step < g->lane_slots; step++) {
    pending *slot = &slots[(id + step) & (g->lane_slots - 1)];
    if (slot->used == used && (!used || slot->id == id)) return slot;
  }
  return NULL;
}

static void count_errors(wp_measurement *result, const warpool_error *error, int64_t count) {
  result->failed += count;
  json_t *earlier = json_object_get(result->errors, error->code);
  json_object_set_new(result->errors, error->code, json_integer(json_integer_value(earlier) + count));
  if (!earlier) json_object_set_new(result->messages, error->code, wp_json_text(error->message));
}

static void give_up(generator *g, wp_ending ending, const warpool_error *error) {
  g->result->ending = ending;
  count_errors(g->result, error, wp_max(g->in_flight, 1));  // with none in flight, a send failed
}

// Lanes take turns, but one that has its share in flight is passed over.
static int choose_lane(generator *g) {
  const wp_phase *phase = g->phase;
  size_t share = (size_t)wp_ceil_div(phase->traffic.in_flight, phase->lane_count);
  do {
    g->turn = (g->turn + 1) % phase->lane_count;
  } while (warpool_in_flight(phase->lanes[g->turn].client) >= share);
  return g->turn;
}

static void send_next(generator *g) {
  int lane = choose_lane(g);
  const wp_lane *chosen = &g->phase->lanes[lane];
  uint32_t id = 0;
  warpool_error error;
  if (warpool_enqueue(chosen->client, chosen->requests[g->next.job], &id, &error) != WARPOOL_OK) {
    give_up(g, WP_DISCONNECTED, &error);
    return;
  }
  int64_t planned_ns = is_open(g) ? g->next.time_ns : g->now_ns;
  *find_slot(g, lane, id, false) = (pending){true, id, planned_ns};
  wp_histogram_add(&g->result->lag, g->now_ns - wp_max(planned_ns, g->room_ns));
  if (g->in_flight == 0) g->heard_ns = g->now_ns;
  g->in_flight++;
  g->result->sent++;
  wp_arrivals_advance(&g->next);
}

static void send_due(generator *g) {
  while (g->result->ending == WP_FINISHED && has_more_to_send(g) && has_room(g) &&
         g->next.time_ns <= g->now_ns) {
    send_next(g);
  }
  for (int lane = 0; lane < g->phase->lane_count; lane++) warpool_flush(g->phase->lanes[lane].client);
}

// `refusal` is NULL if the job ran.
static void record_reply(generator *g, int lane, const warpool_reply *reply, const warpool_error *refusal) {
  pending *slot = find_slot(g, lane, warpool_reply_id(reply), true);
  if (!slot) return;
  update_time(g);
  if (!has_room(g)) g->room_ns = g->now_ns;
  slot->used = false;
  g->in_flight--;
  g->heard_ns = g->now_ns;
  wp_measurement *result = g->result;
  if (refusal) {
    count_errors(result, refusal, 1);
    return;
  }
  result->completed++;
  wp_histogram_add(&result->latency, g->now_ns - slot->planned_ns);
  wp_histogram_add(&result->queue, warpool_reply_integer(reply, "timing.queue_ns", 0));
  wp_histogram_add(&result->run, warpool_reply_integer(reply, "timing.run_ns", 0));
}

static void receive_ready(generator *g, int lane) {
  warpool_client *client = g->phase->lanes[lane].client;
  while (warpool_in_flight(client) > 0) {
    warpool_reply *reply = NULL;
    warpool_error error;
    warpool_status status = warpool_receive(client, 0, &reply, &error);
    if (status == WARPOOL_DISCONNECTED) give_up(g, WP_DISCONNECTED, &error);
    if (!reply) return;
    record_reply(g, lane, reply, status == WARPOOL_OK ? NULL : &error);
    warpool_reply_free(reply);
  }
}

static struct timespec time_to_sleep(const generator *g) {
  int64_t ns = LONGEST_SLEEP_NS;
  if (has_more_to_send(g) && has_room(g)) ns = wp_clamp(g->next.time_ns - g->now_ns, 0, ns);
  return (struct timespec){.tv_nsec = ns};
}

static void await_replies(generator *g) {
  struct pollfd watched[WP_MAX_CONNECTIONS];
  int count = g->phase->lane_count;
  for (int lane = 0; lane < count; lane++) {
    const warpool_client *client = g->phase->lanes[lane].client;
    watched[lane] =
        (struct pollfd){warpool_in_flight(client) ? warpool_descriptor(client) : -1, warpool_events(client)};
  }
  update_time(g);
  struct timespec sleep = time_to_sleep(g);
  ppoll(watched, (nfds_t)count, &sleep, NULL);
  for (int lane = 0; lane < count && g->result->ending == WP_FINISHED; lane++) {
    if (watched[lane].revents) receive_ready(g, lane);
  }
  update_time(g);
}

static bool goes_on(generator *g) {
  static const warpool_error silence = {WARPOOL_TIMEOUT, "timeout", "no reply came within --timeout"};
  if (g->result->ending != WP_FINISHED || (g->in_flight == 0 && !has_more_to_send(g))) return false;
  if (interrupted) {
    g->result->ending = WP_INTERRUPTED;
  } else if (g->in_flight > 0 && g->now_ns - g->heard_ns > g->phase->timeout_ns) {
    give_up(g, WP_TIMED_OUT, &silence);
  }
  return g->result->ending == WP_FINISHED;
}

// Leaving these out would hide the very requests that waited longest.
static void record_leftovers(generator *g) {
  wp_measurement *result = g->result;
  for (size_t i = 0; i < (size_t)g->phase->lane_count * g->lane_slots; i++) {
    if (g->slots[i].used) wp_histogram_add(&result->latency, g->now_ns - g->slots[i].planned_ns);
  }
  for (; is_open(g) && is_planned(g) && g->next.time_ns <= g->now_ns; wp_arrivals_advance(&g->next)) {
    result->unsent++;
    wp_histogram_add(&result->latency, g->now_ns - g->next.time_ns);
  }
}

// An open loop that keeps up ends a little early, since it does not wait out the gap after its last request.
static int64_t elapsed_ns(const generator *g) {
  if (g->result->ending != WP_FINISHED) return g->now_ns;
  return wp_max(g->now_ns, wp_min(g->next.time_ns, g->phase->duration_ns));
}

static void run_phase(generator *g) {
  prctl(PR_SET_TIMERSLACK, 1UL);  // the default would add 50 us to every open-loop latency
  int64_t cpu_before_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
  g->start_ns = read_clock(CLOCK_MONOTONIC);
  while (goes_on(g)) {
    send_due(g);
    await_replies(g);
  }
  g->result->cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
  record_leftovers(g);
  g->result->elapsed_ns = wp_max(elapsed_ns(g), 1);
}

wp_measurement *wp_generate(const wp_phase *phase) {
  generator g = {.phase = phase, .next = wp_arrivals_start(&phase->traffic), .lane_slots = 2};
  while ((int64_t)g.lane_slots < 2 * wp_ceil_div(phase->traffic.in_flight, phase->lane_count))
    g.lane_slots *= 2;
  g.slots = calloc((size_t)phase->lane_count * g.lane_slots, sizeof *g.slots);
  g.result = g.slots ? calloc(1, sizeof *g.result) : NULL;
  if (g.result) {
    g.result->errors = json_object();
    g.result->messages = json_object();
    run_phase(&g);
  }
  free(g.slots);
  return g.result;
}

void wp_measurement_free(wp_measurement *measurement) {
  if (!measurement) return;
  json_decref(measurement->errors);
  json_decref(measurement->messages);
  free(measurement);
}
