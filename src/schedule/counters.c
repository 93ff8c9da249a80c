#include "schedule/counters.h"

#include "schedule/edits.h"

typedef struct {
    uint8_t shift;
    uint8_t width;
} Field;

// The fields of s_waitcnt, for COUNTER_LOAD, COUNTER_DS and COUNTER_EXPORT.
typedef struct {
    Field fields[COUNTER_STORE];
    Field load_high_bits;
} WaitLayout;

static const WaitLayout layouts[FAMILY_COUNT] = {
    [FAMILY_GFX6] = {{{0, 4}, {8, 4}, {4, 3}}, {0, 0}},
    [FAMILY_GFX7] = {{{0, 4}, {8, 4}, {4, 3}}, {0, 0}},
    [FAMILY_GFX8] = {{{0, 4}, {8, 4}, {4, 3}}, {0, 0}},
    [FAMILY_GFX9] = {{{0, 4}, {8, 4}, {4, 3}}, {14, 2}},
    [FAMILY_GFX90A] = {{{0, 4}, {8, 4}, {4, 3}}, {14, 2}},
    [FAMILY_GFX942] = {{{0, 4}, {8, 4}, {4, 3}}, {14, 2}},
    [FAMILY_GFX10] = {{{0, 4}, {8, 6}, {4, 3}}, {14, 2}},
    [FAMILY_GFX11] = {{{10, 6}, {4, 6}, {0, 3}}, {0, 0}},
    [FAMILY_GFX12] = {{{10, 6}, {4, 6}, {0, 3}}, {0, 0}},
};

static const uint8_t split_widths[COUNTER_COUNT] = {6, 6, 3, 6, 6, 3, 5};

static const uint16_t split_opcodes[COUNTER_COUNT] = {
    OP_S_WAIT_LOADCNT,   OP_S_WAIT_DSCNT,  OP_S_WAIT_EXPCNT, OP_S_WAIT_STORECNT,
    OP_S_WAIT_SAMPLECNT, OP_S_WAIT_BVHCNT, OP_S_WAIT_KMCNT};

enum {
    COMBINED_SHIFT = 8 // Of the counter that shares an instruction with dscnt.
};

Counter counter_on_chip(const Chip *chip, Counter kind) {
    if (kind < COUNTER_STORE || chip_has(chip, FEATURE_SPLIT_WAIT_COUNTERS) ||
        (kind == COUNTER_STORE && chip_has(chip, FEATURE_STORE_COUNTER)))
        return kind;
    return kind == COUNTER_SCALAR ? COUNTER_DS : COUNTER_LOAD;
}

unsigned counter_maximum(const Chip *chip, Counter counter) {
    const WaitLayout *layout = &layouts[chip->family];
    if (counter >= COUNTER_STORE)
        return (unsigned)low_bits(split_widths[counter]);
    return (unsigned)low_bits(layout->fields[counter].width +
                              (counter == COUNTER_LOAD ? layout->load_high_bits.width : 0));
}

Wait wait_to_drain(const Chip *chip, unsigned kinds) {
    Wait wait = wait_for_nothing();
    for (Counter kind = 0; kind < COUNTER_COUNT; kind++)
        if (kinds & COUNTER_BIT(kind))
            wait.limit[counter_on_chip(chip, kind)] = 0;
    return wait;
}

static unsigned read_field(uint32_t bits, Field field) {
    return (bits >> field.shift) & (unsigned)low_bits(field.width);
}

static void read_limit(const Chip *chip, Wait *wait, Counter counter, unsigned limit) {
    unsigned maximum = counter_maximum(chip, counter);
    if ((limit & maximum) != maximum)
        tighten_wait(wait, counter, limit & maximum);
}

static void read_packed_wait(const Chip *chip, uint32_t bits, Wait *wait) {
    const WaitLayout *layout = &layouts[chip->family];
    unsigned high = read_field(bits, layout->load_high_bits) << layout->fields[COUNTER_LOAD].width;
    for (Counter counter = 0; counter < COUNTER_STORE; counter++)
        read_limit(chip, wait, counter,
                   read_field(bits, layout->fields[counter]) |
                       (counter == COUNTER_LOAD ? high : 0));
}

bool read_wait(const Chip *chip, const Inst *inst, Wait *wait) {
    if (!opcode_is_salu(inst->opcode) || inst->def_count || !inst->source_count ||
        !operand_is_constant(inst_sources(inst)[inst->source_count - 1]))
        return false;
    uint32_t bits = inst_sources(inst)[inst->source_count - 1].constant.low;
    switch (inst->opcode) {
    case OP_S_WAITCNT: read_packed_wait(chip, bits, wait); return true;
    case OP_S_WAITCNT_VSCNT: read_limit(chip, wait, COUNTER_STORE, bits); return true;
    case OP_S_WAIT_LOADCNT_DSCNT:
    case OP_S_WAIT_STORECNT_DSCNT:
        read_limit(chip, wait, COUNTER_DS, bits);
        read_limit(chip, wait,
                   inst->opcode == OP_S_WAIT_LOADCNT_DSCNT ? COUNTER_LOAD : COUNTER_STORE,
                   bits >> COMBINED_SHIFT);
        return true;
    default: break;
    }
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        if (inst->opcode == split_opcodes[counter]) {
            read_limit(chip, wait, counter, bits);
            return true;
        }
    }
    return false;
}

static unsigned make_split_wait(MirFunction *function, Wait wait, Inst *insts) {
    unsigned count = 0;
    Counter partner = wait.limit[COUNTER_LOAD] != NO_WAIT ? COUNTER_LOAD : COUNTER_STORE;
    if (wait.limit[COUNTER_DS] != NO_WAIT && wait.limit[partner] != NO_WAIT) {
        insts[count++] = new_immediate_inst(
            function, partner == COUNTER_LOAD ? OP_S_WAIT_LOADCNT_DSCNT : OP_S_WAIT_STORECNT_DSCNT,
            (unsigned)wait.limit[partner] << COMBINED_SHIFT | wait.limit[COUNTER_DS]);
        wait.limit[COUNTER_DS] = wait.limit[partner] = NO_WAIT;
    }
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (wait.limit[counter] != NO_WAIT)
            insts[count++] =
                new_immediate_inst(function, split_opcodes[counter], wait.limit[counter]);
    return count;
}

unsigned make_wait(MirFunction *function, Wait wait, Inst insts[MAX_WAIT_INSTS]) {
    if (chip_has(function->chip, FEATURE_SPLIT_WAIT_COUNTERS))
        return make_split_wait(function, wait, insts);
    const WaitLayout *layout = &layouts[function->chip->family];
    unsigned count = 0;
    unsigned bits = (unsigned)((wait.limit[COUNTER_LOAD] >> layout->fields[COUNTER_LOAD].width) &
                               low_bits(layout->load_high_bits.width))
                    << layout->load_high_bits.shift;
    bool waits = false;
    for (Counter counter = 0; counter < COUNTER_STORE; counter++) {
        Field field = layout->fields[counter];
        bits |= (unsigned)(wait.limit[counter] & low_bits(field.width)) << field.shift;
        waits |= wait.limit[counter] != NO_WAIT;
    }
    if (waits)
        insts[count++] = new_immediate_inst(function, OP_S_WAITCNT, bits);
    if (wait.limit[COUNTER_STORE] != NO_WAIT) {
        Operand operands[] = {operand_physical(REG_NULL, 1),
                              operand_constant(wait.limit[COUNTER_STORE])};
        insts[count++] = mir_new_inst(function, OP_S_WAITCNT_VSCNT, 0, 2, operands);
    }
    return count;
}
