// Moves between lanes and between registers: DPP, permutes, swaps and indexed moves.
#include "alu.h"

#include "isa/form.h"

enum {
    ROW_LANES = 16,
    HALF_WAVE = 32,
    NO_SOURCE = -1,
};

// DPP controls. From DPP_ROW_LEFT on, the low four bits are an amount or a further choice.
enum {
    DPP_ROW_LEFT = 0x100,
    DPP_ROW_RIGHT = 0x110,
    DPP_ROW_ROTATE = 0x120,
    DPP_WAVE_LEFT = 0x130,
    DPP_WAVE_ROTATE_LEFT = 0x134,
    DPP_WAVE_RIGHT = 0x138,
    DPP_WAVE_ROTATE_RIGHT = 0x13C,
    DPP_ROW_MIRROR = 0x140,
    DPP_HALF_ROW_MIRROR = 0x141,
    DPP_BROADCAST_15 = 0x142,
    DPP_BROADCAST_31 = 0x143,
    DPP_ROW_SHARE = 0x150,
    DPP_ROW_XOR = 0x160,
};

enum {
    SWIZZLE_QUADS = 0x8000,
    SWIZZLE_ROTATE = 0xC000,
    SWIZZLE_FFT = 0xE000,
};

// Which operands an indexed move offsets by M0.
enum {
    INDEXES_SOURCE = 1,
    INDEXES_RESULT = 2,
    SPLITS_INDEX = 4, // M0 holds one index for each.
};

static int quad_source(unsigned selects, int lane) {
    return (lane & ~3) + (int)bit_field(selects, 2 * (lane & 3), 2);
}

static int dpp_source(const Wave *wave, unsigned control, int lane) {
    int amount = (int)control % ROW_LANES, column = lane % ROW_LANES, row = lane - column;
    if (control < DPP_ROW_LEFT)
        return quad_source(control, lane);
    switch (control - control % ROW_LANES) {
    case DPP_ROW_LEFT: return column + amount < ROW_LANES ? lane + amount : NO_SOURCE;
    case DPP_ROW_RIGHT: return column >= amount ? lane - amount : NO_SOURCE;
    case DPP_ROW_ROTATE: return row + (column + ROW_LANES - amount) % ROW_LANES;
    case DPP_ROW_SHARE: return row + amount;
    case DPP_ROW_XOR: return lane ^ amount;
    default: break;
    }
    switch (control) {
    case DPP_WAVE_LEFT: return lane + 1 < MAX_LANES ? lane + 1 : NO_SOURCE;
    case DPP_WAVE_ROTATE_LEFT: return (lane + 1) % MAX_LANES;
    case DPP_WAVE_RIGHT: return lane > 0 ? lane - 1 : NO_SOURCE;
    case DPP_WAVE_ROTATE_RIGHT: return (lane + MAX_LANES - 1) % MAX_LANES;
    case DPP_ROW_MIRROR: return lane ^ (ROW_LANES - 1);
    case DPP_HALF_ROW_MIRROR: return lane ^ (ROW_LANES / 2 - 1);
    case DPP_BROADCAST_15: return row > 0 ? row - 1 : NO_SOURCE;
    case DPP_BROADCAST_31: return lane >= HALF_WAVE ? HALF_WAVE - 1 : NO_SOURCE;
    default: wave_fault(wave, NO_LANE, "illegal instruction: no such DPP control");
    }
}

static void route_lane(LaneRouting *routing, uint64_t lane, int source, uint64_t readable,
                       bool zero_if_unreadable) {
    if (source != NO_SOURCE && mask_has(readable, (uint64_t)source))
        routing->source_lane[lane] = (uint8_t)source;
    else if (zero_if_unreadable)
        routing->reads_zero |= UINT64_C(1) << lane;
    else
        return;
    routing->enabled |= UINT64_C(1) << lane;
}

LaneRouting route_dpp(const Wave *wave, const Inst *inst) {
    const AluFields *dpp = &inst->alu;
    bool is_dpp8 = encoding_is_dpp8(inst->encoding);
    uint64_t readable = dpp->fetch_inactive ? UINT64_MAX : active_lanes(wave);
    LaneRouting routing = {0};
    FOR_EACH_LANE (lane, active_lanes(wave)) {
        if (is_dpp8)
            route_lane(&routing, lane,
                       (int)(lane / 8 * 8 + bit_field(dpp->dpp_control, lane % 8 * 3, 3)), readable,
                       true);
        else if (mask_has(dpp->row_mask, lane / ROW_LANES) &&
                 mask_has(dpp->bank_mask, lane / 4 % 4))
            route_lane(&routing, lane, dpp_source(wave, dpp->dpp_control, (int)lane), readable,
                       dpp->bound_control);
    }
    return routing;
}

static void move_routed(Wave *wave, Operand result, Operand source, const LaneRouting *routing) {
    VectorRegister before;
    memcpy(before, vector_dword(wave, source, 0), sizeof before);
    FOR_EACH_LANE (lane, routing->enabled)
        vector_dword(wave, result, 0)[lane] =
            mask_has(routing->reads_zero, lane) ? 0 : before[routing->source_lane[lane]];
}

static void read_first_lane(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    unsigned lane = trailing_zeros(active_lanes(wave)) % MAX_LANES;
    write_scalar(wave, inst_defs(inst)[0], read_lane(wave, inst_sources(inst)[0], lane));
}

static uint64_t selected_lane(const Wave *wave, const Inst *inst) {
    return read_scalar(wave, inst_sources(inst)[1]) % wave->lane_count;
}

static void read_one_lane(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    write_scalar(wave, inst_defs(inst)[0],
                 read_lane(wave, inst_sources(inst)[0], selected_lane(wave, inst)));
}

static void write_one_lane(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    vector_dword(wave, inst_defs(inst)[0], 0)[selected_lane(wave, inst)] =
        (uint32_t)read_scalar(wave, inst_sources(inst)[0]);
}

// The variant is 0 within a row, and ROW_LANES from the neighbouring row.
static void permute_rows(Wave *wave, const Inst *inst, const Semantics *row) {
    const Operand *sources = inst_sources(inst);
    uint64_t readable = inst->alu.fetch_inactive ? UINT64_MAX : active_lanes(wave);
    LaneRouting routing = {0};
    FOR_EACH_LANE (lane, active_lanes(wave)) {
        uint64_t column = lane % ROW_LANES;
        uint64_t select = operand_is_vector(sources[1])
                              ? read_lane(wave, sources[1], lane)
                              : read_scalar(wave, sources[1 + column / 8]) >> column % 8 * 4;
        route_lane(&routing, lane, (int)(((lane - column) ^ row->variant) + select % ROW_LANES),
                   readable, inst->alu.bound_control);
    }
    move_routed(wave, inst_defs(inst)[0], sources[0], &routing);
}

static void exchange_wave_halves(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    LaneRouting routing = {0};
    if (wave->lane_count == HALF_WAVE)
        return;
    FOR_EACH_LANE (lane, active_lanes(wave))
        route_lane(&routing, lane, (int)(lane ^ HALF_WAVE), UINT64_MAX, true);
    move_routed(wave, inst_defs(inst)[0], inst_sources(inst)[0], &routing);
}

// Swaps the odd blocks of the first register with the even blocks of the second. The variant is the
// size of a block.
static void swap_blocks(Wave *wave, const Inst *inst, const Semantics *row) {
    uint32_t *first = vector_dword(wave, inst_defs(inst)[0], 0);
    uint32_t *second = vector_dword(wave, inst_defs(inst)[1], 0);
    for (unsigned even = 0; even < MAX_LANES; even++) {
        unsigned odd = even | row->variant;
        uint32_t from_first = first[odd];
        if (odd != even && mask_has(active_lanes(wave), odd))
            first[odd] = second[even];
        if (odd != even && mask_has(active_lanes(wave), even))
            second[even] = from_first;
    }
}

static uint8_t *lane_bytes(const Wave *wave, Operand operand, uint64_t lane) {
    return (uint8_t *)&vector_dword(wave, operand, 0)[lane] +
           (operand.modifiers & MOD_HIGH ? 2 : 0);
}

static void swap_registers(Wave *wave, const Inst *inst, const Semantics *row) {
    FOR_EACH_LANE (lane, active_lanes(wave)) {
        uint8_t *first = lane_bytes(wave, inst_defs(inst)[0], lane);
        uint8_t *second = lane_bytes(wave, inst_defs(inst)[1], lane);
        uint64_t from_first = load_bytes(first, row->size);
        memmove(first, second, row->size);
        store_bytes(second, from_first, row->size);
    }
}

static void move_two_dwords(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    const Operand *sources = inst_sources(inst);
    FOR_EACH_LANE (lane, active_lanes(wave)) {
        uint64_t pairs[2] = {read_lane(wave, sources[0], lane), read_lane(wave, sources[1], lane)};
        for (unsigned i = 0; i < 2; i++)
            vector_dword(wave, inst_defs(inst)[0], i)[lane] =
                (uint32_t)(pairs[i] >> (sources[i].modifiers & MOD_HIGH ? 32 : 0));
    }
}

static void move_indexed(Wave *wave, const Inst *inst, const Semantics *row) {
    if (inst->encoding != ENCODING_NATIVE && inst->encoding != ENCODING_E32)
        wave_fault(wave, NO_LANE, "an indexed move with SDWA or DPP is not simulated");
    uint32_t m0 = wave->sgprs[REG_M0];
    bool is_split = row->variant & SPLITS_INDEX;
    Operand result = inst_defs(inst)[0], source = inst_sources(inst)[0];
    if (operand_is_vector(result) && !active_lanes(wave))
        return;
    if (row->variant & INDEXES_SOURCE)
        source = indexed_register(wave, source, is_split ? bit_field(m0, SPLIT_SOURCE_INDEX) : m0);
    if (row->variant & INDEXES_RESULT)
        result = indexed_register(wave, result, is_split ? bit_field(m0, SPLIT_RESULT_INDEX) : m0);
    if (!operand_is_vector(result))
        write_scalar(wave, result, read_scalar(wave, source));
    else
        FOR_EACH_LANE (lane, active_lanes(wave))
            vector_dword(wave, result, 0)[lane] = (uint32_t)read_lane(wave, source, lane);
}

// Within a half of the wave.
static unsigned swizzle_source(unsigned pattern, unsigned lane) {
    unsigned mask = bit_field(pattern, 0, 5), middle = bit_field(pattern, 5, 5);
    if (pattern >= SWIZZLE_FFT) {
        unsigned reversed = 0;
        for (unsigned bit = 0; bit < 5; bit++)
            reversed = reversed << 1 | (lane >> bit & 1);
        return reversed >> count_ones(mask) | (lane & mask);
    }
    if (pattern >= SWIZZLE_ROTATE)
        return (lane & mask) |
               ((bit_field(pattern, 10, 1) ? lane - middle : lane + middle) & ~mask);
    if (pattern >= SWIZZLE_QUADS)
        return (unsigned)quad_source(pattern, (int)lane);
    return ((lane & mask) | middle) ^ bit_field(pattern, 10, 5);
}

static void swizzle(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    LaneRouting routing = {0};
    FOR_EACH_LANE (lane, active_lanes(wave)) {
        unsigned source = swizzle_source((unsigned)inst->memory.offset, lane % HALF_WAVE);
        route_lane(&routing, lane, (int)((lane & HALF_WAVE) | source % HALF_WAVE),
                   active_lanes(wave), true);
    }
    move_routed(wave, inst_defs(inst)[0], inst_sources(inst)[DS_ADDRESS], &routing);
}

// gfx10 and gfx11 permute each half of a wave64 by itself.
static unsigned addressed_lane(const Wave *wave, const Inst *inst, uint64_t lane) {
    bool by_halves = wave->chip->family == FAMILY_GFX10 || wave->chip->family == FAMILY_GFX11;
    unsigned reach = by_halves ? HALF_WAVE : wave->lane_count;
    uint64_t address = read_lane(wave, inst_sources(inst)[DS_ADDRESS], lane) + inst->memory.offset;
    return (unsigned)(lane / reach * reach + address / 4 % reach);
}

// The variant says whether inactive lanes can be read.
static void permute_backward(Wave *wave, const Inst *inst, const Semantics *row) {
    LaneRouting routing = {0};
    FOR_EACH_LANE (lane, active_lanes(wave))
        route_lane(&routing, lane, (int)addressed_lane(wave, inst, lane),
                   row->variant ? UINT64_MAX : active_lanes(wave), true);
    move_routed(wave, inst_defs(inst)[0], inst_sources(inst)[DS_DATA0], &routing);
}

static void permute_forward(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    LaneRouting routing = {.reads_zero = UINT64_MAX, .enabled = active_lanes(wave)};
    FOR_EACH_LANE (lane, active_lanes(wave)) {
        unsigned receiver = addressed_lane(wave, inst, lane);
        routing.source_lane[receiver] = (uint8_t)lane;
        routing.reads_zero &= ~(UINT64_C(1) << receiver);
    }
    move_routed(wave, inst_defs(inst)[0], inst_sources(inst)[DS_DATA0], &routing);
}

#define INDEXED(name, which) ROW(name, move_indexed, .variant = (which))

static const Semantics rows[] = {
    PLAIN(V_READFIRSTLANE_B32, read_first_lane),
    PLAIN(V_READLANE_B32, read_one_lane),
    PLAIN(V_WRITELANE_B32, write_one_lane),
    PLAIN(V_PERMLANE16_B32, permute_rows),
    PLAIN(V_PERMLANE16_VAR_B32, permute_rows),
    ROW(V_PERMLANEX16_B32, permute_rows, .variant = ROW_LANES),
    ROW(V_PERMLANEX16_VAR_B32, permute_rows, .variant = ROW_LANES),
    PLAIN(V_PERMLANE64_B32, exchange_wave_halves),
    ROW(V_PERMLANE16_SWAP_B32, swap_blocks, .variant = ROW_LANES),
    ROW(V_PERMLANE32_SWAP_B32, swap_blocks, .variant = HALF_WAVE),
    ROW(V_SWAP_B16, swap_registers, .size = 2),
    ROW(V_SWAP_B32, swap_registers, .size = 4),
    PLAIN(V_PK_MOV_B32, move_two_dwords),
    INDEXED(V_MOVRELS_B32, INDEXES_SOURCE),
    INDEXED(V_MOVRELD_B32, INDEXES_RESULT),
    INDEXED(V_MOVRELSD_B32, INDEXES_SOURCE | INDEXES_RESULT),
    INDEXED(V_MOVRELSD_2_B32, INDEXES_SOURCE | INDEXES_RESULT | SPLITS_INDEX),
    INDEXED(S_MOVRELS_B32, INDEXES_SOURCE),
    INDEXED(S_MOVRELS_B64, INDEXES_SOURCE),
    INDEXED(S_MOVRELD_B32, INDEXES_RESULT),
    INDEXED(S_MOVRELD_B64, INDEXES_RESULT),
    INDEXED(S_MOVRELSD_2_B32, INDEXES_SOURCE | INDEXES_RESULT | SPLITS_INDEX),
    PLAIN(DS_SWIZZLE_B32, swizzle),
    PLAIN(DS_PERMUTE_B32, permute_forward),
    PLAIN(DS_BPERMUTE_B32, permute_backward),
    ROW(DS_BPERMUTE_FI_B32, permute_backward, .variant = true),
};

const SemanticsTable cross_lane_semantics = {rows, COUNT_OF(rows)};
