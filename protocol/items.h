// What the first byte of a MessagePack item says.
#pragma once

#include <stdint.h>

typedef enum {
  WP_ITEM_INVALID,
  WP_ITEM_NIL,
  WP_ITEM_BOOLEAN,
  WP_ITEM_FIXINT,
  WP_ITEM_UINT,
  WP_ITEM_INT,
  WP_ITEM_FLOAT,
  WP_ITEM_STR,
  WP_ITEM_BIN,
  WP_ITEM_EXT,
  WP_ITEM_LIST,
  WP_ITEM_MAP,
} wp_item_kind;

// After its first byte, an item has a count of `count_bytes` bytes. To that is added `fixed`: the sum is
// the bytes that follow, or the entries of a list or map.
typedef struct {
  uint8_t kind, count_bytes, fixed;
} wp_item_form;

enum { WP_FIRST_TAG = 0xc0 };

static inline wp_item_form wp_item_form_of(uint8_t first) {
  // clang-format off
  static const wp_item_form tagged[32] = {
      {WP_ITEM_NIL},         {WP_ITEM_INVALID},     {WP_ITEM_BOOLEAN},    {WP_ITEM_BOOLEAN},
      {WP_ITEM_BIN, 1},      {WP_ITEM_BIN, 2},      {WP_ITEM_BIN, 4},
      {WP_ITEM_EXT, 1, 1},   {WP_ITEM_EXT, 2, 1},   {WP_ITEM_EXT, 4, 1},
      {WP_ITEM_FLOAT, 0, 4}, {WP_ITEM_FLOAT, 0, 8},
      {WP_ITEM_UINT, 0, 1},  {WP_ITEM_UINT, 0, 2},  {WP_ITEM_UINT, 0, 4}, {WP_ITEM_UINT, 0, 8},
      {WP_ITEM_INT, 0, 1},   {WP_ITEM_INT, 0, 2},   {WP_ITEM_INT, 0, 4},  {WP_ITEM_INT, 0, 8},
      {WP_ITEM_EXT, 0, 2},   {WP_ITEM_EXT, 0, 3},   {WP_ITEM_EXT, 0, 5},  {WP_ITEM_EXT, 0, 9}, {WP_ITEM_EXT, 0, 17},
      {WP_ITEM_STR, 1},      {WP_ITEM_STR, 2},      {WP_ITEM_STR, 4},
      {WP_ITEM_LIST, 2},     {WP_ITEM_LIST, 4},     {WP_ITEM_MAP, 2},     {WP_ITEM_MAP, 4},
  };
  // clang-format on
  if (first < 0x80 || first >= 0xe0) return (wp_item_form){WP_ITEM_FIXINT};
  if (first < 0x90) return (wp_item_form){WP_ITEM_MAP, 0, first & 0x0f};
  if (first < 0xa0) return (wp_item_form){WP_ITEM_LIST, 0, first & 0x0f};
  if (first < WP_FIRST_TAG) return (wp_item_form){WP_ITEM_STR, 0, first & 0x1f};
  return tagged[first - WP_FIRST_TAG];
}

static inline uint64_t wp_big_endian(const uint8_t *bytes, uint32_t count) {
  uint64_t value = 0;
  for (uint32_t i = 0; i < count; i++) value = value << 8 | bytes[i];
  return value;
}
