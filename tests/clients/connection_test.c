// libwarpool against a peer that the test plays, for what a healthy daemon does not do on demand.
#include <poll.h>
#include <unistd.h>

#include "protocol/address.h"
#include "protocol/rpc.h"
#include "tests/clients/library_calls.h"

static warpool_request *request;
static warpool_reply *reply;
static int peer;

static void connect_to_peer(void) {
  wp_address address;
  ck_assert(wp_address_parse("unix:peer", "", &address, &(wp_error){0}));
  int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  ck_assert(bind(listener, &address.any, address.length) == 0 && listen(listener, 1) == 0);
  connect_client(&(warpool_options){.address = "unix:peer"});
  peer = accept(listener, NULL, NULL);
  close(listener);
  request = warpool_request_new("info", NULL, NULL, 0, &error);
}

static void disconnect(void) {
  warpool_close(client);
  warpool_request_free(request);
  warpool_reply_free(reply);
}

static void say(const char *bytes, size_t count) {
  ck_assert_int_eq(write(peer, bytes, count), (ssize_t)count);
}

static void answer(char id, char result) { say((char[]){(char)0x94, 1, id, (char)0xc0, result}, 5); }

static void refuse(uint32_t id) {
  wp_packer packer;
  wp_packer_init(&packer);
  wp_reply_error(&packer, id, &(wp_error){WP_TOO_LARGE, "no room"});
  say(packer.buffer, packer.used);
  wp_packer_destroy(&packer);
}

START_TEST(a_call_keeps_other_replies_for_later) {
  warpool_send(client, request, NULL, NULL);
  answer(0, 10);
  answer(1, 11);
  ck_assert_int_eq(warpool_call(client, request, &reply, &error), WARPOOL_OK);
  ck_assert_int_eq(warpool_reply_integer(reply, "", -1), 11);
  warpool_reply_free(reply);
  ck_assert_int_eq(poll(&(struct pollfd){warpool_descriptor(client), warpool_events(client)}, 1, 0), 1);
  ck_assert_int_eq(warpool_receive(client, 0, &reply, &error), WARPOOL_OK);
  ck_assert_int_eq(warpool_reply_integer(reply, "", -1), 10);
  ck_assert_uint_eq(warpool_in_flight(client), 0);
}

START_TEST(a_time_out_loses_nothing) {
  warpool_send(client, request, NULL, NULL);
  const char message[] = "\x94\x01\x00\xc0\x81\xa1k\x92\x07\xa2hi";
  for (size_t i = 0; i < sizeof message - 1; i++) {
    ck_assert_int_eq(warpool_receive(client, (int)i % 2, &reply, &error), WARPOOL_TIMEOUT);
    say(message + i, 1);
  }
  ck_assert_int_eq(warpool_receive(client, 0, &reply, &error), WARPOOL_OK);
  ck_assert_str_eq(warpool_reply_json(reply), "{\"k\":[7,\"hi\"]}");
  ck_assert_int_eq(warpool_reply_integer(reply, "k.0", -1), 7);
  ck_assert_int_eq(warpool_reply_integer(reply, "k.1", -1), -1);
  ck_assert_int_eq(warpool_reply_integer(reply, "k.2", -1), -1);
  ck_assert_int_eq(warpool_reply_integer(reply, "k.0.x", -1), -1);
}

START_TEST(what_json_cannot_hold_is_text_or_null_or_left_out) {
  static const char message[] =
      "\x94\x01\x00\xc0\x85"
      "\xa1u\xcf\x80\0\0\0\0\0\0\0"  // 2^63
      "\xa1n\xca\x7f\xc0\0\0"        // NaN
      "\xa1t\xa1\xff"                // a text that is not UTF-8
      "\xa1\xff\x01"                 // such a key
      "\xa1z\xc4\x01!";              // a bin
  say(message, sizeof message - 1);
  reply = call(WARPOOL_OK, "info", NULL, NULL);
  ck_assert_str_eq(warpool_reply_json(reply), "{\"u\":\"9223372036854775808\",\"n\":null,\"t\":null}");
}

START_TEST(a_broken_peer_is_a_lost_connection) {
  if (_i == 0) close(peer);
  if (_i == 1) say("HTTP/1.1 400", 12);
  if (_i == 2) refuse(WP_NO_MSGID);
  ck_assert_int_eq(warpool_call(client, request, &reply, &error), WARPOOL_DISCONNECTED);
  assert_contains(error.message, _i == 2 ? "no room" : "lost the connection");
  ck_assert_int_eq(warpool_send(client, request, NULL, NULL), WARPOOL_DISCONNECTED);
}

START_TEST(an_early_refusal_ends_the_use_of_the_callers_data) {
  static char data[32 << 20];
  refuse(0);
  reply = call(WARPOOL_REFUSED, "put", NULL, &(warpool_tensor){"uint8", 1, {sizeof data}, data, sizeof data});
  ck_assert_str_eq(error.code, "too_large");
  ck_assert_int_eq(warpool_events(client), POLLIN);
}

START_TEST(a_bad_request_is_never_made) {
  ck_assert_ptr_null(warpool_request_new("plan", "{\"a\":", NULL, 0, &error));
  assert_contains(error.message, "JSON object");
  ck_assert_ptr_null(
      warpool_request_new("plan", "{\"a\":[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]}", NULL, 0, &error));
  assert_contains(error.message, "nests over 16 levels deep");
  ck_assert_ptr_null(
      warpool_request_new("run", NULL, &(warpool_tensor){"int32", 1, {2}, "abc", 3}, 1, &error));
  assert_contains(error.message, "tensors[0] has 3 bytes of data; int32 [2] takes 8");
  ck_assert_int_eq(warpool_receive(client, WARPOOL_FOREVER, &reply, &error), WARPOOL_INVALID);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_checked_fixture(tests, connect_to_peer, disconnect);
  tcase_add_test(tests, a_call_keeps_other_replies_for_later);
  tcase_add_test(tests, a_time_out_loses_nothing);
  tcase_add_test(tests, what_json_cannot_hold_is_text_or_null_or_left_out);
  tcase_add_loop_test(tests, a_broken_peer_is_a_lost_connection, 0, 3);
  tcase_add_test(tests, an_early_refusal_ends_the_use_of_the_callers_data);
  tcase_add_test(tests, a_bad_request_is_never_made);
}
