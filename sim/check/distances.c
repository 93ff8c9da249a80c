// The hazards that a fixed number of wait states resolves, as a table.
#include "checker.h"

#include "isa/form.h"

#include <inttypes.h>

enum {
    MODE_VSKIP_BIT = 28,
    NARROW_STORE_DWORDS = 2,
    LONG_IMAGE_BYTES = 16,
};

// One of a rule's two instructions. Where both pick registers, they must have one in common.
typedef struct {
    unsigned kinds;
    Pick pick;
    bool (*fits)(const Facts *facts); // May be NULL.
} Party;

typedef struct {
    const char *name;
    unsigned chips;
    unsigned distance;
    Party earlier;
    Party later;
    const char *story; // It follows the register's name, if the earlier party has one.
    bool (*applies)(const Checker *checker, unsigned age); // A further condition, or NULL.
    bool is_beyond_llc;
} Rule;

static bool is_buffer_load(const Facts *facts) {
    return facts->inst->source_count > 0 &&
           inst_sources(facts->inst)[SMEM_BASE].dwords == RESOURCE_DWORDS;
}

static bool selects_lane(const Facts *facts) {
    return facts->opcode == OP_V_READLANE_B32 || facts->opcode == OP_V_WRITELANE_B32;
}

static bool reads_lane(const Facts *facts) {
    return facts->opcode == OP_V_READLANE_B32 || facts->opcode == OP_V_READFIRSTLANE_B32;
}

static bool is_lane_access(const Facts *facts) {
    return selects_lane(facts) || reads_lane(facts);
}

static bool is_writelane(const Facts *facts) {
    return facts->opcode == OP_V_WRITELANE_B32;
}

static bool is_div_fmas(const Facts *facts) {
    return facts->opcode == OP_V_DIV_FMAS_F32 || facts->opcode == OP_V_DIV_FMAS_F64;
}

static bool is_fma_f64(const Facts *facts) {
    return facts->opcode == OP_V_FMA_F64 || facts->opcode == OP_V_FMAC_F64;
}

static bool is_dpp(const Facts *facts) {
    return encoding_is_dpp(facts->inst->encoding);
}

static bool is_setvskip(const Facts *facts) {
    return facts->opcode == OP_S_SETVSKIP;
}

static bool sets_vskip(const Facts *facts) {
    if (picked_register(facts, (Pick){FILE_HARDWARE, ROLE_RESULT}) != REG_COUNT + HARDWARE_REG_MODE)
        return false;
    uint32_t place = immediate_of(facts->inst);
    unsigned first = bit_field(place, HARDWARE_REG_FIRST_BIT);
    unsigned last = first + bit_field(place, HARDWARE_REG_EXTRA_BITS);
    return first <= MODE_VSKIP_BIT && MODE_VSKIP_BIT <= last;
}

static bool has_source(const Facts *facts, unsigned reg) {
    for (unsigned i = 0; i < facts->inst->source_count; i++)
        if (operand_overlaps(inst_sources(facts->inst)[i], reg, 1))
            return true;
    return false;
}

static bool reads_zero_flag(const Facts *facts) {
    return has_source(facts, REG_VCCZ) || has_source(facts, REG_EXECZ);
}

static bool has_wide_data(const Facts *facts) {
    FOR_EACH_SPAN (data, facts, ((Pick){FILE_VECTOR, ROLE_DATA}))
        return data->count > NARROW_STORE_DWORDS && !is_format(facts, FORMAT_MIMG);
    return false;
}

static bool has_offset_register(const Facts *facts) {
    return is_buffer_access(facts) &&
           operand_is_register(inst_sources(facts->inst)[BUFFER_SOFFSET]);
}

static bool is_wide_store(const Facts *facts) {
    return has_wide_data(facts) && !has_offset_register(facts);
}

static bool is_wide_store_with_register(const Facts *facts) {
    return has_wide_data(facts) && has_offset_register(facts);
}

static bool sends_m0(const Facts *facts) {
    return facts->opcode == OP_S_SENDMSG || facts->opcode == OP_S_SENDMSGHALT ||
           facts->opcode == OP_S_TTRACEDATA ||
           (facts->kind == KIND_DS && (facts->inst->memory.flags & MEMORY_GDS));
}

static bool addresses_by_m0(const Facts *facts) {
    return name_contains(facts, "S_MOVREL") || name_contains(facts, "_ADDTID") ||
           is_load_into_lds(facts) || has_source(facts, REG_LDS_DIRECT);
}

static bool shifts_result(const Facts *facts) {
    if (facts->inst->def_count == 0)
        return false;
    Operand result = inst_defs(facts->inst)[0];
    return operand_select(result) != SELECT_DWORD || (result.modifiers & MOD_HIGH) ||
           (opcode_is(facts->opcode, OPCODE_RESULT_BYTE) && facts->inst->alu.byte_select != 0) ||
           name_contains(facts, "_PK_FP4_");
}

static bool mixes_into_high_half(const Facts *facts) {
    return facts->opcode == OP_V_FMA_MIXHI_F16;
}

static bool is_long_scattered_image(const Facts *facts) {
    return is_scattered_image(facts) && facts->step->size >= LONG_IMAGE_BYTES;
}

static bool is_float_atomic(const Facts *facts) {
    return name_contains(facts, "_ATOMIC_F") ||
           (name_contains(facts, "_ATOMIC_") && name_contains(facts, "_F64"));
}

static bool is_denorm_mode(const Facts *facts) {
    return facts->opcode == OP_S_DENORM_MODE;
}

static const Facts *facts_at(const Checker *checker, unsigned age) {
    return recall(&checker->state->history, age).facts;
}

static bool is_other_opcode(const Checker *checker, unsigned age) {
    return facts_at(checker, age)->opcode != checker->facts->opcode;
}

static bool has_agpr_move_between(const Checker *checker, unsigned age) {
    return age > 0 && (facts_at(checker, 0)->kind & KIND_AGPR_MOVE);
}

static bool has_f64_matrix_between(const Checker *checker, unsigned age) {
    return age > 0 && is_f64_matrix(facts_at(checker, 0));
}

static bool has_no_valu_or_wait_between(const Checker *checker, unsigned age) {
    for (unsigned i = 0; i < age; i++)
        if ((facts_at(checker, i)->kind & KIND_VALU) || is_counter_wait(facts_at(checker, i)))
            return false;
    return true;
}

// clang-format off
#define WRITES(kinds, files)       {kinds, {files, ROLE_WRITE}, NULL}
#define READS(kinds, files)        {kinds, {files, ROLE_READ}, NULL}
#define USES(kinds, files, roles)  {kinds, {files, roles}, NULL}
#define ONLY(fits, files, roles)   {KIND_ANY, {files, roles}, fits}
#define ANY(kinds)                 {kinds, {0, 0}, NULL}
#define WHERE(fits)                {KIND_ANY, {0, 0}, fits}
#define KEPT                       NULL, false
#define KEPT_IF(applies)           applies, false
#define BEYOND_LLC                 NULL, true
#define FACTORS                    (ROLE_FIRST_SOURCE | ROLE_SECOND_SOURCE)
#define NOT_MATRIX                 (KIND_VALU & ~KIND_MATRIX)

static const Rule rules[] = {
    {"sgpr-smem", GFX6, 4, WRITES(KIND_VALU, FILE_SCALAR), READS(KIND_SMEM, FILE_SCALAR),
     "is written by VALU and read by SMEM", KEPT},
    {"descriptor-smem", GFX6, 4, WRITES(KIND_SALU, FILE_SCALAR),
     {KIND_SMEM, {FILE_SCALAR, ROLE_READ}, is_buffer_load},
     "is written by SALU and read by s_buffer_load", KEPT},
    {"sgpr-vmem", GFX8_9, 5, WRITES(KIND_VALU, FILE_SCALAR), READS(KIND_VMEM, FILE_SCALAR),
     "is written by VALU and read by VMEM", KEPT},
    {"sgpr-vmem", GFX6_7, 5, WRITES(KIND_VALU, FILE_SCALAR),
     USES(KIND_VMEM, FILE_SCALAR, ROLE_SOURCE), "is written by VALU and read by VMEM", BEYOND_LLC},
    {"lane-select", GFX6_TO_9, 4, WRITES(KIND_VALU, FILE_SCALAR),
     ONLY(selects_lane, FILE_SCALAR, ROLE_SECOND_SOURCE),
     "is written by VALU and selects a lane", KEPT},
    {"div-fmas", GFX6_TO_9, 4, WRITES(KIND_VALU, FILE_VCC), WHERE(is_div_fmas),
     "is written by VALU and read by v_div_fmas", KEPT},
    {"zero-flag", GFX6_TO_9, 5, WRITES(KIND_VALU, FILE_VCC | FILE_EXEC),
     {KIND_VALU, {0, 0}, reads_zero_flag},
     "is written by VALU, and VALU then reads vccz or execz", BEYOND_LLC},

    {"setreg", GFX6_TO_9, 2, USES(KIND_SALU, FILE_HARDWARE, ROLE_RESULT),
     READS(KIND_SALU, FILE_HARDWARE), "is set and then read", KEPT},
    {"setreg", GFX8_9, 2, USES(KIND_SALU, FILE_HARDWARE, ROLE_RESULT),
     USES(KIND_SALU, FILE_HARDWARE, ROLE_RESULT), "is set twice", KEPT},
    {"setreg", GFX6_7, 1, USES(KIND_SALU, FILE_HARDWARE, ROLE_RESULT),
     USES(KIND_SALU, FILE_HARDWARE, ROLE_RESULT), "is set twice", KEPT},
    {"setreg", GFX6_7, 2, USES(KIND_SALU, FILE_HARDWARE, ROLE_RESULT),
     USES(KIND_SALU, FILE_HARDWARE, ROLE_RESULT), "is set twice", BEYOND_LLC},
    {"vskip", GFX6_TO_9, 2, WHERE(sets_vskip), ANY(KIND_VECTOR),
     "a vector instruction follows a write of MODE's vskip bit", BEYOND_LLC},
    {"setvskip", GFX6_TO_9, 2, ONLY(is_setvskip, FILE_HARDWARE, ROLE_WRITE),
     READS(KIND_SALU, FILE_HARDWARE), "is changed by s_setvskip and then read", BEYOND_LLC},
    {"state-getreg", GFX12, 1, USES(KIND_SALU, FILE_HARDWARE, ROLE_IMPLICIT_RESULT),
     READS(KIND_SALU, FILE_HARDWARE), "is changed and then read", BEYOND_LLC},

    {"wide-store", GFX7 | (GFX8_9 & ~GFX942_UP), 1, ONLY(is_wide_store, FILE_VECTOR, ROLE_DATA),
     WRITES(KIND_VALU, FILE_VECTOR), "is the data of a wide store and is overwritten", KEPT},
    {"wide-store", GFX942_UP, 2, ONLY(is_wide_store, FILE_VECTOR, ROLE_DATA),
     WRITES(KIND_VALU, FILE_VECTOR), "is the data of a wide store and is overwritten", KEPT},
    {"wide-store", GFX7 | GFX8_9, 1, ONLY(is_wide_store, FILE_VECTOR, ROLE_DATA),
     WRITES(KIND_VECTOR_MEMORY, FILE_VECTOR), "is the data of a wide store and is loaded into",
     BEYOND_LLC},
    {"wide-store-sgpr", GFX942_UP, 1, ONLY(is_wide_store_with_register, FILE_VECTOR, ROLE_DATA),
     WRITES(KIND_VALU, FILE_VECTOR), "is the data of a wide store and is overwritten", BEYOND_LLC},

    {"m0-message", GFX8_9, 1, WRITES(KIND_SALU, FILE_M0), WHERE(sends_m0),
     "is written by SALU and sent", KEPT},
    {"m0-message", GFX6_7, 1, WRITES(KIND_SALU, FILE_M0), WHERE(sends_m0),
     "is written by SALU and sent", BEYOND_LLC},
    {"m0-use", GFX9, 1, WRITES(KIND_SALU, FILE_M0), WHERE(addresses_by_m0),
     "is written by SALU and used as an index or LDS address", KEPT},

    {"dpp-vgpr", GFX8_9, 2, WRITES(KIND_ANY, FILE_VGPR), ONLY(is_dpp, FILE_VGPR, ROLE_READ),
     "is written and then read by DPP", KEPT},
    {"dpp-exec", GFX8_9, 5, WRITES(KIND_VALU, FILE_EXEC), WHERE(is_dpp),
     "is written by VALU before DPP", KEPT},

    {"dot", GFX90A_UP, 3, WRITES(KIND_DOT, FILE_VGPR), USES(KIND_DOT, FILE_VGPR, FACTORS),
     "is the result of a dot product and a factor of the next", KEPT},
    {"dot", GFX90A_UP, 3, WRITES(KIND_DOT, FILE_VGPR),
     USES(KIND_VECTOR & ~KIND_MATRIX, FILE_VGPR, ROLE_ANY),
     "is the result of a dot product and is used by another opcode", KEPT_IF(is_other_opcode)},
    {"dot", GFX90A_UP, 3, WRITES(KIND_DOT, FILE_VGPR), USES(KIND_MATRIX, FILE_VGPR, ROLE_ANY),
     "is the result of a dot product and is used by MFMA", BEYOND_LLC},

    {"trans-forward", GFX942_UP, 1, WRITES(KIND_TRANS, FILE_VGPR),
     READS(KIND_VALU & ~KIND_TRANS, FILE_VGPR),
     "is a transcendental's result and is read by other VALU", KEPT},
    {"dst-select", GFX942_UP, 1, {KIND_VALU, {FILE_VGPR, ROLE_WRITE}, shifts_result},
     USES(KIND_VALU, FILE_VGPR, ROLE_ANY), "is written in part and used by VALU", KEPT},
    {"dst-select", GFX942_UP, 1, ONLY(mixes_into_high_half, FILE_VGPR, ROLE_WRITE),
     READS(KIND_VALU, FILE_VGPR), "is written in part and used by VALU", BEYOND_LLC},
    {"sgpr-valu", GFX942_UP, 2, WRITES(KIND_VALU, FILE_SCALAR),
     USES(KIND_VALU, FILE_SCALAR, ROLE_SOURCE), "is written by VALU and read by VALU", KEPT},
    {"exec-lane", GFX942_UP, 4, WRITES(KIND_VALU, FILE_EXEC), WHERE(is_lane_access),
     "is written by VALU before a lane is read or written", KEPT},
    {"vgpr-readlane", GFX942_UP, 1, WRITES(KIND_VALU, FILE_VGPR),
     ONLY(reads_lane, FILE_VGPR, ROLE_READ), "is written by VALU and has a lane read", KEPT},
    {"vgpr-swap", GFX950, 2, WRITES(KIND_VALU, FILE_VGPR), ONLY(is_permlane, FILE_VGPR, ROLE_READ),
     "is written by VALU and has its lanes swapped", KEPT},
    {"cmpx-swap", GFX950, 4, ONLY(is_cmpx, FILE_EXEC, ROLE_WRITE), WHERE(is_permlane),
     "is written by v_cmpx before lanes are swapped", KEPT},

    {"valu-mfma", GFX908, 2, WRITES(KIND_VALU, FILE_VGPR),
     READS(KIND_MATRIX | KIND_AGPR_WRITE, FILE_VGPR),
     "is written by VALU and read by the matrix unit", KEPT},
    {"valu-mfma", GFX90A_UP, 2, WRITES(NOT_MATRIX & ~KIND_DOT, FILE_VECTOR),
     READS(KIND_MATRIX, FILE_VECTOR), "is written by VALU and read by the matrix unit", KEPT},
    {"exec-mfma", GFX908, 4, WRITES(KIND_VALU, FILE_EXEC), ANY(KIND_MATRIX | KIND_AGPR_WRITE),
     "is written by VALU and read by the matrix unit", KEPT},
    {"exec-mfma", GFX90A_UP, 4, WRITES(KIND_VALU, FILE_EXEC), ANY(KIND_MATRIX),
     "is written by VALU and read by the matrix unit", KEPT},
    {"acc-write", GFX908, 1, WRITES(KIND_AGPR_WRITE, FILE_AGPR),
     USES(KIND_MATRIX, FILE_AGPR, ROLE_ADDEND), "is written and then read as C", KEPT},
    {"acc-write", GFX908, 3, WRITES(KIND_AGPR_WRITE, FILE_AGPR),
     USES(KIND_MATRIX | KIND_AGPR_READ, FILE_AGPR, FACTORS), "is written and then read", KEPT},
    {"acc-read-mem", GFX908, 2, WRITES(KIND_AGPR_READ, FILE_VGPR),
     READS(KIND_VECTOR_MEMORY, FILE_VGPR), "comes from an AGPR and is read by VMEM or DS", KEPT},
    {"valu-acc-mem", GFX908, 2, WRITES(NOT_MATRIX & ~KIND_AGPR_MOVE, FILE_VGPR),
     READS(KIND_VECTOR_MEMORY, FILE_VGPR),
     "is written by VALU and read by VMEM or DS across an AGPR move",
     KEPT_IF(has_agpr_move_between)},
    {"f64-fma", GFX90A_UP, 2, WHERE(is_f64_matrix), WHERE(is_fma_f64),
     "an f64 FMA follows an f64 MFMA", KEPT},
    {"f64-mem", GFX90A, 2, WRITES(KIND_VALU, FILE_VECTOR), READS(KIND_VECTOR_MEMORY, FILE_VECTOR),
     "is written by VALU and read by VMEM or DS across an f64 MFMA",
     KEPT_IF(has_f64_matrix_between)},

    {"writelane-nsa", GFX10_1, 1, WHERE(is_writelane), WHERE(is_scattered_image),
     "an NSA image instruction follows v_writelane", BEYOND_LLC},
    {"exec-nsa", GFX10_3, 1, WRITES(KIND_SALU, FILE_EXEC), WHERE(is_long_scattered_image),
     "is written by SALU before a long NSA image instruction", BEYOND_LLC},
    {"atomic-denorm", GFX10, 3, {KIND_VMEM, {0, 0}, is_float_atomic}, WHERE(is_denorm_mode),
     "s_denorm_mode follows a float atomic", KEPT_IF(has_no_valu_or_wait_between)},
};
// clang-format on

_Static_assert(COUNT_OF(rules) <= 64, "Facts has a bit for each rule");

static bool is_party(const Facts *facts, const Party *party) {
    return (facts->kind & party->kinds) && (!party->pick.files || touches(facts, party->pick)) &&
           (!party->fits || party->fits(facts));
}

void find_distance_rules(const Checker *checker, Facts *facts) {
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (!(rules[i].chips & checker->chips))
            continue;
        if (is_party(facts, &rules[i].earlier))
            facts->starts_rules |= UINT64_C(1) << i;
        if (is_party(facts, &rules[i].later)) {
            facts->ends_rules |= UINT64_C(1) << i;
            facts->reach = MAX(facts->reach, rules[i].distance);
        }
    }
}

void report_distance(Checker *checker, const char *rule, Severity severity, Event earlier,
                     unsigned reg, const char *story, unsigned distance) {
    bool has_register = reg != REG_NONE;
    ShortText name = has_register ? register_name(checker, reg) : (ShortText){""};
    report_rule(checker, rule, severity, earlier,
                "%s%s%s: needs %u wait state%s in between, has %" PRIu64, name.text,
                has_register ? " " : "", story, distance, distance == 1 ? "" : "s",
                wait_states_since(checker, earlier));
}

static void check_rule(Checker *checker, const Rule *rule, Event earlier, unsigned age) {
    if (wait_states_since(checker, earlier) >= rule->distance)
        return;
    Pick first = rule->earlier.pick, second = rule->later.pick;
    unsigned reg = second.files ? common_register(earlier.facts, first, checker->facts, second)
                                : picked_register(earlier.facts, first);
    if ((second.files && reg == REG_NONE) || (rule->applies && !rule->applies(checker, age)))
        return;
    Severity severity =
        rule->is_beyond_llc ? SEVERITY_WARNING : kept_within_functions(checker, earlier);
    report_distance(checker, rule->name, severity, earlier, reg, rule->story, rule->distance);
}

void check_distances(Checker *checker) {
    const Facts *facts = checker->facts;
    for (unsigned age = 0; age < facts->reach; age++) {
        Event earlier = recall(&checker->state->history, age);
        if (!earlier.facts)
            return;
        for (uint64_t left = earlier.facts->starts_rules & facts->ends_rules; left;
             left &= left - 1)
            check_rule(checker, &rules[trailing_zeros(left)], earlier, age);
    }
}
