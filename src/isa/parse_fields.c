#include "isa/parse_fields.h"

#include "isa/dpp.h"
#include "isa/form.h"
#include "isa/immediates.h"

static bool accept_field(Scanner *scanner, const char *name) {
    if (!scanner_accept_word(scanner, name))
        return false;
    scanner_expect(scanner, ":");
    return true;
}

static bool accept_byte(Scanner *scanner, const char *name, uint8_t *field) {
    if (!accept_field(scanner, name))
        return false;
    *field = (uint8_t)scanner_integer_between(scanner, 0, UINT8_MAX);
    return true;
}

// "[a,b,...]", of at most `most` values of `width` bits each.
static uint32_t parse_list(Scanner *scanner, unsigned least, unsigned most, unsigned width) {
    uint32_t values = 0;
    scanner_expect(scanner, "[");
    for (unsigned i = 0; i < most && (i < least || scanner_peek(scanner) == ','); i++) {
        if (i > 0)
            scanner_expect(scanner, ",");
        values |= (uint32_t)scanner_integer_between(scanner, 0, (int64_t)low_bits(width))
                  << i * width;
    }
    scanner_expect(scanner, "]");
    return values;
}

static uint32_t parse_bits(Scanner *scanner) {
    return parse_list(scanner, 1, MAX_ENCODED_SOURCES + 1, 1);
}

static void parse_op_sel(Scanner *scanner, Inst *inst) {
    uint32_t bits = parse_bits(scanner);
    if (row_is_scaled_mfma(inst_row(inst))) {
        Inst scales = scales_of(inst);
        add_modifier(&scales, MOD_HIGH, bits);
        return;
    }
    if (inst_row(inst)->format != FORMAT_VOP3P) {
        unsigned count = op_sel_source_count(inst->opcode);
        bits = (bits & low_bits(count)) | (bits >> count & 1) << OP_SEL_RESULT_BIT;
    }
    apply_op_sel_field(scanner->chip, inst, bits);
}

static void parse_op_sel_hi(Scanner *scanner, Inst *inst) {
    uint32_t bits = parse_bits(scanner);
    Inst target = row_is_scaled_mfma(inst_row(inst)) ? scales_of(inst) : *inst;
    for (unsigned i = 0; i < op_sel_source_count(target.opcode); i++) {
        if (source_encodes_op_sel_hi(&target, i))
            inst_sources(&target)[i].modifiers &= ~MOD_OP_SEL_HI;
        else
            bits &= ~(1U << i);
    }
    add_modifier(&target, MOD_OP_SEL_HI, bits);
}

static bool parse_packed_field(Scanner *scanner, Inst *inst) {
    if (accept_field(scanner, "op_sel_hi"))
        parse_op_sel_hi(scanner, inst);
    else if (accept_field(scanner, "neg_lo"))
        add_modifier(inst, MOD_NEG, parse_bits(scanner));
    else if (accept_field(scanner, "neg_hi"))
        add_modifier(inst, row_is_mixed(inst_row(inst)) ? MOD_ABS : MOD_NEG_HI,
                     parse_bits(scanner));
    else
        return accept_byte(scanner, "index_key", &inst->alu.byte_select);
    return true;
}

static bool parse_mfma_field(Scanner *scanner, Inst *inst) {
    if (blgp_is_negation(scanner->chip, inst->opcode) && accept_field(scanner, "neg")) {
        inst->alu.blgp = (uint8_t)parse_bits(scanner);
        return true;
    }
    return accept_byte(scanner, "cbsz", &inst->alu.cbsz) ||
           accept_byte(scanner, "abid", &inst->alu.abid) ||
           accept_byte(scanner, "blgp", &inst->alu.blgp);
}

static bool accept_select(Scanner *scanner, const char *name, Operand *operand) {
    if (!accept_field(scanner, name))
        return false;
    unsigned select = scanner_named_value(scanner, NAMES_SUBWORD, 0);
    operand->modifiers = (operand->modifiers & ~MOD_SELECT_MASK) | select << MOD_SELECT_SHIFT;
    return true;
}

static bool parse_sdwa_field(Scanner *scanner, Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    bool has_result = inst->def_count > 0 && sdwa_selects_result(row);
    if (has_result && accept_field(scanner, "dst_unused"))
        inst->alu.sdwa_unused = (uint8_t)scanner_named_value(scanner, NAMES_UNUSED_BITS, 0);
    else if (!(has_result && accept_select(scanner, "dst_sel", inst_defs(inst))) &&
             !(row->source_count > 0 && accept_select(scanner, "src0_sel", inst_sources(inst))) &&
             !(row->source_count > 1 && accept_select(scanner, "src1_sel", inst_sources(inst) + 1)))
        return false;
    inst->encoding = ENCODING_SDWA;
    return true;
}

static bool parse_dpp_control(Scanner *scanner, Inst *inst) {
    if (accept_field(scanner, "dpp8")) {
        inst->alu.dpp_control = parse_list(scanner, DPP8_LANES, DPP8_LANES, DPP8_SELECT_BITS);
        inst->encoding = ENCODING_DPP8;
        return true;
    }
    Scanner ahead = *scanner;
    String name = scanner_take_word(&ahead);
    uint64_t argument = 0;
    if (scanner_accept(&ahead, ":")) {
        if (equal_ignoring_case(name, "quad_perm"))
            argument = parse_list(&ahead, DPP_QUAD_LANES, DPP_QUAD_LANES, DPP_QUAD_SELECT_BITS);
        else if (scanner_at_integer(&ahead))
            argument = (uint64_t)scanner_integer(&ahead);
    }
    const DppPattern *pattern = find_dpp_pattern_by_name(scanner->chip, name, argument);
    if (!pattern)
        return false;
    *scanner = ahead;
    inst->alu.dpp_control = pattern->base + (uint32_t)argument;
    inst->encoding = ENCODING_DPP;
    return true;
}

static bool parse_lane_field(Scanner *scanner, Inst *inst) {
    AluFields *alu = &inst->alu;
    if (!encoding_is_dpp(inst->encoding) && !row_is_permlane(inst_row(inst)))
        return parse_dpp_control(scanner, inst);
    if (accept_field(scanner, "bound_ctrl")) {
        // For DPP, "bound_ctrl:0" is the older way to set the bit.
        alu->bound_control =
            scanner_integer_between(scanner, 0, 1) || encoding_is_dpp(inst->encoding);
    } else if (accept_field(scanner, "fi")) {
        alu->fetch_inactive = scanner_integer_between(scanner, 0, 1);
    } else {
        return inst->encoding == ENCODING_DPP &&
               (accept_byte(scanner, "row_mask", &alu->row_mask) ||
                accept_byte(scanner, "bank_mask", &alu->bank_mask));
    }
    return true;
}

static bool parse_output_modifier(Scanner *scanner, Inst *inst) {
    if (scanner_accept_word(scanner, "clamp")) {
        inst->alu.clamp = true;
    } else if (accept_field(scanner, "mul")) {
        int64_t factor = scanner_integer_between(scanner, 1, 4);
        if (!is_power_of_two((uint64_t)factor))
            SCANNER_FAIL(scanner, "a result can be multiplied only by 2 or 4");
        inst->alu.omod = (uint8_t)trailing_zeros((uint64_t)factor);
    } else if (accept_field(scanner, "div")) {
        inst->alu.omod = scanner_integer_between(scanner, 1, 2) == 2 ? 3 : 0;
    } else {
        return false;
    }
    return true;
}

static bool parse_vector_field(Scanner *scanner, Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    if (accept_field(scanner, "op_sel")) {
        parse_op_sel(scanner, inst);
        return true;
    }
    return parse_output_modifier(scanner, inst) ||
           (row_is_mfma(row) && parse_mfma_field(scanner, inst)) ||
           (row->format == FORMAT_VOP3P && parse_packed_field(scanner, inst)) ||
           accept_byte(scanner, opcode_is_bitop3(inst->opcode) ? "bitop3" : "byte_sel",
                       &inst->alu.byte_select) ||
           parse_sdwa_field(scanner, inst) || parse_lane_field(scanner, inst);
}

static bool parse_offset(Scanner *scanner, Inst *inst) {
    bool has_two = opcode_is(inst->opcode, OPCODE_TWO_ADDRESSES);
    if (!accept_field(scanner, has_two ? "offset0" : "offset"))
        return has_two && accept_byte(scanner, "offset1", &inst->memory.offset1);
    if (inst->opcode == OP_DS_SWIZZLE_B32 && scanner_accept_word(scanner, "swizzle"))
        inst->memory.offset = (int32_t)parse_swizzle(scanner);
    else
        inst->memory.offset = (int32_t)scanner_integer_between(scanner, INT32_MIN, INT32_MAX);
    return true;
}

static bool parse_cache_policy(Scanner *scanner, Inst *inst) {
    const Chip *chip = scanner->chip;
    int bit = value_of_name(chip, NAMES_CACHE_BIT, scanner_peek_word(scanner));
    if (bit >= 0) {
        scanner_take_word(scanner);
        inst->memory.cache |= bit;
    } else if (chip->family >= FAMILY_GFX12 && accept_field(scanner, "th")) {
        inst->memory.cache |=
            scanner_named_value(scanner, hint_names(inst->opcode), CACHE_HINT_MASK);
    } else if (chip->family >= FAMILY_GFX12 && accept_field(scanner, "scope")) {
        inst->memory.cache |= scanner_named_value(scanner, NAMES_SCOPE, 0) << CACHE_SCOPE_SHIFT;
    } else {
        return false;
    }
    return true;
}

static bool parse_memory_field(Scanner *scanner, Inst *inst) {
    Format format = opcode_format(inst->opcode);
    int flag = value_of_name(scanner->chip, NAMES_MEMORY_FLAG, scanner_peek_word(scanner));
    if (flag >= 0) {
        scanner_take_word(scanner);
        inst->memory.flags |= flag;
        return true;
    }
    if (format == FORMAT_MIMG && accept_field(scanner, "dim")) {
        inst->memory.format = (uint8_t)scanner_named_value(scanner, NAMES_DIMENSION, 0);
        return true;
    }
    return (format == FORMAT_MIMG && accept_byte(scanner, "dmask", &inst->memory.dmask)) ||
           (format == FORMAT_MTBUF && accept_byte(scanner, "format", &inst->memory.format)) ||
           parse_offset(scanner, inst) || parse_cache_policy(scanner, inst);
}

static void set_defaults(Inst *inst) {
    if (opcode_format(inst->opcode) == FORMAT_MTBUF)
        inst->memory.format = DEFAULT_BUFFER_FORMAT;
    if (opcode_is_valu(inst->opcode)) {
        inst->alu.row_mask = DPP_FULL_MASK;
        inst->alu.bank_mask = DPP_FULL_MASK;
        inst->alu.sdwa_unused = UNUSED_PRESERVE;
    }
}

static void drop_unused_defaults(Inst *inst) {
    if (!opcode_is_valu(inst->opcode))
        return;
    if (inst->encoding != ENCODING_DPP)
        inst->alu.row_mask = inst->alu.bank_mask = 0;
    if (inst->encoding != ENCODING_SDWA || !sdwa_selects_result(inst_row(inst)))
        inst->alu.sdwa_unused = UNUSED_PAD;
}

void parse_fields(Scanner *scanner, Inst *inst) {
    set_defaults(inst);
    while (scanner_peek(scanner) != 0 && scanner_peek(scanner) != ':') {
        scanner_accept(scanner, ",");
        bool is_known = opcode_is_valu(inst->opcode)
                            ? parse_vector_field(scanner, inst)
                            : !opcode_is_salu(inst->opcode) && parse_memory_field(scanner, inst);
        if (!is_known)
            SCANNER_FAIL(scanner, "the instruction has no such operand or modifier on %s",
                         scanner->chip->name);
    }
    drop_unused_defaults(inst);
}
