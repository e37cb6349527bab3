#include "emulator/api/isa.h"

#include "emulator/base/names.h"

const char *const wp_isa_names[WP_ISA_COUNT] = {
    [WP_ISA_PORTABLE] = "portable", [WP_ISA_AVX2] = "avx2", [WP_ISA_AVX512] = "avx512"};

bool wp_isa_available(wp_isa isa) {
#ifdef __x86_64__
  // Every processor with AVX2 and FMA also has F16C.
  if (isa == WP_ISA_AVX2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (isa == WP_ISA_AVX512) {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
  }
#endif
  return isa == WP_ISA_PORTABLE;
}

wp_isa wp_isa_fastest(void) {
  wp_isa isa = WP_ISA_COUNT - 1;
  while (!wp_isa_available(isa)) isa--;
  return isa;
}

bool wp_isa_choose(const char *name, wp_isa *isa, wp_error *error) {
  const int row = name ? wp_name_choose(WP_NAMES(wp_isa_names), "isa", name, error) : (int)wp_isa_fastest();
  if (row < 0) return false;
  *isa = row;
  return wp_isa_available(row) ||
         wp_fail(error, WP_INVALID_ARGUMENT, "isa is \"%s\", which this processor lacks", name);
}
