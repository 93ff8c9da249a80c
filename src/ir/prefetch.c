#include "ir/prefetch.h"

static ALWAYS_INLINE void prefetch_values(const Function *function, const IndexList *values) {
    for (uint32_t i = 0; i < MIN(values->count, (uint32_t)MOST_TO_PREFETCH); i++)
        __builtin_prefetch(ir_value(function, values->items[i]));
}

void prefetch_ir_block(const Function *function, BlockId block) {
    prefetch_values(function, &ir_block(function, block)->phis);
    prefetch_values(function, &ir_block(function, block)->body);
}
