// For hosts without mask registers: a mask is a vector whose lanes are all ones or all zeros.
#pragma once

typedef wp_ints wp_mask;

WP_INLINE wp_mask wp_greater(wp_floats a, wp_floats b) { return a > b; }
WP_INLINE wp_mask wp_equal(wp_floats a, wp_floats b) { return a == b; }
WP_INLINE wp_mask wp_less(wp_ints a, wp_ints b) { return a < b; }
WP_INLINE wp_mask wp_at_least(wp_words a, wp_words b) { return a >= b; }
WP_INLINE wp_mask wp_or(wp_mask a, wp_mask b) { return a | b; }

// Where `a` is no NaN, and `b` is a NaN or at least `a`.
WP_INLINE wp_mask wp_number_not_above(wp_floats a, wp_floats b) { return wp_equal(a, a) & ~wp_greater(a, b); }

// Adds 1 to `numbers` there.
WP_INLINE wp_shorts wp_raise_where_equal(wp_shorts numbers, wp_shorts a, wp_shorts b) {
  return numbers - (a == b);
}

// Fewer bytes than WP_VECTOR_BYTES, in moves of fixed size: a call would spill every register.
WP_INLINE void wp_copy_short(char *to, const char *from, int bytes) {
  WP_UNROLL for (int size = WP_VECTOR_BYTES / 2; size >= 1; size /= 2) {
    if (bytes & size) {
      memcpy(to, from, (size_t)size);
      to += size;
      from += size;
    }
  }
}

WP_INLINE void wp_store_bytes(void *to, wp_words words, int bytes) {
  wp_copy_short(to, (const char *)&words, bytes);
}

WP_INLINE void wp_store_halves(void *to, wp_halves halves, int count) {
  if (count >= WP_LANES) {
    memcpy(to, &halves, sizeof halves);
  } else {
    wp_halves spilled = halves;
    wp_copy_short(to, (const char *)&spilled, 2 * count);
  }
}
