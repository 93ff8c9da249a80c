// The parser on assembly as people write it, the rules on instructions that break them, and the
// decoder and the parser on garbage.
#include "isa/assembly.h"
#include "isa/encoding.h"
#include "isa/legality.h"
#include "llvm_tool.h"
#include "random_inst.h"

#include <stdarg.h>

#include <cmocka.h>

// Returns the number of words, or 0 with the message in `failure`.
static unsigned assemble(const Chip *chip, String text, uint32_t words[MAX_INST_WORDS],
                         Failure *failure) {
    if (setjmp(failure->unwind))
        return 0;
    InstBuffer parsed[2] = {0};
    parse_inst(chip, text, 1, parsed, failure);
    return encode_inst(chip, (Inst[]){parsed[0].inst, parsed[1].inst}, words);
}

// A chip, a line, and the same line for llvm-mc if it would not take ours.
static const char *const spellings[][3] = {
    {"gfx600", "v_add_i32 v0, vcc, v1, v2"},
    {"gfx600", "s_load_dword s0, s[2:3], 0x10"},
    {"gfx700", "s_load_dword s0, s[2:3], 0x1000"},
    {"gfx803", "v_add_u32 v0, vcc, v1, v2"},
    {"gfx900", "v_add_u32 v0, v1, v2"},
    {"gfx900", "V_ADD_F32 V0, -|V1|, 0.5 CLAMP MUL:2", "v_add_f32 v0, -|v1|, 0.5 clamp mul:2"},
    {"gfx900", "v_add_f32 v0, neg(abs(v1)), s2 ; a comment"},
    {"gfx900", "v_mul_f32 v0, 1.5e-3, v1"},
    {"gfx900", "v_mul_f16 v0, -3.25, v1"},
    {"gfx900", "v_rcp_f64 v[0:1], 3.0"},
    {"gfx900", "v_cmp_eq_u32 v0, v1"},
    {"gfx900", "v_cmp_eq_u32 s[4:5], v0, v1"},
    {"gfx900", "v_cndmask_b32 v0, 0, v1"},
    {"gfx900", "v_mov_b32 v[3], 0xffffffff"},
    {"gfx900", "s_mov_b64 [s4,s5], -17"},
    {"gfx900", "s_movk_i32 s0, -2"},
    {"gfx900", "s_mov_b32 s0, 1<<4+2*0b11-010"},
    {"gfx900", "s_waitcnt vmcnt(17) & lgkmcnt(0)"},
    {"gfx900", "s_waitcnt 0"},
    {"gfx900", "s_getreg_b32 s0, hwreg(HW_REG_HW_ID, 8, 4)"},
    {"gfx900", "s_sendmsg sendmsg(2, 2, 1)"},
    {"gfx900", "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0"},
    {"gfx900", "v_add_u32 v0, sext(v1), v2 src1_sel:BYTE_2"},
    {"gfx900", "v_pk_add_f16 v0, v1, v2 op_sel_hi:[1,0]"},
    {"gfx900", "ds_read2_b32 v[0:1], v2 offset1:4*2"},
    {"gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM, 1, 0, 3, 2)"},
    {"gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, \"01pip\")"},
    {"gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST, 8, 3)"},
    {"gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP, 16)"},
    {"gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(REVERSE, 4)"},
    {"gfx942", "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], 0"},
    {"gfx942", "v_accvgpr_write acc3, v0", "v_accvgpr_write_b32 a3, v0"},
    {"gfx942", "v_accvgpr_read v0, a3"},
    {"gfx950", "v_permlane16_swap_b32 v0, v1 fi:1"},
    {"gfx1030", "v_add_u32 v0, v1, v2", "v_add_nc_u32 v0, v1, v2"},
    {"gfx1100", "global_load_dword v0, v[2:3], off offset:-8 glc"},
    {"gfx1100", "s_andn2_b32 s0, s1, s2"},
    {"gfx1100", "v_add_f16 v0.h, v1.l, v200.l"},
    {"gfx1100", "v_add_f16 v0, v1, v2", "v_add_f16 v0.l, v1.l, v2.l"},
    {"gfx1100", "v_add_f32 v0, |v1|, v2 clamp quad_perm:[1,0,3,2]"},
    {"gfx1100", "v_dual_mov_b32 v1, 0 :: v_dual_add_nc_u32 v6, v2, v1"},
    {"gfx1100", "image_load v[0:3], v[4:5], s[0:7] dmask:0xf dim:2D"},
    {"gfx1201", "v_max_f32 v0, v1, v2"},
};

static void other_spellings_give_the_bytes_of_llvm_mc(void **state) {
    (void)state;
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        Chip chip = chip_for_test(spellings[i][0], "");
        uint32_t words[MAX_INST_WORDS];
        Failure failure;
        unsigned count = assemble(&chip, string_from(spellings[i][1]), words, &failure);
        if (count == 0)
            fail_msg("%s: %s", spellings[i][1], failure.message);
        Buffer ours = {.arena = &arena};
        for (unsigned byte = 0; byte < count * 4; byte++)
            buffer_printf(&ours, "%c0x%02x", byte == 0 ? '[' : ',',
                          (uint8_t)(words[byte / 4] >> byte % 4 * 8));
        buffer_char(&ours, ']');

        Buffer input = {.arena = &arena};
        buffer_text(&input, spellings[i][spellings[i][2] ? 2 : 1]);
        char *theirs =
            run_tool(&input, "llvm-mc-22 -triple=amdgcn -mcpu=%s -show-encoding", chip.name);
        if (!strstr(theirs, buffer_c_string(&ours)))
            fail_msg("%s gives %s, not %s", spellings[i][1], ours.items, theirs);
    }
    arena_destroy(&arena);
}

static void refusals_name_their_cause(void **state) {
    (void)state;
    static const char *const refused[][3] = {
        {"gfx900", "v_add_f32_e64 v0, s0, s1", "constant bus"},
        {"gfx900", "v_cndmask_b32_e32 v0, s0, v1, vcc", "constant bus"},
        {"gfx900", "v_madak_f32 v0, s0, v1, 0x1234", "constant bus"},
        {"gfx900", "v_writelane_b32 v0, s0, s1", "constant bus"},
        {"gfx1100", "v_fma_f32 v0, s0, s1, 0x1234", "constant bus"},
        {"gfx1100", "v_lshlrev_b64 v[0:1], s0, s[2:3]", "constant bus"},
        {"gfx1100", "v_div_fmas_f32 v0, s0, s1, v2", "constant bus"},
        {"gfx900", "v_fma_f32 v0, v1, v2, 0x1234", "no literal"},
        {"gfx1100", "s_add_u32 s0, 0x1234, 0x5678", "more than one literal"},
        {"gfx900", "s_mov_b64 s[0:1], 0x123456789", "does not fit"},
        {"gfx900", "v_add_f32_e32 v0, v1, s0", "only the first source"},
        {"gfx900", "v_add_f32_e32 v0, -v1, v2", "modifier"},
        {"gfx900", "v_add_u32_e64 v0, -v1, v2", "modifier"},
        {"gfx900", "v_cmp_eq_u32_e32 s[0:1], v0, v1", "VCC"},
        {"gfx900", "s_cmpk_eq_i32 5, 5", "register is needed"},
        {"gfx1201", "s_cmpk_eq_i32 s0, 5", "no instruction"},
        {"gfx803", "v_add_f32_sdwa v0, s0, v1", "only VGPRs"},
        {"gfx1100", "v_mov_b32_sdwa v0, v1", "no such encoding"},
        {"gfx900", "v_mov_b32 v0, s1 row_shr:1", "DPP"},
        {"gfx1030", "v_mov_b32 v0, v1 row_bcast:15", "no such operand or modifier"},
        {"gfx900", "s_mov_b64 s[1:2], 0", "misaligned"},
        {"gfx90a", "v_add_f64 v[1:2], v[2:3], v[4:5]", "misaligned"},
        {"gfx900", "s_mov_b32 s103, 0", "no such register"},
        {"gfx900", "v_mov_b32 s0, v0", "register file"},
        {"gfx900", "v_mov_b32 v[0:1], v0", "width"},
        {"gfx900", "v_readfirstlane_b32 m0, v0", "M0"},
        {"gfx1100", "v_add_f16_e32 v200.l, v1.l, v2.l", "v127"},
        {"gfx1100", "v_mad_u64_u32 v[0:1], null, v1, v2, 0", "overlaps"},
        {"gfx942", "v_mfma_f32_32x32x8_f16 v[0:15], v[20:21], v[22:23], v[2:17]", "overlaps"},
        {"gfx908", "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0", "no constant"},
        {"gfx908", "ds_read_b32 a0, v0", "AGPRs"},
        {"gfx900", "v_div_scale_f32 v0, vcc, v1, v2, v3", "v_div_scale"},
        {"gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v2", "even"},
        {"gfx1100", "v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 v1, v8", "bank"},
        {"gfx600", "s_load_dword s0, s[2:3], 0x100", "offset"},
        {"gfx900", "s_load_dword s0, s[2:3], -4", "offset"},
        {"gfx900", "buffer_load_dword v0, off, s[0:3], 0 offset:4096", "offset"},
        {"gfx900", "flat_load_dword v0, v[0:1] offset:-4", "offset"},
        {"gfx900", "scratch_load_dword v0, off, s0 offset:-4", "offset"},
        {"gfx1010", "flat_load_dword v0, v[0:1] offset:4", "offset"},
        {"gfx1030", "global_load_dword v0, v[0:1], off offset:2048", "offset"},
        {"gfx1030", "scratch_load_dword v0, v1, s0", "both"},
        {"gfx900", "global_atomic_add v0, v[0:1], v2, off", "both a result"},
        {"gfx900", "v_add_f32 v0, v1", "another operand"},
        {"gfx900", "v_mov_b32 v0, v1, v2", "too many"},
        {"gfx900", "v_mov_b32 v256, v1", "from 0 to 255"},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        Chip chip = chip_for_test(refused[i][0], "");
        uint32_t words[MAX_INST_WORDS];
        Failure failure = {0};
        if (assemble(&chip, string_from(refused[i][1]), words, &failure) != 0 ||
            !strstr(failure.message, refused[i][2]))
            fail_msg("%s: expected '%s', got '%s'", refused[i][1], refused[i][2], failure.message);
    }
}

// Whatever the parser accepts of a damaged line must be an instruction that the decoder knows.
static void parse_damaged(const Chip *chip, Buffer *text, uint64_t *seed) {
    static const char characters[] = " ,:[]()|-.0123456789aehlsvx_";
    text->items[random_below(seed, text->count)] =
        characters[random_below(seed, sizeof characters)];
    uint32_t length = random_below(seed, 4) ? text->count : random_below(seed, text->count);
    uint32_t words[MAX_INST_WORDS];
    Failure failure;
    InstBuffer decoded[2];
    String damaged = {arena_copy(text->arena, text->items, length), length};
    unsigned count = assemble(chip, damaged, words, &failure);
    if (count != 0 && decode_inst(chip, words, count, decoded) != count)
        fail_msg("%s: %.*s does not decode", chip->name, STRING_ARGS(damaged));
}

static void garbage_is_survived(void **state) {
    (void)state;
    static const char *const cpus[] = {"gfx700",  "gfx803",  "gfx950",
                                       "gfx1030", "gfx1100", "gfx1201"};
    const unsigned rounds = 20000;
    Arena arena = {0};
    uint64_t seed = 1;
    unsigned decoded_count = 0;
    for (unsigned round = 0; round < rounds; round++) {
        Chip chip = chip_for_test(cpus[round % COUNT_OF(cpus)], "");
        uint32_t words[MAX_INST_WORDS];
        // Few bits are set in real instructions, apart from those that tell the format.
        for (unsigned i = 0; i < MAX_INST_WORDS; i++) {
            words[i] = random_below(&seed, UINT32_MAX);
            words[i] &= random_below(&seed, UINT32_MAX);
        }
        words[0] |= random_below(&seed, 64) << 26;
        unsigned available = 1 + random_below(&seed, MAX_INST_WORDS);
        InstBuffer decoded[2];
        unsigned count =
            decode_inst(&chip, arena_copy(&arena, words, available * 4), available, decoded);
        assert_true(count <= available);
        if (count > 0) {
            Buffer text = {.arena = &arena};
            inst_broken_rule(&chip, &decoded[0].inst);
            print_inst(&chip, &decoded[0].inst, NULL, &text);
            parse_damaged(&chip, &text, &seed);
            decoded_count++;
        }
        arena_reset(&arena);
    }
    assert_true(decoded_count > rounds / 10);
    arena_destroy(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(other_spellings_give_the_bytes_of_llvm_mc),
                                       cmocka_unit_test(refusals_name_their_cause),
                                       cmocka_unit_test(garbage_is_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
