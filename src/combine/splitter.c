// A global address becomes PTRADD(uniform base, unsigned i32), if the terms that differ between
// lanes are known to fit 32 bits; otherwise only its constant is taken off. An address of 32 bits
// wraps, so its terms can always be regrouped, with those that a loop does not change first.
#include "combine/splitter.h"

#include "combine/accesses.h"

// Widens the range of the 32-bit offset by the term's, unless the offset would no longer fit.
static bool fits_in_offset(Splitter *splitter, const Term *term, bool keep_dwords, Range *range) {
    Known known = known_bits(&splitter->builder.folder.known, term->value);
    Range own = {known.min, known.max};
    if (term->is_unsigned)
        own = (Range){(int64_t)known_unsigned_min(known), (int64_t)known_unsigned_max(known)};
    if (keep_dwords &&
        known_trailing_zeros(known) + trailing_zeros((uint64_t)term->factor) < LOG2_DWORD_BYTES)
        return false;
    if (__builtin_mul_overflow(own.min, term->factor, &own.min) ||
        __builtin_mul_overflow(own.max, term->factor, &own.max) ||
        MIN(own.min, own.max) < INT32_MIN || MAX(own.min, own.max) > UINT32_MAX)
        return false;
    Range total = {range->min + MIN(own.min, own.max), range->max + MAX(own.min, own.max)};
    // A negative part costs an addition here and one in the base: only lanes are worth that.
    if (total.min < 0
            ? total.max - total.min > INT32_MAX || (!term->divergent && total.min < range->min)
            : total.max > UINT32_MAX)
        return false;
    *range = total;
    return true;
}

// Terms of one loop depth are summed before they meet the pointer, since other pointers may want
// the same sum.
static ValueId add_wide_terms(Splitter *splitter, const AddressSum *sum, const bool *in_offset) {
    AddressBuilder *builder = &splitter->builder;
    ValueId base = sum->root;
    ValueId bytes = NO_VALUE;
    for (uint32_t i = 0; i < sum->count; i++) {
        if (!in_offset[i])
            bytes = build_term(builder, bytes, &sum->terms[i], TYPE_I64);
        if (bytes &&
            (i + 1 == sum->count || sum->terms[i + 1].loop_depth != sum->terms[i].loop_depth)) {
            base = build_early(builder, IR_PTRADD, base, bytes, 0);
            bytes = NO_VALUE;
        }
    }
    return base;
}

// Each term in the base takes four scalar instructions, and a whole 32-bit index one multiply-add,
// which on CDNA is as quick as any. Splitting still pays in a loop, where it frees the vector unit.
static bool is_cheaper_whole(const Splitter *splitter, ValueId pointer, const AddressSum *sum,
                             const bool *in_offset) {
    const Function *function = splitter->function;
    const Value *step = ir_value(function, pointer);
    const Value *index = ir_operand(function, step, 1);
    if (!chip_has(function->chip, FEATURE_GLOBAL_INSTS) || step->operands[0] != sum->root ||
        (index->type != TYPE_I32 && index->op != IR_SEXT))
        return false;
    unsigned wide_terms = 0;
    for (uint32_t i = 0; i < sum->count; i++)
        wide_terms += !in_offset[i];
    return wide_terms > (chip_has(function->chip, FEATURE_UNIFIED_VGPR_FILE) ? 0 : 1);
}

static bool differ_by_constant(const AddressSum *a, const AddressSum *b) {
    if (a->root != b->root || a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->terms[i].value != b->terms[i].value || a->terms[i].factor != b->terms[i].factor ||
            a->terms[i].is_unsigned != b->terms[i].is_unsigned)
            return false;
    return true;
}

// Of the pointers that differ only by a constant, the first decides. If it stays whole, it is the
// base of those that follow it in its block. The base is NO_VALUE for a pointer that is to be
// split.
static Split keep_whole(Splitter *splitter, ValueId pointer, const AddressSum *sum,
                        bool is_cheaper) {
    const Function *function = splitter->function;
    Split own = {.base = is_cheaper ? pointer : NO_VALUE};
    uint32_t *first = int_map_slot(function->scratch, &splitter->first_pointers,
                                   hash_mix(key_of_terms(sum), sum->root) | 1);
    if (!*first) {
        *first = own.base ? pointer : NOT_FOUND;
        return own;
    }
    if (*first == NOT_FOUND)
        return (Split){0};
    AddressSum earlier = find_address_sum(&splitter->builder, *first);
    BlockId block = ir_value(function, *first)->block;
    bool is_at_hand = block == ENTRY_BLOCK || block == ir_value(function, pointer)->block;
    return is_at_hand && differ_by_constant(&earlier, sum)
               ? (Split){.base = *first, .constant = sum->constant - earlier.constant}
               : own;
}

static Split split_global_pointer(Splitter *splitter, ValueId pointer) {
    AddressBuilder *builder = &splitter->builder;
    AddressSum sum = find_address_sum(builder, pointer);
    Split unchanged = {.base = pointer};
    if (is_divergent(&builder->uniformity, sum.root))
        return unchanged;
    // A scalar load drops the low bits of each part of its address.
    bool keep_dwords = !is_divergent(&builder->uniformity, pointer);
    bool in_offset[MAX_TERMS] = {false};
    Range range = {0, 0};
    for (uint32_t i = 0; i < sum.count; i++) {
        if (sum.terms[i].divergent &&
            !(in_offset[i] = fits_in_offset(splitter, &sum.terms[i], keep_dwords, &range))) {
            Split whole = keep_whole(splitter, pointer, &sum, true);
            return whole.base ? whole : unchanged;
        }
    }
    // A small uniform term costs one instruction there, and three in the base.
    for (uint32_t i = sum.count; i-- > 0;)
        if (!sum.terms[i].divergent)
            in_offset[i] = fits_in_offset(splitter, &sum.terms[i], keep_dwords, &range);

    if (!keep_dwords && !splitter->builder.loops.innermost[splitter->builder.open_block]) {
        Split whole =
            keep_whole(splitter, pointer, &sum,
                       !sum.constant && is_cheaper_whole(splitter, pointer, &sum, in_offset));
        if (whole.base)
            return whole;
    }

    int64_t bias = -MIN(range.min, 0);
    Split split = {.base = add_wide_terms(splitter, &sum, in_offset),
                   .offset =
                       bias ? ir_constant(splitter->function, TYPE_I32, (uint64_t)bias) : NO_VALUE,
                   .offset_max = (uint32_t)(range.max + bias),
                   .constant = sum.constant - (uint64_t)bias};
    for (uint32_t i = 0; i < sum.count; i++)
        if (in_offset[i])
            split.offset = build_term(builder, split.offset, &sum.terms[i], TYPE_I32);
    return split;
}

static Split split_short_pointer(Splitter *splitter, ValueId pointer) {
    AddressBuilder *builder = &splitter->builder;
    AddressSum sum = find_address_sum(builder, pointer);
    // A variable's address can join the immediate, so it comes last. Any other root goes with the
    // terms that a loop does not change.
    bool root_goes_early = ir_value(splitter->function, sum.root)->op != IR_GLOBAL;
    ValueId base = sum.root;
    // The immediate cannot be negative, and the scalar unit can take that part off the root.
    if (root_goes_early && sign_extend(sum.constant, 32) < 0 &&
        !is_divergent(&builder->uniformity, base)) {
        base = build_early_with_constant(builder, IR_PTRADD, base,
                                         sum.constant & -(uint64_t)NEAREST_LDS_GRID);
        sum.constant %= NEAREST_LDS_GRID;
    }
    ValueId bytes = NO_VALUE;
    for (uint32_t i = 0; i < sum.count; i++) {
        sum.terms[i].factor = sign_extend((uint64_t)sum.terms[i].factor, 32);
        bytes = build_term(builder, bytes, &sum.terms[i], TYPE_I32);
        if (i + 1 == sum.count ||
            (root_goes_early && sum.terms[i + 1].loop_depth != sum.terms[i].loop_depth)) {
            base = build_early(builder, IR_PTRADD, base, bytes, 0);
            bytes = NO_VALUE;
        }
    }
    return (Split){.base = base, .constant = sum.constant};
}

Split *split_pointer(Splitter *splitter, ValueId pointer, unsigned space) {
    uint32_t *number = &splitter->split_numbers[pointer];
    if (!*number) {
        const Chip *chip = splitter->function->chip;
        Split split = {.base = pointer};
        bool is_sum = ir_value(splitter->function, pointer)->op == IR_PTRADD;
        if (is_sum && space == SPACE_LOCAL && !chip_has(chip, FEATURE_BUG_DS_NEGATIVE_BASE))
            split = split_short_pointer(splitter, pointer);
        else if (is_sum && (space == SPACE_GLOBAL || space == SPACE_CONSTANT) &&
                 (chip_has(chip, FEATURE_GLOBAL_INSTS) || chip_has(chip, FEATURE_ADDR64)))
            split = split_global_pointer(splitter, pointer);
        vec_push(splitter->function->scratch, &splitter->splits, split);
        *number = splitter->splits.count;
    }
    return &splitter->splits.items[*number - 1];
}

ValueId build_address(Splitter *splitter, Split *split, int64_t anchor) {
    AddressBuilder *builder = &splitter->builder;
    if (anchor == 0 && split->whole)
        return split->whole;
    ValueId address = split->base;
    ValueId offset = split->offset;
    if (offset && anchor > 0 && anchor <= UINT32_MAX - split->offset_max &&
        anchor % DWORD_BYTES == 0)
        offset = build_early_with_constant(builder, IR_ADD, offset, (uint64_t)anchor);
    else if (anchor)
        address = build_early_with_constant(builder, IR_PTRADD, address, (uint64_t)anchor);
    if (offset)
        address = build_early(builder, IR_PTRADD, address, offset, FLAG_UNSIGNED_INDEX);
    if (anchor == 0)
        split->whole = address;
    return address;
}
