#include "protocol/address.h"
#include "protocol/job_codec.h"
#include "protocol/tensor_codec.h"
#include "tests/support/wire.h"

static void assert_packed(wp_packer *packer, const char *json) {
  msgpack_unpacked unpacked;
  msgpack_unpacked_init(&unpacked);
  ck_assert_int_eq(msgpack_unpack_next(&unpacked, packer->buffer, packer->used, NULL),
                   MSGPACK_UNPACK_SUCCESS);
  assert_value(&unpacked.data, "", json);
  msgpack_unpacked_destroy(&unpacked);
  wp_packer_destroy(packer);
}

START_TEST(a_job_survives_the_wire) {
  wp_job job;
  wp_error error;
  ck_assert(
      wp_job_decode(value_of("{'cores': 56, 'name': 'a', 'kernel_size': 3, 'stride': [], 'padding': null,"
                             " 'ceil_mode': 1, 'shape': [1, -2], 'op': 'Max'}"),
                    NULL, &job, &error));
  wp_packer packer;
  wp_packer_init(&packer);
  packer.writer.begin_map(&packer.writer, NULL);
  wp_job_write(&job, &packer.writer);
  packer.writer.end(&packer.writer);
  assert_packed(&packer,
                "{'op': 'Max', 'name': 'a', 'shape': [1, -2], 'kernel_size': [3], 'stride': [],"
                " 'ceil_mode': true, 'cores': 56}");
}

static const char *const tensors[] = {
    "{'id': 7}",
    "{'dtype': 'int8', 'shape': []}",
    "{'dtype': 'float16', 'shape': [2, 3], 'id': 7}",
    "{'dtype': 'float32', 'shape': [4], 'fill': 'random', 'seed': 9, 'range': [-1.5, 2.0]}",
};

START_TEST(a_tensor_survives_the_wire) {
  wp_wire_tensor tensor;
  wp_error error;
  ck_assert(wp_tensor_decode(value_of(tensors[_i]), "x", &tensor, &error));
  wp_packer packer;
  wp_packer_init(&packer);
  wp_tensor_pack(&packer, NULL, &tensor);
  assert_packed(&packer, tensors[_i]);
}

static bool as_job(const msgpack_object *value, wp_error *error) {
  static const char *const keys[] = {"inputs"};
  const msgpack_object *values[1];
  wp_job job;
  return wp_job_decode(value, &(wp_key_set){WP_NAMES(keys), values}, &job, error);
}

static bool as_tensor(const msgpack_object *value, wp_error *error) {
  wp_wire_tensor tensor;
  return wp_tensor_decode(value, "x", &tensor, error);
}

static bool as_request(const msgpack_object *value, wp_error *error) {
  wp_request request;
  return wp_request_decode(value, &request, error);
}

static const struct {
  bool (*decode)(const msgpack_object *value, wp_error *error);
  const char *json, *fragment;
} refusals[] = {
    {as_job, "{'strides': 2}", "unknown key \"strides\"; did you mean \"stride\"?"},
    {as_job, "{'colour': 2}", "unknown key \"colour\"; it takes "},
    {as_job, "{'imputs': 2}", "did you mean \"inputs\"?"},
    {as_job, "{'cores': 2.5}", "cores is the float 2.5; it must be an integer"},
    {as_job, "{'stride': [1, 'a']}", "stride[1] is \"a\""},
    {as_job, "{'shape': [1, 1, 1, 1, 1, 1, 1, 1, 1]}", "shape is a list of 9"},
    {as_job, "{'ceil_mode': 2}", "ceil_mode is 2; it must be true or false"},
    {as_job, "{'op': ''}", "op is \"\""},
    {as_job, "{'op': 'a\\u0000b'}", "op is \"a?b\""},
    {as_job, "{'op': '01234567890123456789012345678901'}", "at most 31 bytes"},
    {as_tensor, "3", "x is 3; it must be a map"},
    {as_tensor, "{'shape': [1]}", "x.dtype is missing; it must be one of float32"},
    {as_tensor, "{'dtype': 'int8'}", "x.shape is missing"},
    {as_tensor, "{'dtype': 'int8', 'shape': [-1]}", "x.shape is [-1]"},
    {as_tensor, "{'dtype': 'int32', 'shape': [2], 'data': 'ab'}",
     "data is a str, and tensor data must be a bin"},
    {as_tensor, "{'dtype': 'int32', 'shape': [2], 'data': [1, 2]}", "a bin of 8 bytes, for int32 [2]"},
    {as_tensor, "{'id': 1, 'fill': 'random'}", "more than one of"},
    {as_tensor, "{'id': 1, 'seed': 1}", "no fill"},
    {as_tensor, "{'dtype': 'int8', 'shape': [], 'fill': 'random', 'range': [1]}", "x.range is a list of 1"},
    {as_request, "[]", "must be [0, msgid, method, params]"},
    {as_request, "[0, 4294967296, 'info', []]", "msgid is 4294967296"},
    {as_request, "[0, 1, 2, []]", "method is 2"},
    {as_request, "[0, 1, 'info', {}]", "params is a map"},
    {as_request, "[2, 'info', [1]]", "params[0] is 1"},
};

START_TEST(refusals_name_field_value_and_rule) {
  wp_error error;
  ck_assert(!refusals[_i].decode(value_of(refusals[_i].json), &error));
  assert_error(&error, WP_INVALID_ARGUMENT, refusals[_i].fragment);
}

START_TEST(an_error_carries_details_and_no_control_characters) {
  wp_error error;
  wp_error_set(&error, WP_TOO_LARGE, "a\033b");
  wp_error_add_number(&error, "limit", 5);
  wp_packer packer;
  wp_packer_init(&packer);
  wp_reply_error(&packer, 3, &error);
  assert_packed(&packer, "[1, 3, {'code': 'too_large', 'message': 'a?b', 'limit': 5}, null]");
}

START_TEST(addresses_are_checked) {
  wp_address address;
  wp_error error;
  ck_assert(wp_address_parse("unix:a/b", "--listen", &address, &error));
  ck_assert_str_eq(address.local.sun_path, "a/b");
  ck_assert(!wp_address_parse("unix:", "--listen", &address, &error));
  char text[200];
  snprintf(text, sizeof text, "unix:%0108d", 0);
  ck_assert(!wp_address_parse(text, "--listen", &address, &error));
  assert_error(&error, WP_INVALID_ARGUMENT, "at most 107 bytes");
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, a_job_survives_the_wire);
  tcase_add_loop_test(tests, a_tensor_survives_the_wire, 0, WP_COUNT(tensors));
  tcase_add_loop_test(tests, refusals_name_field_value_and_rule, 0, WP_COUNT(refusals));
  tcase_add_test(tests, an_error_carries_details_and_no_control_characters);
  tcase_add_test(tests, addresses_are_checked);
}
