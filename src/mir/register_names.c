#include "mir/register_names.h"

static const struct NamedRegister {
    const char *name;
    uint16_t reg;
    uint8_t dwords;
} named_registers[] = {
    {"vcc", REG_VCC, 2},
    {"vcc_lo", REG_VCC, 1},
    {"vcc_hi", REG_VCC_HI, 1},
    {"exec", REG_EXEC, 2},
    {"exec_lo", REG_EXEC, 1},
    {"exec_hi", REG_EXEC_HI, 1},
    {"scc", REG_SCC, 1},
    {"src_scc", REG_SCC, 1},
    {"m0", REG_M0, 1},
    {"mode", REG_MODE, 1},
    {"sgpr_null", REG_NULL, 1},
    {"sgpr_null64", REG_NULL, 2},
    {"flat_scr", REG_FLAT_SCRATCH, 2},
    {"flat_scr_lo", REG_FLAT_SCRATCH, 1},
    {"flat_scr_hi", REG_FLAT_SCRATCH_HI, 1},
    {"xnack_mask", REG_XNACK_MASK, 2},
    {"xnack_mask_lo", REG_XNACK_MASK, 1},
    {"xnack_mask_hi", REG_XNACK_MASK_HI, 1},
    {"tba", REG_TBA, 2},
    {"tba_lo", REG_TBA, 1},
    {"tba_hi", REG_TBA + 1, 1},
    {"tma", REG_TMA, 2},
    {"tma_lo", REG_TMA, 1},
    {"tma_hi", REG_TMA + 1, 1},
    {"src_shared_base", REG_SHARED_BASE, 2},
    {"src_shared_base_lo", REG_SHARED_BASE, 1},
    {"src_shared_limit", REG_SHARED_LIMIT, 2},
    {"src_shared_limit_lo", REG_SHARED_LIMIT, 1},
    {"src_private_base", REG_PRIVATE_BASE, 2},
    {"src_private_base_lo", REG_PRIVATE_BASE, 1},
    {"src_private_limit", REG_PRIVATE_LIMIT, 2},
    {"src_private_limit_lo", REG_PRIVATE_LIMIT, 1},
    {"src_pops_exiting_wave_id", REG_POPS_EXITING_WAVE_ID, 1},
    {"src_vccz", REG_VCCZ, 1},
    {"src_execz", REG_EXECZ, 1},
    {"lds_direct", REG_LDS_DIRECT, 1},
};

static const struct RegisterRange {
    const char *prefix;
    uint16_t first;
    uint16_t end;
} register_ranges[] = {
    {"sgpr", REG_SGPR0, REG_VCC},
    {"ttmp", REG_TTMP0, REG_M0},
    {"vgpr", REG_VGPR0, REG_AGPR0},
    {"agpr", REG_AGPR0, REG_COUNT},
};

static void print_run(const char *prefix, unsigned first, unsigned count, Buffer *out) {
    for (unsigned i = 0; i < count; i++)
        buffer_printf(out, "%s%s%u", i ? "_" : "", prefix, first + i);
}

static void print_whole_register(Operand reg, Buffer *out) {
    for (unsigned i = 0; i < COUNT_OF(register_ranges); i++) {
        const struct RegisterRange *range = &register_ranges[i];
        if (reg.reg >= range->first && reg.reg < range->end) {
            print_run(range->prefix, reg.reg - range->first, reg.dwords, out);
            return;
        }
    }
    for (unsigned i = 0; i < COUNT_OF(named_registers); i++) {
        if (named_registers[i].reg == reg.reg && named_registers[i].dwords == reg.dwords) {
            buffer_text(out, named_registers[i].name);
            return;
        }
    }
    print_run("unknown", reg.reg, reg.dwords, out);
}

void print_mir_register(Operand reg, bool half, Buffer *out) {
    buffer_char(out, '$');
    print_whole_register(reg, out);
    if (half)
        buffer_text(out, reg.modifiers & MOD_HIGH ? "_hi16" : "_lo16");
}

static bool take_prefix(String *rest, const char *prefix) {
    if (!string_starts_with(*rest, prefix))
        return false;
    rest->bytes += strlen(prefix);
    rest->length -= (uint32_t)strlen(prefix);
    return true;
}

static bool take_number(String *rest, unsigned *number) {
    enum {
        MOST_DIGITS = 4
    };
    unsigned digits = 0;
    *number = 0;
    for (; rest->length && rest->bytes[0] >= '0' && rest->bytes[0] <= '9' && digits < MOST_DIGITS;
         digits++, rest->bytes++, rest->length--)
        *number = *number * 10 + (unsigned)(rest->bytes[0] - '0');
    return digits != 0;
}

// A whole name such as "sgpr4_sgpr5".
static bool parse_run(String name, const char *prefix, unsigned *first, unsigned *count) {
    if (!take_prefix(&name, prefix) || !take_number(&name, first))
        return false;
    for (*count = 1; name.length; ++*count) {
        unsigned next = 0;
        if (!take_prefix(&name, "_") || !take_prefix(&name, prefix) || !take_number(&name, &next) ||
            next != *first + *count)
            return false;
    }
    return *count <= MAX_TUPLE_DWORDS;
}

// Takes "lo16" or "hi16" from the end, with the underscore before it.
static bool take_half(String *name, Operand *operand) {
    uint32_t length = (uint32_t)strlen("lo16");
    if (name->length < length)
        return false;
    String end = {name->bytes + name->length - length, length};
    if (!string_is(end, "lo16") && !string_is(end, "hi16"))
        return false;
    operand->flags |= REGISTER_HALF;
    operand->modifiers |= end.bytes[0] == 'h' ? MOD_HIGH : 0;
    name->length -= length;
    name->length -= name->length && name->bytes[name->length - 1] == '_';
    return true;
}

static bool parse_whole_register(String name, unsigned *reg, unsigned *dwords) {
    for (unsigned i = 0; i < COUNT_OF(register_ranges); i++) {
        if (parse_run(name, register_ranges[i].prefix, reg, dwords)) {
            *reg += register_ranges[i].first;
            return *reg + *dwords <= register_ranges[i].end;
        }
    }
    for (unsigned i = 0; i < COUNT_OF(named_registers); i++) {
        *reg = named_registers[i].reg;
        *dwords = named_registers[i].dwords;
        if (string_is(name, named_registers[i].name))
            return true;
    }
    return false;
}

bool parse_mir_register(String name, Operand *reg) {
    Operand half = {0};
    bool is_half = take_half(&name, &half);
    unsigned number = 0;
    unsigned dwords = 0;
    if (!parse_whole_register(name, &number, &dwords) || (is_half && dwords != 1))
        return false;
    *reg = operand_physical(number, dwords);
    reg->flags = half.flags;
    reg->modifiers = half.modifiers;
    return true;
}

void print_sub_register(unsigned first, unsigned dwords, Buffer *out) {
    print_run("sub", first, dwords, out);
}

bool parse_sub_register(String name, Operand *operand) {
    bool is_half = take_half(&name, operand);
    unsigned first = 0;
    unsigned dwords = 1;
    if (!(is_half && name.length == 0) && !parse_run(name, "sub", &first, &dwords))
        return false;
    operand->part = (uint8_t)first;
    operand->dwords = (uint8_t)dwords;
    return first + dwords <= MAX_TUPLE_DWORDS && !(is_half && dwords != 1);
}

void print_register_class(const Chip *chip, Temp temp, Buffer *out) {
    unsigned bits = temp.flags & TEMP_HALF ? 16 : 32U * temp.dwords;
    if (temp.file == OPERAND_SGPR) {
        buffer_printf(out, "%s_%u", temp.dwords <= 2 ? "sreg" : "sgpr", bits);
        if (temp.flags & TEMP_LANE_MASK)
            buffer_text(out, temp.dwords == 1 ? "_xm0_xexec" : "_xexec");
        return;
    }
    bool aligned = temp.dwords > 1 && chip_has(chip, FEATURE_ALIGNED_VGPR_TUPLES);
    buffer_printf(out, "%c%s_%u%s", temp.file == OPERAND_AGPR ? 'a' : 'v',
                  temp.dwords == 1 ? "gpr" : "reg", bits, aligned ? "_align2" : "");
}

bool parse_register_class(const Chip *chip, String name, Temp *temp) {
    // A class that spans files counts as the one that most instructions accept.
    static const struct {
        const char *prefix;
        uint8_t file;
    } families[] = {
        {"vgpr_", OPERAND_VGPR},     {"vreg_", OPERAND_VGPR},         {"av_", OPERAND_VGPR},
        {"vs_", OPERAND_VGPR},       {"agpr_", OPERAND_AGPR},         {"areg_", OPERAND_AGPR},
        {"sgpr_", OPERAND_SGPR},     {"sreg_", OPERAND_SGPR},         {"ttmp_", OPERAND_SGPR},
        {"ccr_sgpr_", OPERAND_SGPR}, {"gfx_ccr_sgpr_", OPERAND_SGPR},
    };
    for (unsigned i = 0; i < COUNT_OF(families); i++) {
        if (!take_prefix(&name, families[i].prefix))
            continue;
        unsigned bits = 0;
        take_prefix(&name, "lo");
        if (!take_number(&name, &bits) || (name.length && name.bytes[0] != '_'))
            return false;
        bool is_mask = string_is(name, bits == 32 ? "_xm0_xexec" : "_xexec");
        if (bits == 1)
            *temp = (Temp){OPERAND_SGPR, (uint8_t)chip_mask_dwords(chip), TEMP_LANE_MASK};
        else if (bits == 16)
            *temp = (Temp){families[i].file, 1, TEMP_HALF};
        else
            *temp = (Temp){families[i].file, (uint8_t)(bits / 32), is_mask ? TEMP_LANE_MASK : 0};
        return bits == 1 || bits == 16 ||
               (bits != 0 && bits % 32 == 0 && bits / 32 <= MAX_TUPLE_DWORDS);
    }
    return false;
}
