// Gives each address the form that the instructions take for free: a base, a 32-bit offset and an
// immediate. Accesses that differ by a constant then share all of their arithmetic. splitter.h
// takes the pointers apart; here each access keeps what its immediate can hold of the constant.
#include "combine/accesses.h"
#include "combine/families.h"
#include "combine/passes.h"
#include "combine/splitter.h"
#include "ir/buffer.h"
#include "isa/legality.h"

enum {
    FINE_LDS_GRID = 1024 // For the negative LDS offsets that are beyond NEAREST_LDS_GRID.
};

typedef enum {
    IMMEDIATE_SCALAR,
    IMMEDIATE_GLOBAL,
    IMMEDIATE_FLAT,
    IMMEDIATE_LOCAL,
    IMMEDIATE_SCRATCH,
    IMMEDIATE_KIND_COUNT
} ImmediateKind;

// What the immediate of each kind can hold on this chip, found when first needed.
typedef struct {
    Range ranges[IMMEDIATE_KIND_COUNT];
    bool is_known[IMMEDIATE_KIND_COUNT];
} Immediates;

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

static Range immediate_range(const Chip *chip, Immediates *immediates, ImmediateKind kind) {
    enum {
        NARROWEST_FIELD = 10,
        WIDEST_FIELD = 24
    };
    Range *range = &immediates->ranges[kind];
    if (!immediates->is_known[kind]) {
        immediates->is_known[kind] = true;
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

static void split_address(Splitter *splitter, Immediates *immediates, Value *access) {
    Location location = locate_bytes(splitter->function, access);
    if (!may_use_immediate(splitter, access, &location))
        return;
    ImmediateKind kind = immediate_kind(splitter, access, &location);
    Range range = immediate_range(splitter->function->chip, immediates, kind);
    splitter->builder.folder.builder.position = access->position;
    Split *split = split_pointer(splitter, location.base, location.space);
    uint64_t constant = split->constant + (uint64_t)location.offset;

    // A constant that does not fit goes to the nearest point of a grid, as its neighbours do.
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
    Immediates immediates = {0};
    Families families = find_families(&splitter.builder);
    Builder *builder = &splitter.builder.folder.builder;
    for (BlockId block = 0; block < function->blocks.count; block++) {
        splitter.builder.open_block = block;
        IndexList old = builder_rewrite_block(builder, block);
        VEC_FOR_EACH (id, &old) {
            Value *value = ir_value(function, *id);
            if (op_is_access(value->op))
                split_address(&splitter, &immediates, value);
            else if (value->op == IR_ICMP && families.count)
                share_bounds_check(&splitter.builder, &families, value);
            else if (op_is_buffer_access(value->op))
                share_buffer_offset(&splitter.builder, &families, value);
            builder_place(builder, *id);
        }
    }
}
