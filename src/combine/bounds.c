// A tile's masks compare one index, with other constant bits set each time, against one bound:
// (index | constant) < bound. That is constant < bound - index, and one subtraction serves them
// all. It saturates, which keeps the answer exact.
#include "combine/families.h"
#include "isa/opcode.h"

enum {
    MAX_FIELDS = 6
};

// The union of bit fields that do not overlap.
typedef struct {
    ValueId fields[MAX_FIELDS]; // In the order of their numbers.
    uint32_t count;
    uint32_t constant;
} Index;

// index `predicate` bound.
typedef struct {
    Index index;
    ValueId bound;
    unsigned predicate;
} BoundsCheck;

// `room` is how many fields this part may add, and so also bounds the recursion.
static void add_fields(AddressBuilder *builder, Index *index, ValueId id, unsigned room) {
    const Value *value = ir_value(folder_function(&builder->folder), id);
    if (value_is_constant(value) && value_signed(value) > 0) {
        index->constant |= (uint32_t)value->bits;
    } else if (value->op == IR_OR && room > 1 &&
               known_no_signed_wrap(&builder->folder.known, value)) {
        unsigned before = index->count;
        add_fields(builder, index, value->operands[0], room - 1);
        add_fields(builder, index, value->operands[1], room - MAX(index->count - before, 1));
    } else {
        uint32_t at = index->count++;
        for (; at > 0 && index->fields[at - 1] > id; at--)
            index->fields[at] = index->fields[at - 1];
        index->fields[at] = id;
    }
}

// False if the compare is not of that kind.
static bool match_bounds_check(AddressBuilder *builder, const Value *compare, BoundsCheck *check) {
    const Function *function = folder_function(&builder->folder);
    if (!(compare->predicate & ICMP_SIGNED) || ir_operand(function, compare, 0)->type != TYPE_I32 ||
        !chip_has_opcode(function->chip, OP_V_SUB_I32))
        return false;
    for (unsigned side = 0; side < 2; side++) {
        ValueId id = compare->operands[side];
        if (ir_value(function, id)->op != IR_OR || !is_divergent(&builder->uniformity, id))
            continue;
        *check = (BoundsCheck){.bound = compare->operands[!side],
                               .predicate = side ? predicate_swapped(compare->predicate)
                                                 : compare->predicate};
        add_fields(builder, &check->index, id, MAX_FIELDS);
        if (check->index.count && check->index.constant < INT32_MAX &&
            (check->index.constant || side == 1 || ir_operand(function, compare, 1)->op != IR_OR))
            return true;
    }
    return false;
}

static uint64_t key_of_check(const BoundsCheck *check) {
    uint64_t key = check->bound;
    for (uint32_t i = 0; i < check->index.count; i++)
        key = hash_mix(key, check->index.fields[i]);
    return key;
}

void count_bounds_check(AddressBuilder *builder, Families *families, const Value *compare) {
    BoundsCheck check;
    if (match_bounds_check(builder, compare, &check))
        count_member(folder_function(&builder->folder), families, key_of_check(&check),
                     check.index.constant);
}

void share_bounds_check(AddressBuilder *builder, const Families *families, Value *compare) {
    BoundsCheck check;
    if (!match_bounds_check(builder, compare, &check) ||
        !has_family(families, key_of_check(&check)))
        return;
    builder->folder.builder.position = compare->position;
    ValueId index = check.index.fields[0];
    for (uint32_t i = 1; i < check.index.count; i++)
        index = build_early(builder, IR_OR, index, check.index.fields[i], FLAG_DISJOINT);
    compare->operands[0] = build_early(builder, IR_SSUB_SAT, check.bound, index, 0);
    compare->operands[1] =
        ir_constant(folder_function(&builder->folder), TYPE_I32, check.index.constant);
    compare->predicate = (uint8_t)predicate_swapped(check.predicate);
    compare->flags = 0;
}
