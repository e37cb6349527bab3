// The pipeline of sweeps, against a peer that refuses or hangs up as a script says.
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clients/cli/workload/pipeline.h"
#include "protocol/address.h"
#include "protocol/rpc.h"
#include "tests/clients/scratch.h"

// A letter for each request: answer, overloaded, shutting_down or hang up.
static const struct {
  const char *script;
  int taken;
} plays[] = {{"aoooaa", 3}, {"ahasa", 3}, {"hhhahhhaa", 3}, {"ahhhh", 1}, {"ssss", 0}};

static void reply(int fd, uint32_t id, wp_code code) {
  wp_packer packer;
  wp_packer_init(&packer);
  if (code == WP_OK) {
    wp_pack_encoded(&packer, (char[]){(char)0x94, 1, (char)id, (char)0xc0, (char)0x80}, 5);
  } else {
    wp_reply_error(&packer, id, &(wp_error){code, "no"});
  }
  if (write(fd, packer.buffer, packer.used) < 0) _exit(1);
  wp_packer_destroy(&packer);
}

static void play(int listener, const char *script) {
  int fd = -1;
  for (uint32_t id = 0; *script; script++, id++) {
    if (fd < 0) {
      fd = accept(listener, NULL, NULL);
      id = 0;
    }
    char request[64];
    if (read(fd, request, sizeof request) <= 0) _exit(1);
    if (*script == 'a') reply(fd, id, WP_OK);
    if (*script == 'o') reply(fd, id, WP_OVERLOADED);
    if (*script == 's') reply(fd, id, WP_SHUTTING_DOWN);
    if (strchr("hs", *script)) {
      close(fd);
      fd = -1;
    }
  }
  _exit(0);
}

static json_t *next(void *taken, size_t task, const char **method) {
  *method = "plan";
  return (int)task < *(int *)taken ? NULL : json_object();
}

static bool take(void *taken, size_t task, json_t *result, bool refused) {
  (void)result;
  ck_assert(!refused);
  ck_assert_int_eq((int)task, *(int *)taken);
  ++*(int *)taken;
  return true;
}

static int listen_as_peer(void) {
  wp_address address;
  ck_assert(wp_address_parse("unix:peer", "", &address, &(wp_error){0}));
  int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  ck_assert(bind(listener, &address.any, address.length) == 0 && listen(listener, 1) == 0);
  return listener;
}

// Of three tasks.
static void assert_pipeline_takes(pid_t peer, int depth, int expected) {
  wp_session session;
  wp_session_init(&session);
  json_object_set_new(session.options, "server", json_string("unix:peer"));
  int taken = 0;
  ck_assert_int_eq(wp_pipeline_run(&session, &(wp_pipeline){&taken, 3, depth, next, take}), expected == 3);
  ck_assert_int_eq(taken, expected);
  ck_assert_int_eq(session.status, taken == 3 ? WP_EXIT_OK : WP_EXIT_NO_CONNECTION);
  int status = -1;
  ck_assert(waitpid(peer, &status, 0) == peer && status == 0);
  wp_session_free(&session);
}

START_TEST(each_call_is_taken_once_or_given_up) {
  int listener = listen_as_peer();
  pid_t peer = fork();
  if (peer == 0) play(listener, plays[_i].script);
  assert_pipeline_takes(peer, 1, plays[_i].taken);
}

// Has room for one job, whose answer it holds back for a while. Fails if it is sent more meanwhile.
static void serve_one_at_a_time(int listener, wp_code refusal) {
  int fd = accept(listener, NULL, NULL);
  char requests[256];
  if (read(fd, requests, sizeof requests) <= 0) _exit(1);  // the three come in one write
  reply(fd, 2, refusal);
  reply(fd, 1, refusal);
  static const uint32_t ids[] = {0, 3, 4};  // the refused ones come again under new ids
  for (int i = 0; i < WP_COUNT(ids); i++) {
    if (i > 0 && read(fd, requests, sizeof requests) <= 0) _exit(1);
    if (poll(&(struct pollfd){fd, POLLIN}, 1, 100) != 0) _exit(1);
    reply(fd, ids[i], WP_OK);
  }
  _exit(0);
}

START_TEST(a_call_that_lost_to_its_own_pipeline_waits_and_goes_alone) {
  int listener = listen_as_peer();
  pid_t peer = fork();
  if (peer == 0) serve_one_at_a_time(listener, _i ? WP_OVERLOADED : WP_DEADLINE_EXCEEDED);
  close(listener);
  assert_pipeline_takes(peer, 3, 3);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, each_call_is_taken_once_or_given_up, 0, WP_COUNT(plays));
  tcase_add_loop_test(tests, a_call_that_lost_to_its_own_pipeline_waits_and_goes_alone, 0, 2);
}
