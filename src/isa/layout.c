#include "isa/layout.h"

#include "isa/form.h"

typedef enum {
    NONE,
#define LAYOUT(name, ...) name,
#include "isa/layouts.def"
#undef LAYOUT
    LAYOUT_COUNT
} LayoutName;

static const Layout layouts[LAYOUT_COUNT] = {
#define LAYOUT(name, prefix, prefix_width, words, ...)                                             \
    [name] = {prefix,                                                                              \
              prefix_width,                                                                        \
              words,                                                                               \
              sizeof((Placement[]){__VA_ARGS__}) / sizeof(Placement),                              \
              {__VA_ARGS__}},
#include "isa/layouts.def"
#undef LAYOUT
};

// clang-format off
#define EVERYWHERE(name) {name, name, name, name, name, name, name, name, name}
#define FLAT_LAYOUTS(gfx7, gfx8) \
    {NONE, gfx7, gfx8, FLAT_9, FLAT_90A, FLAT_942, FLAT_10, FLAT_11, FLAT_12}

static const uint8_t layout_names[LAYOUT_KIND_COUNT][FAMILY_COUNT] = {
    [FORMAT_SOP1]    = EVERYWHERE(SOP1),
    [FORMAT_SOP2]    = EVERYWHERE(SOP2),
    [FORMAT_SOPK]    = EVERYWHERE(SOPK),
    [FORMAT_SOPC]    = EVERYWHERE(SOPC),
    [FORMAT_SOPP]    = EVERYWHERE(SOPP),
    [FORMAT_SMEM]    = {SMEM_6, SMEM_6, SMEM_8, SMEM_8, SMEM_8, SMEM_8, SMEM_10, SMEM_11, SMEM_12},
    [FORMAT_VOP1]    = EVERYWHERE(VOP1),
    [FORMAT_VOP2]    = EVERYWHERE(VOP2),
    [FORMAT_VOPC]    = EVERYWHERE(VOPC),
    [FORMAT_VOP3]    = {VOP3_6, VOP3_6, VOP3_8, VOP3_8, VOP3_8, VOP3_8, VOP3_10, VOP3_10, VOP3_10},
    [FORMAT_VOP3P]   = {NONE, NONE, NONE, VOP3P_9, VOP3P_9, VOP3P_9, VOP3P_10, VOP3P_10, VOP3P_10},
    [FORMAT_DS]      = {DS_6, DS_6, DS_8, DS_8, DS_90A, DS_90A, DS_6, DS_6, DS_12},
    [FORMAT_MUBUF]   = {MUBUF_6, MUBUF_6, MUBUF_8, MUBUF_8, MUBUF_90A, MUBUF_90A, MUBUF_10,
                        MUBUF_11, BUFFER_12},
    [FORMAT_MTBUF]   = {MTBUF_6, MTBUF_6, MTBUF_8, MTBUF_8, MTBUF_90A, MTBUF_90A, MTBUF_10,
                        MTBUF_11, BUFFER_12},
    [FORMAT_MIMG]    = {MIMG_6, MIMG_6, MIMG_8, MIMG_9, MIMG_90A, NONE, MIMG_10, MIMG_11, IMAGE_12},
    [FORMAT_FLAT]    = FLAT_LAYOUTS(FLAT_7, FLAT_7),
    [FORMAT_GLOBAL]  = FLAT_LAYOUTS(NONE, NONE),
    [FORMAT_SCRATCH] = FLAT_LAYOUTS(NONE, NONE),
    [LAYOUT_SAMPLE]  = {[FAMILY_GFX12] = SAMPLE_12},
    [LAYOUT_MFMA]    = {[FAMILY_GFX9] = MFMA, MFMA, MFMA},
    [LAYOUT_DUAL_X]  = {[FAMILY_GFX11] = DUAL_X, DUAL_X},
    [LAYOUT_DUAL_Y]  = {[FAMILY_GFX11] = DUAL_Y, DUAL_Y},
    [LAYOUT_SDWA]    = EVERYWHERE(SDWA),
    [LAYOUT_DPP]     = EVERYWHERE(DPP),
    [LAYOUT_DPP8]    = EVERYWHERE(DPP8),
};
// clang-format on

const Layout *find_layout(const Chip *chip, unsigned kind) {
    unsigned name = layout_names[kind][chip->family];
    return name == NONE ? NULL : &layouts[name];
}

unsigned memory_layout_kind(const Chip *chip, Opcode opcode) {
    const OpcodeInfo *row = &opcode_table[opcode];
    bool samples =
        row->format == FORMAT_MIMG && chip->family >= FAMILY_GFX12 && row_has_sampler_layout(row);
    return samples ? LAYOUT_SAMPLE : row->format;
}

bool layout_matches(const Layout *layout, uint32_t first_word) {
    return (first_word ^ layout->prefix) >> (32 - layout->prefix_width) == 0;
}

static uint32_t placement_mask(Placement placement) {
    return (UINT32_C(1) << placement.width) - 1;
}

// Inlined with a constant layout, this unrolls to a shift and a mask for each placement.
static ALWAYS_INLINE unsigned pack_by_layout(const Layout *layout, const FieldValues *values,
                                             uint32_t *restrict words) {
    words[0] |= layout->prefix;
#pragma GCC unroll MAX_PLACEMENTS
    for (unsigned i = 0; i < layout->placement_count; i++) {
        Placement placement = layout->placements[i];
        uint32_t bits = values->of[placement.field] >> placement.shift & placement_mask(placement);
        words[placement.position / 32] |= bits << placement.position % 32;
    }
    return layout->word_count;
}

unsigned pack_fields(const Chip *chip, unsigned kind, const FieldValues *values,
                     uint32_t *restrict words) {
    switch (layout_names[kind][chip->family]) {
#define LAYOUT(name, ...)                                                                          \
    case name: return pack_by_layout(&layouts[name], values, words);
#include "isa/layouts.def"
#undef LAYOUT
    default: return 0;
    }
}

void unpack_fields(const Layout *layout, const uint32_t *words, FieldValues *values) {
    for (unsigned i = 0; i < layout->placement_count; i++) {
        Placement placement = layout->placements[i];
        uint32_t bits = words[placement.position / 32] >> placement.position % 32;
        values->of[placement.field] |= (bits & placement_mask(placement)) << placement.shift;
    }
}

uint32_t layout_field_mask(const Layout *layout, Field field) {
    uint32_t mask = 0;
    for (unsigned i = 0; i < layout->placement_count; i++)
        if (layout->placements[i].field == field)
            mask |= placement_mask(layout->placements[i]) << layout->placements[i].shift;
    return mask;
}
