// A revision of the vendor's planner is an order of strategies and a set of thresholds.
#include "emulator/ops/pool/big_kernel/big_kernel.h"
#include "emulator/ops/pool/gather/gather.h"
#include "emulator/ops/pool/simt/simt.h"

static const struct {
  const wp_strategy *strategies[WP_MAX_STRATEGIES + 1];
  wp_pool_rules rules;
} revisions[WP_REVISION_COUNT] = {
    [WP_REVISION_2026_02] = {{&wp_gather, &wp_big_kernel, &wp_simt},
                             {
                                 .gather_row_bytes = 128,
                                 .gather_ub_divisor = 16,
                                 .gather_tile_target = 64,
                                 .big_kernel_row_bytes = 128,
                                 .big_kernel_min_buffer = 1024,
                             }},
};

const wp_strategy *const *wp_pool_strategies(wp_revision revision) { return revisions[revision].strategies; }

const wp_pool_rules *wp_pool_rules_of(wp_revision revision) { return &revisions[revision].rules; }
