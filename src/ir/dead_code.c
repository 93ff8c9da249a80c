#include "ir/dead_code.h"

#include "ir/prefetch.h"

enum {
    LIVE = 1 << 0,
    PASSED = 1 << 1, // By the backward sweep, while it still seemed dead.
};

// Returns how many operands it has put on the stack: those that the sweep will not come to again.
static inline uint32_t mark_operands(const Value *user, uint8_t *marks, ValueId *stack) {
    const ValueId *operands = user->operands;
    uint32_t pushed = 0;
    for (uint32_t i = 0, count = user->operand_count; i < count; i++) {
        if (marks[operands[i]] == PASSED)
            stack[pushed++] = operands[i];
        marks[operands[i]] = LIVE;
    }
    return pushed;
}

// Going backwards meets nearly every user before its operands, and reads the values in order.
// Returns whether any instruction seemed dead.
static bool mark_list(const Function *function, const IndexList *list, uint8_t *marks,
                      ValueId *stack) {
    bool any_passed = false;
    for (uint32_t i = list->count; i-- > 0;) {
        ValueId id = list->items[i];
        const Value *value = ir_value(function, id);
        if (!marks[id] && !value_has_effects(value)) {
            marks[id] = PASSED;
            any_passed = true;
            continue;
        }
        marks[id] = LIVE;
        for (uint32_t depth = mark_operands(value, marks, stack); depth;) {
            depth--;
            depth += mark_operands(ir_value(function, stack[depth]), marks, stack + depth);
        }
    }
    return any_passed;
}

static void keep_live(IndexList *list, const uint8_t *marks) {
    uint32_t kept = 0;
    VEC_FOR_EACH (id, list) {
        list->items[kept] = *id;
        kept += marks[*id] == LIVE;
    }
    list->count = kept;
}

void ir_remove_dead_code(Function *function) {
    ArenaMark mark = arena_mark(function->scratch);
    uint8_t *marks = NEW_ARRAY(function->scratch, uint8_t, function->value_count);
    ValueId *stack = NEW_UNINITIALISED(function->scratch, ValueId, function->value_count);
    IndexList doubtful = {0};
    for (BlockId id = function->blocks.count; id-- > 0;) {
        ir_prefetch_ahead(function, id, BACKWARDS);
        bool in_body = mark_list(function, &ir_block(function, id)->body, marks, stack);
        if (mark_list(function, &ir_block(function, id)->phis, marks, stack) || in_body)
            vec_push(function->scratch, &doubtful, id);
    }
    VEC_FOR_EACH (id, &doubtful) {
        keep_live(&ir_block(function, *id)->phis, marks);
        keep_live(&ir_block(function, *id)->body, marks);
    }
    arena_rewind(function->scratch, mark);
}
