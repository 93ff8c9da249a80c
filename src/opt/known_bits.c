#include "opt/known_bits.h"

#include "opt/induction.h"

enum {
    MAX_DEPTH = 12,
    MAX_PHI_OPERANDS = 8,
    MAX_SCRATCH_ADDRESS = 1 << 24, // Well above what a lane can have on any chip.
    KERNARG_ALIGNMENT = 16,
    LANES_PER_MASK_WORD = 32,
};

static Known work_out(KnownBits *cache, ValueId id, unsigned depth);

static ALWAYS_INLINE Known query(KnownBits *cache, ValueId id, unsigned depth) {
    id = ir_resolve(cache->function, id);
    if (id < cache->slot_count && cache->slots[id] > cache->first_valid)
        return cache->facts.items[cache->slots[id] - 1];
    return work_out(cache, id, depth);
}

static inline bool is_tracked(Type type) {
    return type == TYPE_I32 || ((type_is_integer(type) || type_is_pointer(type)) &&
                                !type_is_vector(type) && type_bits(type) <= 64);
}

// During an expansion an operand may be missing, or stand for a value of another type.
static inline Known operand_at_width(KnownBits *cache, const Value *user, uint32_t index,
                                     unsigned width, unsigned depth) {
    Known known = query(cache, user->operands[index], depth);
    return known.width == width ? known : known_nothing(width);
}

static Known aligned(Known known, uint64_t alignment) {
    if (is_power_of_two(alignment))
        known.zeros |= alignment - 1;
    return known_refined(known);
}

// The range of a counter whose loop goes on only while it is short of a bound.
static void bound_counter(KnownBits *cache, const Induction *induction, Known start, Known *result,
                          unsigned depth) {
    Known bound = query(cache, induction->bound, depth);
    if (bound.width != start.width || induction->tested != induction->next)
        return;
    int64_t step = induction->step;
    unsigned predicate = induction->predicate;
    int64_t limit;
    if (step > 0 && predicate == ICMP_ULT && start.min >= 0 && bound.min >= 0) {
        result->min = 0;
        result->max = MAX(start.max, bound.max - 1);
    } else if (step > 0 && predicate == ICMP_SLT && bound.max > INT64_MIN) {
        result->max = MAX(start.max, bound.max - 1);
        if (!__builtin_add_overflow(result->max, step, &limit) && limit <= signed_max(start.width))
            result->min = start.min;
    } else if (step < 0 && predicate == ICMP_SGT && bound.min < INT64_MAX) {
        result->min = MIN(start.min, bound.min + 1);
        if (!__builtin_add_overflow(result->min, step, &limit) && limit >= signed_min(start.width))
            result->max = start.max;
    }
}

static Known of_counter(KnownBits *cache, const Induction *induction, unsigned width,
                        unsigned depth) {
    Known start = query(cache, induction->start, depth);
    Known result = known_nothing(width);
    if (start.width != width)
        return result;
    int64_t step = induction->step;
    uint64_t untouched = low_bits(trailing_zeros((uint64_t)step));
    result.zeros = start.zeros & untouched;
    result.ones = start.ones & untouched;

    uint64_t trips = induction_trip_count(cache->function, induction);
    if (trips) {
        int64_t last = start.min + (int64_t)(trips - 1) * step;
        result.min = MIN(start.min, last);
        result.max = MAX(start.min, last);
        return known_refined(result);
    }
    if (induction->bound)
        bound_counter(cache, induction, start, &result, depth);
    if (ir_value(cache->function, induction->next)->flags & FLAG_NSW) {
        if (step > 0)
            result.min = start.min;
        else
            result.max = start.max;
    }
    return known_refined(result);
}

static Known of_phi(KnownBits *cache, ValueId id, unsigned width, unsigned depth) {
    const Value *phi = ir_value(cache->function, id);
    Induction induction;
    if (match_induction(cache->function, id, &induction))
        return of_counter(cache, &induction, width, depth);
    if (phi->operand_count == 0 || phi->operand_count > MAX_PHI_OPERANDS)
        return known_nothing(width);
    Known result = operand_at_width(cache, phi, 0, width, depth);
    for (uint32_t i = 1; i < phi->operand_count; i++)
        result = known_either(result, operand_at_width(cache, phi, i, width, depth));
    return result;
}

static Known of_ptradd(KnownBits *cache, const Value *value, unsigned width, unsigned depth) {
    Type index_type = ir_type(cache->function, ir_resolve(cache->function, value->operands[1]));
    if (!is_tracked(index_type))
        return known_nothing(width);
    Known index = query(cache, value->operands[1], depth);
    Op extension = value->flags & FLAG_UNSIGNED_INDEX ? IR_ZEXT : IR_SEXT;
    if (index.width != width)
        index = known_resized(index.width > width ? IR_TRUNC : extension, index, width);
    if (value->scale != 1)
        index = known_binary(IR_MUL, index, known_constant((uint64_t)value->scale, width), 0);
    return known_binary(IR_ADD, operand_at_width(cache, value, 0, width, depth), index, 0);
}

static Known of_cast(KnownBits *cache, const Value *value, unsigned width, unsigned depth) {
    Type source_type = ir_type(cache->function, ir_resolve(cache->function, value->operands[0]));
    if (!is_tracked(source_type))
        return known_nothing(width);
    Known source = query(cache, value->operands[0], depth);
    if (value->op == IR_ADDRSPACECAST && (width != 64 || source.width != 64))
        return known_nothing(width);
    if (source.width >= width)
        return known_resized(IR_TRUNC, source, width);
    if (value->op == IR_ZEXT && (value->flags & FLAG_NON_NEGATIVE)) {
        source.min = MAX(source.min, 0);
        source = known_refined(source);
    }
    bool pads_with_zeros = value->op != IR_SEXT && value->op != IR_ANYEXT;
    return known_resized(pads_with_zeros ? IR_ZEXT : value->op, source, width);
}

static Known of_field(bool is_signed, unsigned field_width, unsigned width) {
    if (field_width == 0 || field_width >= width)
        return known_nothing(width);
    return known_resized(is_signed ? IR_SEXT : IR_ZEXT, known_nothing(field_width), width);
}

static Known of_mul24(KnownBits *cache, const Value *value, unsigned width, unsigned depth) {
    Known factors[2];
    for (uint32_t i = 0; i < 2; i++) {
        Known low = known_resized(IR_TRUNC, operand_at_width(cache, value, i, 32, depth),
                                  MUL24_FACTOR_BITS);
        factors[i] = known_resized(value->op == IR_HW_MUL_I24 ? IR_SEXT : IR_ZEXT, low, width);
    }
    return known_binary(IR_MUL, factors[0], factors[1], 0);
}

static Known of_global(const Function *function, const Value *value, unsigned width) {
    const Global *global = module_global(function->module, value->index);
    if (global->kind != GLOBAL_VARIABLE)
        return known_nothing(width);
    if (global->address_space == SPACE_LOCAL)
        return aligned(known_range(0, function->chip->lds_bytes, width), global->alignment);
    return aligned(known_nothing(width), global->alignment);
}

static Known of_operation(KnownBits *cache, const Value *value, unsigned depth) {
    const Function *function = cache->function;
    unsigned width = type_bits(value->type);
    switch (value->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
    case IR_UMUL_HIGH: {
        Known left = operand_at_width(cache, value, 0, width, depth);
        return known_binary(value->op, left, operand_at_width(cache, value, 1, width, depth),
                            value->flags);
    }
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: {
        Known left = operand_at_width(cache, value, 0, width, depth);
        return known_binary(value->op, left, query(cache, value->operands[1], depth), value->flags);
    }
    case IR_SELECT: {
        Known if_true = operand_at_width(cache, value, 1, width, depth);
        return known_either(if_true, operand_at_width(cache, value, 2, width, depth));
    }
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_ANYEXT:
    case IR_PTRTOINT:
    case IR_INTTOPTR:
    case IR_ADDRSPACECAST: return of_cast(cache, value, width, depth);
    case IR_PTRADD: return of_ptradd(cache, value, width, depth);
    case IR_LANE_COPY:
    case IR_READFIRSTLANE: return operand_at_width(cache, value, 0, width, depth);
    case IR_LOAD:
        return of_field(value->access.traits & ACCESS_SIGN_EXTENDS, value->access.narrow_bytes * 8U,
                        width);
    case IR_HW_UBFE:
    case IR_HW_SBFE: {
        const Value *field_width = ir_value(function, ir_resolve(function, value->operands[2]));
        return of_field(value->op == IR_HW_SBFE,
                        value_is_constant(field_width) ? field_width->bits % width : 0, width);
    }
    case IR_HW_MUL_U24:
    case IR_HW_MUL_I24: return of_mul24(cache, value, width, depth);
    case IR_CTPOP:
    case IR_CTLZ:
    case IR_CTTZ: return width > 2 ? known_range(0, width, width) : known_nothing(width);
    case IR_FIND_HIGH_BIT:
    case IR_FIND_LOW_BIT: return known_range(-1, width - 1, width);
    case IR_MBCNT_LO:
    case IR_MBCNT_HI: {
        // A lane does not count itself, so only the upper lanes of a wave64 can see a whole word.
        bool whole_word = value->op == IR_MBCNT_LO && function->chip->wave_size == 64;
        return known_binary(IR_ADD, operand_at_width(cache, value, 1, width, depth),
                            known_range(0, LANES_PER_MASK_WORD - !whole_word, width), 0);
    }
    case IR_WORKITEM_ID_X:
    case IR_WORKITEM_ID_Y:
    case IR_WORKITEM_ID_Z:
        return known_range(0, max_workitem_id(function->global, value->op - IR_WORKITEM_ID_X),
                           width);
    case IR_WAVEFRONT_SIZE: return known_constant(function->chip->wave_size, width);
    case IR_KERNARG_SEGMENT_PTR: return aligned(known_nothing(width), KERNARG_ALIGNMENT);
    case IR_IMPLICITARG_PTR:
    case IR_DISPATCH_PTR:
    case IR_QUEUE_PTR: return aligned(known_nothing(width), sizeof(uint32_t));
    case IR_ALLOCA:
        return aligned(known_range(0, MAX_SCRATCH_ADDRESS, width), value->slot.alignment);
    case IR_GLOBAL: return of_global(function, value, width);
    case IR_ARGUMENT: {
        const Parameter *parameter = &function->global->signature.parameters[value->index];
        return aligned(known_nothing(width),
                       type_is_pointer(value->type) ? parameter->alignment : 0);
    }
    default: return known_nothing(width);
    }
}

static void make_room(KnownBits *cache) {
    const Function *function = cache->function;
    uint32_t count = function->value_count + function->value_count / 2;
    uint32_t *slots = NEW_ARRAY(function->scratch, uint32_t, count);
    if (cache->slot_count)
        memcpy(slots, cache->slots, cache->slot_count * sizeof *slots);
    cache->slots = slots;
    cache->slot_count = count;
    vec_reserve(function->scratch, &cache->facts, count / 4);
}

static Known work_out(KnownBits *cache, ValueId id, unsigned depth) {
    const Function *function = cache->function;
    const Value *value = ir_value(function, id);
    if (!is_tracked(value->type))
        return known_nothing(64);
    unsigned width = type_bits(value->type);
    if (value_is_constant(value))
        return known_constant(value->bits, width);
    if (id >= cache->slot_count)
        make_room(cache);
    if (depth == MAX_DEPTH)
        return known_nothing(width);

    // A cycle that leads back here finds that nothing is known.
    vec_push(function->scratch, &cache->facts, known_nothing(width));
    uint32_t slot = cache->slots[id] = cache->facts.count;
    Known known = value->op == IR_PHI ? of_phi(cache, id, width, depth + 1)
                                      : of_operation(cache, value, depth + 1);
    return cache->facts.items[slot - 1] = known;
}

Known known_bits(KnownBits *cache, ValueId id) {
    return query(cache, id, 0);
}

Known known_bits_of_operation(KnownBits *cache, const Value *value) {
    return is_tracked(value->type) ? of_operation(cache, value, 0) : known_nothing(64);
}

static bool never_wraps(KnownBits *cache, const Value *value, unsigned flag) {
    Op op = value->op;
    if (op != IR_ADD && op != IR_SUB && op != IR_MUL && op != IR_SHL && op != IR_OR)
        return false;
    if (value->flags & (op == IR_OR ? FLAG_DISJOINT : flag))
        return true;
    if (!is_tracked(value->type))
        return false;
    Known left = operand_at_width(cache, value, 0, type_bits(value->type), 0);
    Known right = known_bits(cache, value->operands[1]);
    if (op == IR_OR)
        return !(known_possible_ones(left) & known_possible_ones(right));
    if (flag == FLAG_NSW)
        return known_fits_signed(op, left, right);
    return known_fits_unsigned(op, left, right) ||
           (op != IR_SUB && (value->flags & FLAG_NSW) && left.min >= 0 && right.min >= 0);
}

bool known_no_signed_wrap(KnownBits *cache, const Value *value) {
    return never_wraps(cache, value, FLAG_NSW);
}

bool known_no_unsigned_wrap(KnownBits *cache, const Value *value) {
    return never_wraps(cache, value, FLAG_NUW);
}
