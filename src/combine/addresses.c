// Gives each address the form that the instructions take for free: a base, a 32-bit offset and an
// immediate. Accesses that differ by a constant then share all of their arithmetic.
//
// A global address becomes PTRADD(uniform base, unsigned i32), if the terms that differ between
// lanes are known to fit 32 bits; otherwise only its constant is taken off. An address of 32 bits
// wraps, so its terms can always be regrouped, with those that a loop does not change first.
#include "combine/accesses.h"
#include "combine/families.h"
#include "combine/passes.h"
#include "ir/buffer.h"
#include "isa/legality.h"

enum {
    // Negative LDS offsets are rounded down to these, the first of which is an inline constant.
    NEAREST_LDS_GRID = 64,
    FINE_LDS_GRID = 1024,
};

typedef enum {
    IMMEDIATE_SCALAR,
    IMMEDIATE_GLOBAL,
    IMMEDIATE_FLAT,
    IMMEDIATE_LOCAL,
    IMMEDIATE_SCRATCH,
    IMMEDIATE_KIND_COUNT
} ImmediateKind;

typedef struct {
    int64_t min;
    int64_t max;
} Range;

// base + offset + constant.
typedef struct {
    ValueId base;
    ValueId offset; // An unsigned i32, or NO_VALUE.
    uint32_t offset_max;
    uint64_t constant;
    ValueId whole; // base + offset, once it is built.
} Split;

typedef struct {
    Function *function;
    AddressBuilder builder;
    uint32_t *split_numbers; // For each pointer, an index into `splits` plus one, or 0.
    VEC(Split) splits;
    IntMap first_pointers; // By a hash of their root and terms. NOT_FOUND for one that is split.
    Range immediates[IMMEDIATE_KIND_COUNT]; // Found when first needed.
    bool immediate_is_known[IMMEDIATE_KIND_COUNT];
} Splitter;

static Opcode typical_opcode(const Chip *chip, ImmediateKind kind) {
    switch (kind) {
    case IMMEDIATE_SCALAR: return OP_S_LOAD_DWORD;
    case IMMEDIATE_GLOBAL:
        return chip_has(chip, FEATURE_ADDR64) ? OP_BUFFER_LOAD_DWORD : OP_GLOBAL_LOAD_DWORD;
    case IMMEDIATE_FLAT: return OP_FLAT_LOAD_DWORD;
    case IMMEDIATE_LOCAL: return OP_DS_READ_B32;
    default:
        return chip_has(chip, FEATURE_ARCHITECTED_FLAT_SCRATCH) ? OP_SCRATCH_LOAD_DWORD
                                                                : OP_BUFFER_LOAD_DWORD;
    }
}

static Range immediate_range(Splitter *splitter, ImmediateKind kind) {
    enum {
        NARROWEST_FIELD = 10,
        WIDEST_FIELD = 24
    };
    Range *range = &splitter->immediates[kind];
    if (!splitter->immediate_is_known[kind]) {
        splitter->immediate_is_known[kind] = true;
        const Chip *chip = splitter->function->chip;
        Inst probe = {.opcode = typical_opcode(chip, kind)};
        for (unsigned least = NARROWEST_FIELD, most = WIDEST_FIELD; least <= most;) {
            unsigned bits = (least + most) / 2;
            if (inst_offset_fits(chip, &probe, (INT64_C(1) << bits) - DWORD_BYTES)) {
                range->max = (int64_t)low_bits(bits);
                least = bits + 1;
            } else {
                most = bits - 1;
            }
        }
        if (kind == IMMEDIATE_GLOBAL && inst_offset_fits(chip, &probe, -range->max - 1))
            range->min = -range->max - 1;
    }
    return *range;
}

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

// The result is good until the next call.
static Split *split_pointer(Splitter *splitter, ValueId pointer, unsigned space) {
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

static bool is_non_negative_address(Splitter *splitter, ValueId pointer) {
    const Value *value = ir_value(splitter->function, pointer);
    return (value->op == IR_PTRADD && (value->flags & FLAG_INBOUNDS)) ||
           known_non_negative(known_bits(&splitter->builder.folder.known, pointer));
}

// Whether the hardware gives the right address when the constant is apart from the base.
static bool may_use_immediate(Splitter *splitter, const Value *access, const Location *location) {
    const Chip *chip = splitter->function->chip;
    switch (location->space) {
    case SPACE_GLOBAL:
    case SPACE_CONSTANT: return true;
    case SPACE_FLAT: // The register alone chooses between global memory, LDS and scratch.
        return location->offset >= 0 &&
               stays_in_bounds(splitter->function, access->operands[0], location->base);
    case SPACE_LOCAL:
        if (!chip_has(chip, FEATURE_BUG_DS_NEGATIVE_BASE))
            return true;
        break;
    case SPACE_PRIVATE:
        if (chip_has(chip, FEATURE_SIGNED_SCRATCH_REGISTERS))
            return location->offset >= 0;
        break;
    default: return false;
    }
    return location->offset >= 0 &&
           (stays_in_bounds(splitter->function, access->operands[0], location->base) ||
            is_non_negative_address(splitter, location->base));
}

static ImmediateKind immediate_kind(const Splitter *splitter, const Value *access,
                                    const Location *location) {
    switch (location->space) {
    case SPACE_FLAT: return IMMEDIATE_FLAT;
    case SPACE_LOCAL: return IMMEDIATE_LOCAL;
    case SPACE_PRIVATE: return IMMEDIATE_SCRATCH;
    default:
        return may_be_scalar_load(access, location->space) && location->size >= DWORD_BYTES &&
                       access->access.log2_align >= LOG2_DWORD_BYTES &&
                       !is_divergent(&splitter->builder.uniformity, location->base)
                   ? IMMEDIATE_SCALAR
                   : IMMEDIATE_GLOBAL;
    }
}

// base + offset + anchor.
static ValueId build_address(Splitter *splitter, Split *split, int64_t anchor) {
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

static void split_address(Splitter *splitter, Value *access) {
    Location location = locate_bytes(splitter->function, access);
    if (!may_use_immediate(splitter, access, &location))
        return;
    ImmediateKind kind = immediate_kind(splitter, access, &location);
    Range range = immediate_range(splitter, kind);
    splitter->builder.folder.builder.position = access->position;
    Split *split = split_pointer(splitter, location.base, location.space);
    uint64_t constant = split->constant + (uint64_t)location.offset;

    // A constant that does not fit goes to the nearest point of a grid, where its neighbours go
    // too.
    uint64_t in_window = (constant - (uint64_t)range.min) & (uint64_t)(range.max - range.min);
    int64_t immediate = range.min + (int64_t)in_window;
    // Just below an LDS base, a small immediate leaves room for the forms with two addresses.
    if (kind == IMMEDIATE_LOCAL && sign_extend(constant, 32) < 0)
        immediate %=
            sign_extend(constant, 32) >= -NEAREST_LDS_GRID ? NEAREST_LDS_GRID : FINE_LDS_GRID;
    if (kind == IMMEDIATE_SCALAR)
        immediate -= immediate % DWORD_BYTES;
    int64_t anchor = sign_extend(constant - (uint64_t)immediate, pointer_bits(location.space));
    access->operands[0] = build_address(splitter, split, anchor);
    access->access.offset = (int32_t)immediate;
}

static Families find_families(AddressBuilder *builder) {
    const Function *function = folder_function(&builder->folder);
    Families families = {0};
    if (!may_access_buffers(function) &&
        !(ir_may_have(function, IR_ICMP) && ir_may_have(function, IR_OR)))
        return families;
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (id, &block->body) {
            const Value *value = ir_value(function, *id);
            if (value->op == IR_ICMP)
                count_bounds_check(builder, &families, value);
            else if (op_is_buffer_access(value->op))
                count_buffer_offset(builder, &families, value);
        }
    }
    return families;
}

void split_addresses(Function *function) {
    Splitter splitter = {
        .function = function,
        .builder = {.folder = folder_new(function, FOLD_LEGAL), .loops = find_loops(function)},
        .split_numbers = NEW_ARRAY(function->scratch, uint32_t, function->value_count),
    };
    splitter.builder.uniformity = find_uniformity(function, &splitter.builder.loops);
    Families families = find_families(&splitter.builder);
    Builder *builder = &splitter.builder.folder.builder;
    for (BlockId block = 0; block < function->blocks.count; block++) {
        splitter.builder.open_block = block;
        IndexList old = builder_rewrite_block(builder, block);
        VEC_FOR_EACH (id, &old) {
            Value *value = ir_value(function, *id);
            if (op_is_access(value->op))
                split_address(&splitter, value);
            else if (value->op == IR_ICMP && families.count)
                share_bounds_check(&splitter.builder, &families, value);
            else if (op_is_buffer_access(value->op))
                share_buffer_offset(&splitter.builder, &families, value);
            builder_place(builder, *id);
        }
    }
}
