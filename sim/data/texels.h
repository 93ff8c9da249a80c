// The formats of images and formatted buffers, and conversions between memory and registers.
#ifndef WAVELC_SIM_TEXELS_H
#define WAVELC_SIM_TEXELS_H

#include "isa/chip.h"

enum {
    COMPONENTS = 4,
    MAX_TEXEL_BYTES = 16,
};

// The hardware's data formats. Their names give the widths of the channels, highest bits first.
typedef enum {
    LAYOUT_INVALID,
    LAYOUT_8,
    LAYOUT_16,
    LAYOUT_8_8,
    LAYOUT_32,
    LAYOUT_16_16,
    LAYOUT_10_11_11,
    LAYOUT_11_11_10,
    LAYOUT_10_10_10_2,
    LAYOUT_2_10_10_10,
    LAYOUT_8_8_8_8,
    LAYOUT_32_32,
    LAYOUT_16_16_16_16,
    LAYOUT_32_32_32,
    LAYOUT_32_32_32_32,
    TEXEL_LAYOUT_COUNT
} TexelLayout;

// Its number formats.
typedef enum {
    CHANNEL_UNORM,
    CHANNEL_SNORM,
    CHANNEL_USCALED,
    CHANNEL_SSCALED,
    CHANNEL_UINT,
    CHANNEL_SINT,
    CHANNEL_FLOAT = 7,
} ChannelKind;

// Where a component comes from: three bits for each, X's lowest.
enum {
    SELECT_0 = 0,
    SELECT_1 = 1,
    SELECT_X = 4,
    SELECT_Y,
    SELECT_Z,
    SELECT_W,
};

#define SWIZZLE(x, y, z, w) (SELECT_##x | SELECT_##y << 3 | SELECT_##z << 6 | SELECT_##w << 9)

typedef struct {
    TexelLayout layout;
    ChannelKind kind;
    uint32_t swizzle;
} TexelFormat;

// Each component as a register of 32 bits holds it: an integer, or else an f32.
typedef struct {
    uint32_t components[COMPONENTS];
} Texel;

// From gfx10 on, one number stands for both the layout and the kind. 0 is none.
unsigned unified_format_number(const Chip *chip, TexelFormat format);
TexelFormat unified_format(const Chip *chip, unsigned number, uint32_t swizzle);

// LAYOUT_INVALID if there is none.
TexelLayout layout_of_channels(unsigned count, unsigned bits);
// 0 for a format that does not exist or is not simulated.
unsigned texel_bytes(TexelFormat format);

static inline bool format_is_integer(TexelFormat format) {
    return format.kind == CHANNEL_UINT || format.kind == CHANNEL_SINT;
}

// The component that stands for the number one.
uint32_t component_one(TexelFormat format);
Texel swizzle_texel(TexelFormat format, Texel channels);
// Both apply the swizzle.
Texel decode_texel(TexelFormat format, const uint8_t *bytes);
void encode_texel(TexelFormat format, Texel texel, uint8_t bytes[MAX_TEXEL_BYTES]);

#endif
