#include "protocol/scanner.h"

#include <inttypes.h>

#include "emulator/base/numbers.h"
#include "protocol/items.h"

static bool within(int64_t declared, int64_t limit, const char *what, wp_error *error) {
  if (declared <= limit) return true;
  wp_error_set(error, WP_TOO_LARGE, "the message declares %" PRId64 " %s; the limit is %" PRId64, declared,
               what, limit);
  wp_error_add_number(error, "limit", limit);
  return false;
}

static bool check_form(const wp_scanner *scanner, wp_item_form form, uint8_t first, wp_error *error) {
  if (scanner->offset == 0 && form.kind != WP_ITEM_LIST) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "the message starts with byte 0x%02x; a MessagePack-RPC message must be a list", first);
  }
  if (form.kind == WP_ITEM_INVALID) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "byte %" PRId64 " of the message is 0x%02x; no MessagePack value starts with it",
                   scanner->offset, first);
  }
  return true;
}

static bool open_container(wp_scanner *scanner, const wp_limits *limits, int64_t items, wp_error *error) {
  scanner->items += items;
  if (!within(scanner->items, limits->items, "items", error)) {
    wp_error_append(error, "; tensor data must be a bin, not a list of numbers");
    return false;
  }
  if (!within(scanner->depth + 1, WP_MAX_DEPTH, "levels of nesting", error)) return false;
  scanner->unread[scanner->depth++] = items;
  return true;
}

static bool add_payload(wp_scanner *scanner, const wp_limits *limits, int64_t bytes, wp_error *error) {
  scanner->payload_bytes += bytes;
  return within(++scanner->payload_count, WP_MAX_PAYLOADS, "payloads", error) &&
         within(scanner->payload_bytes, limits->payload_bytes, "bytes of tensor data", error);
}

// Passes the small numbers and short texts that come next and end by `end`. They are most of a message,
// so this saves a client a fifth of its instructions for a tiny job.
static void skip_short_scalars(wp_scanner *scanner, const uint8_t *bytes, int64_t end) {
  if (scanner->depth == 0) return;
  int64_t offset = scanner->offset;
  int64_t unread = scanner->unread[scanner->depth - 1];
  for (; unread > 0 && offset < end; unread--) {
    uint8_t first = bytes[offset];
    if (first < 0x80) {
      offset++;
    } else if (first >= 0xa0 && first < WP_FIRST_TAG && offset + (first & 0x1f) < end) {
      offset += 1 + (first & 0x1f);
    } else {
      break;
    }
  }
  scanner->offset = offset;
  scanner->unread[scanner->depth - 1] = unread;
}

wp_scan_state wp_scan(wp_scanner *scanner, const wp_limits *limits, const uint8_t *bytes, int64_t available,
                      wp_error *error) {
  for (;;) {
    skip_short_scalars(scanner, bytes, wp_min(available, limits->envelope_bytes));
    while (scanner->depth > 0 && scanner->unread[scanner->depth - 1] == 0) scanner->depth--;
    if (scanner->depth == 0 && scanner->offset > 0) {
      return scanner->offset <= available ? WP_SCAN_DONE : WP_SCAN_MORE;
    }
    if (scanner->offset >= available) return WP_SCAN_MORE;

    const uint8_t *token = bytes + scanner->offset;
    wp_item_form form = wp_item_form_of(*token);
    if (!check_form(scanner, form, *token, error)) return WP_SCAN_BROKEN;
    if (scanner->offset + 1 + form.count_bytes > available) return WP_SCAN_MORE;
    int64_t count = (int64_t)wp_big_endian(token + 1, form.count_bytes) + form.fixed;
    scanner->offset += 1 + form.count_bytes;
    if (form.kind == WP_ITEM_BIN) scanner->bin_count++;
    if (scanner->depth > 0) scanner->unread[scanner->depth - 1]--;

    if (form.kind == WP_ITEM_BIN && count >= WP_PAYLOAD_BYTES) {
      scanner->count_bytes = form.count_bytes;
      return add_payload(scanner, limits, count, error) ? WP_SCAN_PAYLOAD : WP_SCAN_BROKEN;
    }
    if (form.kind == WP_ITEM_LIST || form.kind == WP_ITEM_MAP) {
      if (!open_container(scanner, limits, form.kind == WP_ITEM_MAP ? 2 * count : count, error))
        return WP_SCAN_BROKEN;
    } else {
      scanner->offset += count;
    }
    if (!within(scanner->offset, limits->envelope_bytes, "bytes besides tensor data", error)) {
      if (form.kind == WP_ITEM_STR) wp_error_append(error, "; %" PRId64 " are one str" WP_STR_ADVICE, count);
      return WP_SCAN_BROKEN;
    }
  }
}
