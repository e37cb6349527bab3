#include "server/stats.h"

#include "emulator/emulator.h"
#include "tests/support/wire.h"

static wp_stats stats;

static void write_stats(wp_writer *out) { wp_stats_write(&stats, out); }

// The result points into `packer` and `map`.
static msgpack_object strategies_of(void (*write)(wp_writer *out), wp_packer *packer, msgpack_unpacked *map) {
  wp_packer_init(packer);
  packer->writer.begin_map(&packer->writer, NULL);
  write(&packer->writer);
  packer->writer.end(&packer->writer);
  ck_assert_int_eq(msgpack_unpack_next(map, packer->buffer, packer->used, NULL), MSGPACK_UNPACK_SUCCESS);
  return *value_at(&map->data, "strategies");
}

START_TEST(each_strategy_has_one_row_of_its_own) {
  static wp_packer packers[2];
  static msgpack_unpacked maps[2];
  static wp_word names[100] = {"chain", "launch", "none"}, copies[100];
  int count = 3;
  const msgpack_object_array known = strategies_of(wp_catalog_write, &packers[0], &maps[0]).via.array;
  for (uint32_t i = 0; i < known.size; i++) {
    wp_error error;
    ck_assert(
        wp_value_string(value_at(&known.ptr[i], "name"), "name", names[count++], WP_WORD_BYTES, &error));
  }
  // Two strategies may have one name at different addresses.
  memcpy(copies, names, sizeof copies);
  for (int i = 0; i < count; i++) {
    wp_stats_add_run(&stats, names[i], 1000);
    wp_stats_add_run(&stats, copies[i], 1000);
  }
  const msgpack_object rows = strategies_of(write_stats, &packers[1], &maps[1]);
  ck_assert_uint_eq(rows.via.map.size, count);
  for (int i = 0; i < count; i++) ck_assert_int_eq(integer_at(value_at(&rows, names[i]), "count"), 2);
}

void add_tests(TCase *tests) { tcase_add_test(tests, each_strategy_has_one_row_of_its_own); }
