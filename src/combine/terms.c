#include "combine/terms.h"

#include "opt/index.h"

enum {
    MAX_DEPTH = 10,
    MAX_VISITS = 48,
    MAX_POINTER_STEPS = 8,
};

typedef struct {
    AddressBuilder *builder;
    const Function *function;
    AddressSum sum;
    uint32_t visits;
    uint32_t reserved; // Terms that are still to come, and must find room.
} Walk;

static BlockId block_of(const Function *function, ValueId id) {
    BlockId block = ir_value(function, id)->block;
    return block == NO_BLOCK ? ENTRY_BLOCK : block;
}

// Returns the terminator that it took off the block, if any.
static ValueId reopen_block(AddressBuilder *builder, BlockId block) {
    if (block != builder->open_block)
        return builder_reopen_block(&builder->folder.builder, block);
    builder->folder.builder.block = block;
    return NO_VALUE;
}

static ValueId close_block(AddressBuilder *builder, ValueId terminator, ValueId result) {
    if (terminator)
        builder_place(&builder->folder.builder, terminator);
    builder->folder.builder.block = builder->open_block;
    return result;
}

// Both operands dominate the access, so the one in the later block is dominated by the other.
ValueId build_early(AddressBuilder *builder, Op op, ValueId left, ValueId right, unsigned flags) {
    Folder *folder = &builder->folder;
    const Function *function = folder_function(folder);
    ValueId terminator =
        reopen_block(builder, MAX(block_of(function, left), block_of(function, right)));
    return close_block(builder, terminator,
                       op == IR_PTRADD ? fold_ptradd(folder, left, right, 1, flags)
                                       : fold_binary(folder, op, left, right, flags));
}

ValueId build_early_with_constant(AddressBuilder *builder, Op op, ValueId left, uint64_t right) {
    Function *function = folder_function(&builder->folder);
    Type type = integer_type(type_bits(ir_type(function, left)));
    return build_early(builder, op, left, ir_constant(function, type, right), 0);
}

static ValueId resize_early(AddressBuilder *builder, Op extension, Type type, ValueId operand) {
    const Function *function = folder_function(&builder->folder);
    if (ir_type(function, operand) == type)
        return operand;
    ValueId terminator = reopen_block(builder, block_of(function, operand));
    return close_block(builder, terminator,
                       fold_resize(&builder->folder, extension, type, operand));
}

ValueId build_select_early(AddressBuilder *builder, ValueId condition, ValueId if_true,
                           ValueId constant) {
    const Function *function = folder_function(&builder->folder);
    ValueId terminator =
        reopen_block(builder, MAX(block_of(function, condition), block_of(function, if_true)));
    return close_block(builder, terminator,
                       fold_select(&builder->folder, condition, if_true, constant));
}

ValueId build_term(AddressBuilder *builder, ValueId sum, const Term *term, Type type) {
    ValueId value = resize_early(builder, term->is_unsigned ? IR_ZEXT : IR_SEXT, type, term->value);
    bool subtracts = sum && term->factor < 0;
    uint64_t factor = subtracts ? -(uint64_t)term->factor : (uint64_t)term->factor;
    if (factor != 1)
        value = build_early_with_constant(builder, IR_MUL, value, factor);
    return sum ? build_early(builder, subtracts ? IR_SUB : IR_ADD, sum, value, 0) : value;
}

// A factor that all terms have is applied once.
ValueId build_short_sum(AddressBuilder *builder, const AddressSum *sum) {
    bool is_shared = sum->count > 1;
    for (uint32_t i = 1; i < sum->count; i++)
        is_shared &= sum->terms[i].factor == sum->terms[0].factor &&
                     sum->terms[i].loop_depth == sum->terms[0].loop_depth;
    ValueId total = NO_VALUE;
    for (uint32_t i = 0; i < sum->count; i++) {
        Term term = sum->terms[i];
        term.factor = is_shared ? 1 : sign_extend((uint64_t)term.factor, 32);
        total = build_term(builder, total, &term, TYPE_I32);
    }
    return is_shared
               ? build_early_with_constant(builder, IR_MUL, total, (uint64_t)sum->terms[0].factor)
               : total;
}

// `value` may be new. `model` is an older value that varies in the same way.
static void add_term(Walk *walk, ValueId value, ValueId model, IndexKind kind, uint64_t factor) {
    const Loops *loops = &walk->builder->loops;
    walk->sum.terms[walk->sum.count++] = (Term){
        .value = value,
        .is_unsigned = kind == INDEX_UNSIGNED,
        .divergent = is_divergent(&walk->builder->uniformity, model),
        .loop_depth = loops->loops[loops->innermost[block_of(walk->function, model)]].depth,
        .factor = (int64_t)factor,
    };
}

static void collect(Walk *walk, ValueId id, IndexKind kind, uint64_t factor, unsigned depth);

// A sum is taken apart only if that frees a constant, or parts terms that vary differently.
static bool collect_sum(Walk *walk, const Value *value, IndexKind kind, uint64_t factor,
                        unsigned depth) {
    AddressSum *sum = &walk->sum;
    if (sum->count + walk->reserved + 2 > MAX_TERMS ||
        !widens_exactly(&walk->builder->folder.known, value, kind))
        return false;
    uint32_t first = sum->count;
    uint64_t constant = sum->constant;
    walk->reserved++;
    collect(walk, value->operands[0], kind, factor, depth + 1);
    walk->reserved--;
    collect(walk, value->operands[1], kind, value->op == IR_SUB ? -factor : factor, depth + 1);
    bool of_use = sum->constant != constant;
    for (uint32_t i = first + 1; i < sum->count; i++)
        of_use |= sum->terms[i].divergent != sum->terms[first].divergent ||
                  sum->terms[i].loop_depth != sum->terms[first].loop_depth;
    if (!of_use)
        sum->count = first;
    return of_use;
}

// Swizzled LDS addresses are x ^ constant. The bits that x cannot have are simply added.
static bool collect_xor(Walk *walk, const Value *value, IndexKind kind, uint64_t factor,
                        unsigned depth) {
    const Value *mask = ir_operand(walk->function, value, 1);
    if (!walk->sum.root || !value_is_constant(mask) || value_signed(mask) < 0)
        return false;
    ValueId left = value->operands[0];
    uint64_t added = mask->bits & known_bits(&walk->builder->folder.known, left).zeros;
    if (!added)
        return false;
    walk->sum.constant += added * factor;
    if (added == mask->bits)
        collect(walk, left, kind, factor, depth + 1);
    else
        add_term(walk, build_early_with_constant(walk->builder, IR_XOR, left, mask->bits ^ added),
                 left, kind, factor);
    return true;
}

static bool collect_parts(Walk *walk, const Value *value, IndexKind kind, uint64_t factor,
                          unsigned depth) {
    switch (value->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_OR: return collect_sum(walk, value, kind, factor, depth);
    case IR_XOR: return collect_xor(walk, value, kind, factor, depth);
    case IR_MUL:
    case IR_SHL: {
        const Value *right = ir_operand(walk->function, value, 1);
        if (!value_is_constant(right) ||
            (value->op == IR_SHL && right->bits >= type_bits(value->type)) ||
            !widens_exactly(&walk->builder->folder.known, value, kind))
            return false;
        factor *= value->op == IR_SHL ? UINT64_C(1) << right->bits : widened_constant(right, kind);
        collect(walk, value->operands[0], kind, factor, depth + 1);
        return true;
    }
    case IR_SEXT:
    case IR_ZEXT:
        if (ir_operand(walk->function, value, 0)->type != TYPE_I32)
            return false;
        if (type_bits(ir_type(walk->function, walk->sum.root)) == 64)
            kind = value->op == IR_SEXT || (value->flags & FLAG_NON_NEGATIVE) ? INDEX_SIGNED
                                                                              : INDEX_UNSIGNED;
        collect(walk, value->operands[0], kind, factor, depth + 1);
        return true;
    default: return false;
    }
}

static void collect(Walk *walk, ValueId id, IndexKind kind, uint64_t factor, unsigned depth) {
    const Value *value = ir_value(walk->function, id);
    if (value_is_constant(value))
        walk->sum.constant += widened_constant(value, kind) * factor;
    else if (depth == MAX_DEPTH || ++walk->visits > MAX_VISITS ||
             !collect_parts(walk, value, kind, factor, depth))
        add_term(walk, id, id, kind, factor);
}

static bool comes_before(const Term *a, const Term *b) {
    if (a->loop_depth != b->loop_depth)
        return a->loop_depth < b->loop_depth;
    return a->divergent != b->divergent ? b->divergent : a->value < b->value;
}

// One order for all addresses lets them share their partial sums.
static void sort_terms(AddressSum *sum) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < sum->count; i++) {
        Term term = sum->terms[i];
        uint32_t at = 0;
        while (at < count && comes_before(&sum->terms[at], &term))
            at++;
        Term *place = &sum->terms[at];
        if (at < count && place->value == term.value && place->is_unsigned == term.is_unsigned) {
            place->factor = (int64_t)((uint64_t)place->factor + (uint64_t)term.factor);
            continue;
        }
        memmove(place + 1, place, (count++ - at) * sizeof(Term));
        *place = term;
    }
    sum->count = count;
}

uint64_t key_of_terms(const AddressSum *sum) {
    uint64_t key = 0;
    for (uint32_t i = 0; i < sum->count; i++)
        key = hash_mix(hash_mix(key, sum->terms[i].value), (uint64_t)sum->terms[i].factor);
    return key;
}

AddressSum find_integer_sum(AddressBuilder *builder, ValueId integer) {
    Walk walk = {.builder = builder, .function = folder_function(&builder->folder)};
    collect(&walk, integer, INDEX_WRAPS, 1, 0);
    sort_terms(&walk.sum);
    return walk.sum;
}

AddressSum find_address_sum(AddressBuilder *builder, ValueId pointer) {
    const Function *function = folder_function(&builder->folder);
    Walk walk = {.builder = builder, .function = function, .sum = {.root = pointer}};
    for (unsigned steps = 0; steps < MAX_POINTER_STEPS && walk.sum.count < MAX_TERMS; steps++) {
        const Value *step = ir_value(function, walk.sum.root);
        if (step->op != IR_PTRADD)
            break;
        // A uniform pointer is as good a base as its parts would make.
        const Value *index = ir_operand(function, step, 1);
        if (steps > 0 && !is_divergent(&builder->uniformity, walk.sum.root) &&
            !value_is_constant(index) && index->type != TYPE_I32)
            break;
        collect(&walk, step->operands[1], index_kind(function, step), (uint64_t)step->scale, 0);
        walk.sum.root = step->operands[0];
    }
    sort_terms(&walk.sum);
    return walk.sum;
}
