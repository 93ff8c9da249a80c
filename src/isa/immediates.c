#include "isa/immediates.h"

// A part of an immediate that is spelled "name(value)". Its bits need not be adjacent.
typedef struct {
    uint16_t opcode;
    char name[16];
    uint16_t mask;
    uint8_t first_family;
    uint8_t last_family;
    uint8_t names;
} Counter;

static const Counter counters[] = {
    {OP_S_WAITCNT, "vmcnt", 0x000F, FAMILY_GFX6, FAMILY_GFX8, NAMES_NONE},
    {OP_S_WAITCNT, "vmcnt", 0xC00F, FAMILY_GFX9, FAMILY_GFX10, NAMES_NONE},
    {OP_S_WAITCNT, "vmcnt", 0xFC00, FAMILY_GFX11, FAMILY_GFX12, NAMES_NONE},
    {OP_S_WAITCNT, "expcnt", 0x0070, FAMILY_GFX6, FAMILY_GFX10, NAMES_NONE},
    {OP_S_WAITCNT, "expcnt", 0x0007, FAMILY_GFX11, FAMILY_GFX12, NAMES_NONE},
    {OP_S_WAITCNT, "lgkmcnt", 0x0F00, FAMILY_GFX6, FAMILY_GFX942, NAMES_NONE},
    {OP_S_WAITCNT, "lgkmcnt", 0x3F00, FAMILY_GFX10, FAMILY_GFX10, NAMES_NONE},
    {OP_S_WAITCNT, "lgkmcnt", 0x03F0, FAMILY_GFX11, FAMILY_GFX12, NAMES_NONE},
    {OP_S_WAITCNT_DEPCTR, "depctr_hold_cnt", 0x0080, FAMILY_GFX10, FAMILY_GFX12, NAMES_NONE},
    {OP_S_WAITCNT_DEPCTR, "depctr_sa_sdst", 0x0001, FAMILY_GFX10, FAMILY_GFX12, NAMES_NONE},
    {OP_S_WAITCNT_DEPCTR, "depctr_va_vdst", 0xF000, FAMILY_GFX10, FAMILY_GFX12, NAMES_NONE},
    {OP_S_WAITCNT_DEPCTR, "depctr_va_sdst", 0x0E00, FAMILY_GFX10, FAMILY_GFX12, NAMES_NONE},
    {OP_S_WAITCNT_DEPCTR, "depctr_va_ssrc", 0x0100, FAMILY_GFX10, FAMILY_GFX12, NAMES_NONE},
    {OP_S_WAITCNT_DEPCTR, "depctr_va_vcc", 0x0002, FAMILY_GFX10, FAMILY_GFX12, NAMES_NONE},
    {OP_S_WAITCNT_DEPCTR, "depctr_vm_vsrc", 0x001C, FAMILY_GFX10, FAMILY_GFX12, NAMES_NONE},
    {OP_S_DELAY_ALU, "instid0", 0x000F, FAMILY_GFX11, FAMILY_GFX12, NAMES_DEPENDENCY},
    {OP_S_DELAY_ALU, "instskip", 0x0070, FAMILY_GFX11, FAMILY_GFX12, NAMES_SKIP},
    {OP_S_DELAY_ALU, "instid1", 0x0780, FAMILY_GFX11, FAMILY_GFX12, NAMES_DEPENDENCY},
};

enum {
    HOLD_COUNT_MASK = 0x0080,
    HWREG_OFFSET_SHIFT = 6,
    HWREG_SIZE_SHIFT = 11,
    HWREG_BITS = 32,
    MESSAGE_OPERATION_SHIFT = 4,
    MESSAGE_STREAM_SHIFT = 8,
    ALL_INDEXED_OPERANDS = 0xF,
    SWIZZLE_QUAD_PERM = 0x8000,
    SWIZZLE_MASK_BITS = 5,
    SWIZZLE_ALL_LANES = 0x1F,
};

static bool has_counter(const Chip *chip, Opcode opcode, const Counter *counter) {
    if (counter->mask == HOLD_COUNT_MASK && chip_has(chip, FEATURE_GFX10_1_INSTS))
        return false;
    return counter->opcode == opcode && chip->family >= counter->first_family &&
           chip->family <= counter->last_family;
}

#define FOR_EACH_COUNTER(counter, chip, opcode)                                                    \
    for (const Counter *counter = counters; (counter) < counters + COUNT_OF(counters);             \
         (counter)++)                                                                              \
        if (has_counter(chip, opcode, counter))

static uint32_t gather_bits(uint32_t word, uint32_t mask) {
    uint32_t value = 0;
    for (unsigned next = 0; mask != 0; mask &= mask - 1, next++)
        value |= (word >> trailing_zeros(mask) & 1) << next;
    return value;
}

static uint32_t scatter_bits(uint32_t value, uint32_t mask) {
    uint32_t word = 0;
    for (; mask != 0; mask &= mask - 1, value >>= 1)
        word |= (value & 1) << trailing_zeros(mask);
    return word;
}

static uint32_t all_counter_bits(const Chip *chip, Opcode opcode) {
    uint32_t mask = 0;
    FOR_EACH_COUNTER (counter, chip, opcode)
        mask |= counter->mask;
    return mask;
}

// The value that asks for nothing: no delay, or a wait for the highest count.
static uint32_t idle_value(const Chip *chip, Opcode opcode) {
    return opcode == OP_S_DELAY_ALU ? 0 : all_counter_bits(chip, opcode);
}

static bool counters_can_spell(const Chip *chip, Opcode opcode, uint32_t value) {
    FOR_EACH_COUNTER (counter, chip, opcode)
        if (counter->names != NAMES_NONE &&
            !name_of_value(chip, counter->names, gather_bits(value, counter->mask)))
            return false;
    return (value & ~all_counter_bits(chip, opcode)) == 0;
}

static void print_counters(const Chip *chip, Opcode opcode, uint32_t value, Buffer *out) {
    uint32_t changed = value ^ idle_value(chip, opcode);
    const char *separator = "";
    FOR_EACH_COUNTER (counter, chip, opcode) {
        if (changed != 0 && !(changed & counter->mask))
            continue;
        buffer_text(out, separator);
        buffer_text(out, counter->name);
        buffer_char(out, '(');
        print_named_value(chip, counter->names, gather_bits(value, counter->mask), out);
        buffer_char(out, ')');
        separator = opcode == OP_S_DELAY_ALU ? " | " : " ";
    }
}

static void print_hardware_register(const Chip *chip, uint32_t value, Buffer *out) {
    const unsigned shader_cycles = 29; // gfx10.1 lacks it, and so its name.
    unsigned id = value & low_bits(HWREG_OFFSET_SHIFT);
    unsigned offset = (value >> HWREG_OFFSET_SHIFT) % HWREG_BITS;
    unsigned size = (value >> HWREG_SIZE_SHIFT) + 1;
    bool has_name = id != shader_cycles || !chip_has(chip, FEATURE_GFX10_1_INSTS);
    buffer_text(out, "hwreg(");
    print_named_value(chip, has_name ? NAMES_HARDWARE_REGISTER : NAMES_NONE, id, out);
    if (offset != 0 || size != HWREG_BITS)
        buffer_printf(out, ", %u, %u", offset, size);
    buffer_char(out, ')');
}

static void print_indexed_operands(const Chip *chip, uint32_t value, Buffer *out) {
    buffer_text(out, "gpr_idx(");
    for (; value != 0; value &= value - 1) {
        print_named_value(chip, NAMES_INDEXED_OPERAND, 1U << trailing_zeros(value), out);
        if (!is_power_of_two(value))
            buffer_char(out, ',');
    }
    buffer_char(out, ')');
}

typedef enum {
    STYLE_HEX,
    STYLE_DECIMAL,
    STYLE_COUNTERS,
    STYLE_HARDWARE_REGISTER,
    STYLE_MESSAGE,
    STYLE_INDEXED_OPERANDS,
} ImmediateStyle;

static ImmediateStyle immediate_style(Opcode opcode) {
    switch (opcode) {
    case OP_S_WAITCNT:
    case OP_S_WAITCNT_DEPCTR:
    case OP_S_DELAY_ALU: return STYLE_COUNTERS;
    case OP_S_GETREG_B32:
    case OP_S_SETREG_B32:
    case OP_S_SETREG_IMM32_B32: return STYLE_HARDWARE_REGISTER;
    case OP_S_SENDMSG:
    case OP_S_SENDMSGHALT:
    case OP_S_SENDMSG_RTN_B32:
    case OP_S_SENDMSG_RTN_B64: return STYLE_MESSAGE;
    case OP_S_SET_GPR_IDX_ON:
    case OP_S_SET_GPR_IDX_MODE: return STYLE_INDEXED_OPERANDS;
    case OP_S_NOP:
    case OP_S_ENDPGM:
    case OP_S_TRAP:
    case OP_S_SLEEP:
    case OP_S_SETPRIO:
    case OP_S_SETHALT:
    case OP_S_SETKILL:
    case OP_S_DENORM_MODE:
    case OP_S_BARRIER_WAIT:
    case OP_S_INCPERFLEVEL:
    case OP_S_DECPERFLEVEL: return STYLE_DECIMAL;
    default: return opcode_format(opcode) == FORMAT_SMEM ? STYLE_DECIMAL : STYLE_HEX;
    }
}

void print_immediate(const Chip *chip, Opcode opcode, uint32_t value, Buffer *out) {
    value = (uint16_t)value;
    ImmediateStyle style = immediate_style(opcode);
    if (opcode == OP_S_BARRIER_WAIT)
        buffer_printf(out, "%d", (int)sign_extend(value, 16));
    else if (style == STYLE_DECIMAL || (opcode == OP_S_DELAY_ALU && value == 0))
        buffer_printf(out, "%u", value);
    else if (style == STYLE_COUNTERS && counters_can_spell(chip, opcode, value))
        print_counters(chip, opcode, value, out);
    else if (style == STYLE_HARDWARE_REGISTER)
        print_hardware_register(chip, value, out);
    else if (style == STYLE_MESSAGE && name_of_value(chip, NAMES_MESSAGE, value))
        buffer_printf(out, "sendmsg(%s)", name_of_value(chip, NAMES_MESSAGE, value));
    else if (style == STYLE_INDEXED_OPERANDS && value <= ALL_INDEXED_OPERANDS)
        print_indexed_operands(chip, value, out);
    else
        buffer_printf(out, "0x%x", value);
}

static const Counter *accept_counter(Scanner *scanner, Opcode opcode) {
    FOR_EACH_COUNTER (counter, scanner->chip, opcode)
        if (scanner_accept_word(scanner, counter->name))
            return counter;
    return NULL;
}

static bool parse_counters(Scanner *scanner, Opcode opcode, uint32_t *value) {
    const Counter *counter = accept_counter(scanner, opcode);
    if (!counter)
        return false;
    *value = idle_value(scanner->chip, opcode);
    while (counter) {
        scanner_expect(scanner, "(");
        unsigned count = scanner_named_value(scanner, counter->names,
                                             (unsigned)low_bits(count_ones(counter->mask)));
        scanner_expect(scanner, ")");
        *value = (*value & ~(uint32_t)counter->mask) | scatter_bits(count, counter->mask);
        bool must_continue = scanner_accept(scanner, "&") || scanner_accept(scanner, ",") ||
                             scanner_accept(scanner, "|");
        counter = accept_counter(scanner, opcode);
        if (must_continue && !counter)
            SCANNER_FAIL(scanner, "expected the name of a counter");
    }
    return true;
}

static uint32_t next_argument(Scanner *scanner, unsigned least, unsigned most) {
    scanner_expect(scanner, ",");
    return (uint32_t)scanner_integer_between(scanner, least, most);
}

static uint32_t parse_hardware_register(Scanner *scanner) {
    uint32_t value =
        scanner_named_value(scanner, NAMES_HARDWARE_REGISTER, low_bits(HWREG_OFFSET_SHIFT));
    if (scanner_peek(scanner) != ',')
        return value | (HWREG_BITS - 1) << HWREG_SIZE_SHIFT;
    value |= next_argument(scanner, 0, HWREG_BITS - 1) << HWREG_OFFSET_SHIFT;
    return value | (next_argument(scanner, 1, HWREG_BITS) - 1) << HWREG_SIZE_SHIFT;
}

static uint32_t parse_message(Scanner *scanner) {
    uint32_t value = scanner_named_value(scanner, NAMES_MESSAGE, UINT8_MAX);
    if (scanner_peek(scanner) == ',')
        value |= next_argument(scanner, 0, 7) << MESSAGE_OPERATION_SHIFT;
    if (scanner_peek(scanner) == ',')
        value |= next_argument(scanner, 0, 3) << MESSAGE_STREAM_SHIFT;
    return value;
}

static uint32_t parse_indexed_operands(Scanner *scanner) {
    uint32_t value = 0;
    for (bool more = scanner_peek(scanner) != ')'; more; more = scanner_accept(scanner, ","))
        value |= scanner_named_value(scanner, NAMES_INDEXED_OPERAND, ALL_INDEXED_OPERANDS);
    return value;
}

static bool accept_call(Scanner *scanner, const char *name) {
    if (!scanner_accept_word(scanner, name))
        return false;
    scanner_expect(scanner, "(");
    return true;
}

bool parse_spelled_immediate(Scanner *scanner, Opcode opcode, uint32_t *value) {
    ImmediateStyle style = immediate_style(opcode);
    if (style == STYLE_HARDWARE_REGISTER && accept_call(scanner, "hwreg"))
        *value = parse_hardware_register(scanner);
    else if (style == STYLE_MESSAGE && accept_call(scanner, "sendmsg"))
        *value = parse_message(scanner);
    else if (style == STYLE_INDEXED_OPERANDS && accept_call(scanner, "gpr_idx"))
        *value = parse_indexed_operands(scanner);
    else
        return style == STYLE_COUNTERS && parse_counters(scanner, opcode, value);
    scanner_expect(scanner, ")");
    return true;
}

// A lane reads from lane ((its own & and_mask) | or_mask) ^ xor_mask.
static uint32_t swizzle_masks(uint32_t and_mask, uint32_t or_mask, uint32_t xor_mask) {
    return and_mask | or_mask << SWIZZLE_MASK_BITS | xor_mask << 2 * SWIZZLE_MASK_BITS;
}

static uint32_t swizzle_group_size(Scanner *scanner, unsigned least, unsigned most) {
    uint32_t size = next_argument(scanner, least, most);
    if (!is_power_of_two(size))
        SCANNER_FAIL(scanner, "the size of a group of lanes must be a power of two");
    return size;
}

// A letter for each bit of the lane number, highest first: 0, 1, p to preserve it, i to invert it.
static uint32_t parse_swizzle_letters(Scanner *scanner) {
    scanner_expect(scanner, ",");
    scanner_expect(scanner, "\"");
    uint32_t value = 0;
    for (unsigned bit = SWIZZLE_MASK_BITS; bit-- > 0;) {
        if (scanner_accept(scanner, "1"))
            value |= swizzle_masks(0, 1, 0) << bit;
        else if (scanner_accept(scanner, "p"))
            value |= swizzle_masks(1, 0, 0) << bit;
        else if (scanner_accept(scanner, "i"))
            value |= swizzle_masks(1, 0, 1) << bit;
        else
            scanner_expect(scanner, "0");
    }
    scanner_expect(scanner, "\"");
    return value;
}

uint32_t parse_swizzle(Scanner *scanner) {
    const unsigned lanes = SWIZZLE_ALL_LANES + 1;
    uint32_t value = SWIZZLE_QUAD_PERM;
    scanner_expect(scanner, "(");
    if (scanner_accept_word(scanner, "QUAD_PERM")) {
        for (unsigned lane = 0; lane < 4; lane++)
            value |= next_argument(scanner, 0, 3) << 2 * lane;
    } else if (scanner_accept_word(scanner, "BITMASK_PERM")) {
        value = parse_swizzle_letters(scanner);
    } else if (scanner_accept_word(scanner, "SWAP")) {
        value = swizzle_masks(SWIZZLE_ALL_LANES, 0, swizzle_group_size(scanner, 1, lanes / 2));
    } else if (scanner_accept_word(scanner, "REVERSE")) {
        value = swizzle_masks(SWIZZLE_ALL_LANES, 0, swizzle_group_size(scanner, 2, lanes) - 1);
    } else if (scanner_accept_word(scanner, "BROADCAST")) {
        uint32_t size = swizzle_group_size(scanner, 2, lanes);
        value = swizzle_masks(lanes - size, next_argument(scanner, 0, size - 1), 0);
    } else {
        SCANNER_FAIL(scanner, "unknown swizzle pattern");
    }
    scanner_expect(scanner, ")");
    return value;
}
