#include "emulator/ops/pool/a2/planning.h"

void wp_no_expand_review(wp_plan *plan) { (void)plan; }
void wp_a2_big_kernel_review(wp_plan *plan) { (void)plan; }
void wp_split_review(wp_plan *plan, wp_split_kind kind) { (void)plan, (void)kind; }
void wp_huge_kernel_review(wp_plan *plan) { (void)plan; }
