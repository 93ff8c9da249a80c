// The expansion widens 16-bit arithmetic to 32 bits. Where two such results are packed into a
// dword, and both come by the same steps from the halves of other dwords, packed instructions do
// the two at once, with nothing to take apart or to put together.
#include "combine/passes.h"
#include "opt/fold.h"

enum {
    MAX_DEPTH = 6, // Of the recursion, and so of the trees that are packed.
    HALF_BITS = 16,
};

typedef struct {
    Function *function;
    Folder folder;
    const uint32_t *use_counts;
    uint32_t old_value_count;
} Packer;

// Two i32, of which only the low halves count.
typedef struct {
    ValueId low;
    ValueId high;
} Pair;

static bool has_constant_right(const Function *function, const Value *value, Op op, uint64_t bits) {
    return value->op == op && value_is(ir_operand(function, value, 1), bits);
}

// A value with the same low half, from before that was extended.
static ValueId unextended(const Function *function, ValueId id) {
    const Value *value = ir_value(function, id);
    if (has_constant_right(function, value, IR_AND, low_bits(HALF_BITS)))
        return value->operands[0];
    if (has_constant_right(function, value, IR_ASHR, HALF_BITS) &&
        has_constant_right(function, ir_operand(function, value, 0), IR_SHL, HALF_BITS))
        return ir_operand(function, value, 0)->operands[0];
    return id;
}

// Extending a half that was itself cut from a dword takes two steps.
static Pair unextended_pair(const Function *function, Pair pair) {
    return (Pair){unextended(function, unextended(function, pair.low)),
                  unextended(function, unextended(function, pair.high))};
}

static bool are_halves(const Function *function, Pair pair) {
    const Value *high = ir_value(function, pair.high);
    return (has_constant_right(function, high, IR_LSHR, HALF_BITS) ||
            has_constant_right(function, high, IR_ASHR, HALF_BITS)) &&
           high->operands[0] == pair.low;
}

static bool are_constants(const Function *function, Pair pair) {
    return value_is_constant(ir_value(function, pair.low)) &&
           value_is_constant(ir_value(function, pair.high));
}

// Whether nothing else needs the value, and the same operation on halves gives its low half.
static bool may_narrow(Packer *packer, ValueId id) {
    const Value *value = ir_value(packer->function, id);
    if (id >= packer->old_value_count || packer->use_counts[id] != 1)
        return false;
    bool is_signed = value->op == IR_SMIN || value->op == IR_SMAX;
    if (!is_signed && value->op != IR_UMIN && value->op != IR_UMAX)
        return value->op == IR_ADD || value->op == IR_SUB || value->op == IR_MUL;
    for (uint32_t i = 0; i < 2; i++) {
        Known known = known_bits(&packer->folder.known, value->operands[i]);
        if ((is_signed ? known_signed_bits(known) : known_unsigned_bits(known)) > HALF_BITS)
            return false;
    }
    return true;
}

static Pair operand_pair(const Function *function, Pair pair, uint32_t index) {
    return unextended_pair(function, (Pair){ir_value(function, pair.low)->operands[index],
                                            ir_value(function, pair.high)->operands[index]});
}

static bool may_pack(Packer *packer, Pair pair, unsigned depth) {
    const Function *function = packer->function;
    if (are_halves(function, pair) || are_constants(function, pair))
        return depth > 0;
    return depth < MAX_DEPTH &&
           ir_value(function, pair.low)->op == ir_value(function, pair.high)->op &&
           may_narrow(packer, pair.low) && may_narrow(packer, pair.high) &&
           may_pack(packer, operand_pair(function, pair, 0), depth + 1) &&
           may_pack(packer, operand_pair(function, pair, 1), depth + 1);
}

static ValueId pack(Packer *packer, Pair pair) {
    Function *function = packer->function;
    Folder *folder = &packer->folder;
    if (are_halves(function, pair))
        return fold_cast(folder, IR_BITCAST, TYPE_V2I16, pair.low);
    if (are_constants(function, pair))
        return fold_build(
            folder, TYPE_V2I16,
            (ValueId[]){ir_constant(function, TYPE_I16, ir_value(function, pair.low)->bits),
                        ir_constant(function, TYPE_I16, ir_value(function, pair.high)->bits)});
    ValueId left = pack(packer, operand_pair(function, pair, 0));
    ValueId right = pack(packer, operand_pair(function, pair, 1));
    return fold_binary(folder, ir_value(function, pair.low)->op, left, right, 0);
}

static bool joins_truncations(const Function *function, const Value *value) {
    if (value->op != IR_BUILD || value->type != TYPE_V2I16)
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        const Value *member = ir_operand(function, value, i);
        if (member->op != IR_TRUNC || ir_operand(function, member, 0)->type != TYPE_I32)
            return false;
    }
    return true;
}

static bool has_candidates(const Function *function) {
    if (!ir_may_have(function, IR_BUILD) || !ir_may_have(function, IR_TRUNC))
        return false;
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (id, &block->body)
            if (joins_truncations(function, ir_value(function, *id)))
                return true;
    return false;
}

static void rewrite(Packer *packer, ValueId id) {
    Function *function = packer->function;
    Value *value = ir_value(function, id);
    ir_resolve_operands(function, value);
    if (joins_truncations(function, value)) {
        Pair pair = unextended_pair(function, (Pair){ir_operand(function, value, 0)->operands[0],
                                                     ir_operand(function, value, 1)->operands[0]});
        packer->folder.builder.position = value->position;
        if (may_pack(packer, pair, 0))
            ir_replace(function, id, pack(packer, pair));
    }
    if (!value->replacement)
        builder_place(&packer->folder.builder, id);
}

void pack_integer_pairs(Function *function) {
    if (!chip_has(function->chip, FEATURE_PACKED_16_BIT_INSTS) || !has_candidates(function))
        return;
    Packer packer = {.function = function,
                     .folder = folder_new(function, FOLD_LEGAL),
                     .use_counts = ir_count_uses(function),
                     .old_value_count = function->value_count};
    for (BlockId block = 0; block < function->blocks.count; block++) {
        IndexList old = builder_rewrite_block(&packer.folder.builder, block);
        VEC_FOR_EACH (id, &old)
            rewrite(&packer, *id);
    }
    ir_resolve_phis(function);
}
