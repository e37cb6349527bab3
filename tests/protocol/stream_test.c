// The packer, the scanner and the reader, held against msgpack-c's own parser.
#include <stdlib.h>
#include <string.h>

#include "tests/support/wire.h"

static unsigned short seed[3];
static char noise[80000];

static int below(int bound) { return (int)(nrand48(seed) % bound); }

static void pack_random(wp_packer *packer, const char *key, int depth) {
  static const int sizes[] = {0, 1, 255, 256, WP_PAYLOAD_BYTES - 1, WP_PAYLOAD_BYTES, 65535, 65536};
  wp_writer *out = &packer->writer;
  enum { LIST, MAP, INTEGER, REAL, BOOLEAN, STR, EXT, KINDS = EXT + 3 };  // the last two kinds are bins
  const int least_kind = depth < 3 ? LIST : INTEGER;
  const int kind = depth == 0 ? LIST : least_kind + below(KINDS - least_kind);
  uint32_t size = (uint32_t)(below(4) ? below(40) : sizes[below(WP_COUNT(sizes))]);
  switch (kind) {
    case LIST:
    case MAP:
      (kind == MAP ? out->begin_map : out->begin_list)(out, key);
      for (int i = below(depth == 1 ? 20 : 6); i > 0; i--)
        pack_random(packer, kind == MAP ? "key" : NULL, depth + 1);
      out->end(out);
      break;
    case INTEGER: out->integer(out, key, (below(2) ? INT64_MAX : INT64_MIN) >> below(64)); break;
    case REAL: out->real(out, key, below(100) / 8.0); break;
    case BOOLEAN: out->boolean(out, key, below(2)); break;
    case STR:
      wp_pack_object(packer, key, &(msgpack_object){MSGPACK_OBJECT_STR, .via.str = {size % 300, noise}});
      break;
    case EXT:
      wp_pack_object(packer, key, &(msgpack_object){MSGPACK_OBJECT_EXT, .via.ext = {7, size % 300, noise}});
      break;
    default: wp_pack_bin(packer, key, noise + below(100), size, NULL);
  }
}

static char *flatten(const wp_packer *packer) {
  char *bytes = malloc(wp_packer_bytes(packer));
  struct iovec piece;
  size_t at = 0;
  while (wp_packer_pieces(packer, at, &piece, 1) > 0) {
    size_t taken = (size_t)wp_min((int64_t)piece.iov_len, 1 + below(30000));
    memcpy(bytes + at, piece.iov_base, taken);
    at += taken;
  }
  ck_assert_uint_eq(at, wp_packer_bytes(packer));
  return bytes;
}

static size_t feed(wp_reader *reader, const char *bytes, int64_t most) {
  struct iovec space = wp_reader_space(reader);
  size_t count = (size_t)wp_min((int64_t)space.iov_len, most);
  memcpy(space.iov_base, bytes, count);
  wp_reader_commit(reader, count);
  return count;
}

START_TEST(any_split_gives_the_same_messages) {
  enum { MESSAGES = 20 };
  seed[1] = (unsigned short)_i;
  for (size_t i = 0; i < sizeof noise; i++) noise[i] = (char)below(256);
  wp_packer packer;
  wp_packer_init(&packer);
  for (int i = 0; i < MESSAGES; i++) pack_random(&packer, NULL, 0);
  size_t total = wp_packer_bytes(&packer);
  char *stream = flatten(&packer);

  wp_reader reader;
  wp_reader_init(&reader, wp_request_limits, NULL);
  msgpack_unpacked wanted;
  msgpack_unpacked_init(&wanted);
  int longest = (int[]){1, 7, 1000, 1 << 20}[_i % 4];
  size_t fed = 0, parsed = 0;
  for (int i = 0; i < MESSAGES; i++) {
    msgpack_object message;
    wp_error error;
    wp_read_state state = WP_READ_MORE;
    while ((state = wp_reader_next(&reader, &message, &error)) == WP_READ_MORE && fed < total) {
      fed += feed(&reader, stream + fed, wp_min((int64_t)(total - fed), 1 + below(longest)));
    }
    ck_assert_int_eq(state, WP_READ_MESSAGE);
    ck_assert_int_eq(msgpack_unpack_next(&wanted, stream, total, &parsed), MSGPACK_UNPACK_SUCCESS);
    ck_assert(msgpack_object_equal(message, wanted.data));
  }
  ck_assert_uint_eq(parsed, total);
  ck_assert_uint_eq(wp_reader_pending(&reader).iov_len, 0);
  msgpack_unpacked_destroy(&wanted);
  wp_reader_destroy(&reader);
  wp_packer_destroy(&packer);
  free(stream);
}

// The random messages lack some, such as float32, and numbers in more bytes than they need.
START_TEST(every_first_byte_is_unpacked_as_the_library_does) {
  enum { LIST_OF_1 = 0x91, UNUSED = 0xc1 };
  for (int first = 0; first <= UINT8_MAX; first++) {
    // Counts are 0. Numbers have either sign.
    const bool is_number = first >= 0xca && first <= 0xd3;
    char bytes[64] = {(char)LIST_OF_1, (char)first};
    if (is_number) memcpy(bytes + 2, _i ? "\xc1\x05" : "\x41\x05", 3);
    msgpack_unpacked wanted = {0};
    size_t length = 0;
    if (first == UNUSED) continue;
    ck_assert_int_eq(msgpack_unpack_next(&wanted, bytes, sizeof bytes, &length), MSGPACK_UNPACK_SUCCESS);
    wp_reader reader;
    wp_reader_init(&reader, wp_request_limits, NULL);
    feed(&reader, bytes, (int64_t)length);
    msgpack_object message;
    wp_error error;
    ck_assert_int_eq(wp_reader_next(&reader, &message, &error), WP_READ_MESSAGE);
    ck_assert_msg(msgpack_object_equal(message, wanted.data), "an item that starts with %#x differs", first);
    wp_reader_destroy(&reader);
    msgpack_unpacked_destroy(&wanted);
  }
}

static const struct {
  const char *bytes;
  wp_code code;
  const char *fragment;
} broken[] = {
    {"GET / HTTP/1.1", WP_INVALID_ARGUMENT, "starts with byte 0x47"},
    {"\x92\x01\xc1", WP_INVALID_ARGUMENT, "byte 2 of the message is 0xc1"},
    {"\xdd\xff\xff\xff\xff", WP_TOO_LARGE, "4294967295 items"},
    {"\x91\xde\xff\xff", WP_TOO_LARGE, "131071 items"},
    {"\x91\xdb\x01\x01\x01\x01", WP_TOO_LARGE, "bytes besides tensor data"},
    {"\x91\xdb\x01\x01\x01\x01", WP_TOO_LARGE, "16843009 are one str, and tensor data must be a bin"},
    {"\x91\xc9\x01\x01\x01\x01", WP_TOO_LARGE, "bytes besides tensor data"},
    {"\x91\xc6\x01\x01\x01\x01", WP_TOO_LARGE, "16843009 bytes of tensor data"},
    {"\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91", WP_TOO_LARGE, "17 levels"},
};

START_TEST(a_bad_header_is_refused_before_its_body) {
  wp_reader reader;
  // Any allocation would call through a null pointer.
  wp_reader_init(&reader, (wp_limits){1 << 20, 1 << 16, 1 << 20}, &(wp_allocator){NULL, NULL});
  feed(&reader, broken[_i].bytes, (int64_t)strlen(broken[_i].bytes));
  msgpack_object message;
  wp_error error;
  ck_assert_int_eq(wp_reader_next(&reader, &message, &error), WP_READ_BROKEN);
  assert_error(&error, broken[_i].code, broken[_i].fragment);
  wp_reader_destroy(&reader);
}

START_TEST(a_payload_is_read_in_place_and_can_be_kept) {
  wp_reader reader;
  wp_reader_init(&reader, wp_request_limits, NULL);
  feed(&reader, "\x91\xc5\x80\x00", 4);
  msgpack_object message;
  wp_error error;
  ck_assert_int_eq(wp_reader_next(&reader, &message, &error), WP_READ_MORE);
  void *place = wp_reader_space(&reader).iov_base;
  ck_assert_uint_eq(feed(&reader, noise, sizeof noise), 0x8000);
  ck_assert_int_eq(wp_reader_next(&reader, &message, &error), WP_READ_MESSAGE);
  ck_assert_ptr_eq(value_at(&message, "0")->via.bin.ptr, place);
  ck_assert_ptr_eq(wp_reader_take(&reader, place), place);
  wp_reader_destroy(&reader);
  free(place);
}

START_TEST(texts_are_always_valid_utf8) {
  wp_packer packer;
  wp_packer_init(&packer);
  packer.writer.text(&packer.writer, NULL, "in ASCII \xc3\xa9 \xff \xed\xa0\x80 \xe2\x82");
  ck_assert_mem_eq(packer.buffer + 1, "in ASCII \xc3\xa9 ? ??? ??", packer.used - 1);
  wp_packer_destroy(&packer);
}

START_TEST(a_packer_tells_deep_nesting_from_a_lack_of_memory) {
  wp_packer packer;
  wp_packer_init(&packer);
  wp_error error;
  for (int level = 0; level <= WP_MAX_DEPTH; level++) {
    ck_assert(wp_packer_check(&packer, "the job", &error));
    packer.writer.begin_list(&packer.writer, NULL);
  }
  ck_assert(!wp_packer_check(&packer, "the job", &error));
  assert_error(&error, WP_INVALID_ARGUMENT, "the job nests over 16 levels deep");
  wp_packer_clear(&packer);
  packer.failed = true;  // as when its buffer cannot grow
  packer.writer.begin_list(&packer.writer, NULL);
  ck_assert(!wp_packer_check(&packer, "the job", &error));
  assert_error(&error, WP_TOO_LARGE, "memory ran out");
  wp_packer_destroy(&packer);
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, a_packer_tells_deep_nesting_from_a_lack_of_memory);
  tcase_add_loop_test(tests, any_split_gives_the_same_messages, 0, 16);
  tcase_add_loop_test(tests, every_first_byte_is_unpacked_as_the_library_does, 0, 2);
  tcase_add_loop_test(tests, a_bad_header_is_refused_before_its_body, 0, WP_COUNT(broken));
  tcase_add_test(tests, a_payload_is_read_in_place_and_can_be_kept);
  tcase_add_test(tests, texts_are_always_valid_utf8);
}
