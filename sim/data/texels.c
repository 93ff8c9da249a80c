#include "texels.h"

#include "bytes.h"
#include "numbers.h"

#include <math.h>

// Sets of ChannelKinds.
enum {
    FIXED = 0x3F,
    UNSCALED = FIXED & ~(1 << CHANNEL_USCALED | 1 << CHANNEL_SSCALED),
    FLOAT = 1 << CHANNEL_FLOAT,
    WORD = 1 << CHANNEL_UINT | 1 << CHANNEL_SINT | FLOAT,
};

typedef struct {
    uint8_t bits[COMPONENTS]; // Of each channel, lowest first.
    uint8_t kinds[2];         // On gfx10, and later. Unified formats number these in order.
} LayoutRow;

static const LayoutRow layouts[TEXEL_LAYOUT_COUNT] = {
    [LAYOUT_8] = {{8}, {FIXED, FIXED}},
    [LAYOUT_16] = {{16}, {FIXED | FLOAT, FIXED | FLOAT}},
    [LAYOUT_8_8] = {{8, 8}, {FIXED, FIXED}},
    [LAYOUT_32] = {{32}, {WORD, WORD}},
    [LAYOUT_16_16] = {{16, 16}, {FIXED | FLOAT, FIXED | FLOAT}},
    [LAYOUT_10_11_11] = {{11, 11, 10}, {FIXED | FLOAT, FLOAT}},
    [LAYOUT_11_11_10] = {{10, 11, 11}, {FIXED | FLOAT, FLOAT}},
    [LAYOUT_10_10_10_2] = {{2, 10, 10, 10}, {FIXED, UNSCALED}},
    [LAYOUT_2_10_10_10] = {{10, 10, 10, 2}, {FIXED, FIXED}},
    [LAYOUT_8_8_8_8] = {{8, 8, 8, 8}, {FIXED, FIXED}},
    [LAYOUT_32_32] = {{32, 32}, {WORD, WORD}},
    [LAYOUT_16_16_16_16] = {{16, 16, 16, 16}, {FIXED | FLOAT, FIXED | FLOAT}},
    [LAYOUT_32_32_32] = {{32, 32, 32}, {WORD, WORD}},
    [LAYOUT_32_32_32_32] = {{32, 32, 32, 32}, {WORD, WORD}},
};

TexelFormat unified_format(const Chip *chip, unsigned number, uint32_t swizzle) {
    for (TexelLayout layout = 0; layout < TEXEL_LAYOUT_COUNT; layout++)
        for (unsigned kinds = layouts[layout].kinds[chip->family > FAMILY_GFX10]; kinds;
             kinds &= kinds - 1)
            if (--number == 0)
                return (TexelFormat){layout, (ChannelKind)trailing_zeros(kinds), swizzle};
    return (TexelFormat){LAYOUT_INVALID, CHANNEL_UNORM, swizzle};
}

unsigned unified_format_number(const Chip *chip, TexelFormat format) {
    for (unsigned number = 1;; number++) {
        TexelFormat other = unified_format(chip, number, 0);
        if (other.layout == LAYOUT_INVALID)
            return 0;
        if (other.layout == format.layout && other.kind == format.kind)
            return number;
    }
}

TexelLayout layout_of_channels(unsigned count, unsigned bits) {
    uint8_t wanted[COMPONENTS] = {0};
    memset(wanted, (int)bits, count);
    for (TexelLayout layout = 0; layout < TEXEL_LAYOUT_COUNT; layout++)
        if (memcmp(layouts[layout].bits, wanted, sizeof wanted) == 0)
            return layout;
    return LAYOUT_INVALID;
}

unsigned texel_bytes(TexelFormat format) {
    if (format.layout >= TEXEL_LAYOUT_COUNT ||
        !(layouts[format.layout].kinds[0] >> format.kind & 1))
        return 0;
    const uint8_t *bits = layouts[format.layout].bits;
    if (format.kind == CHANNEL_FLOAT && bits[0] < 16)
        return 0;
    return (bits[0] + bits[1] + bits[2] + bits[3]) / 8U;
}

static uint32_t f32_bits(double number) {
    return (uint32_t)narrow_float(F32, number, ROUND_NEAREST_EVEN);
}

uint32_t component_one(TexelFormat format) {
    return format_is_integer(format) ? 1 : f32_bits(1);
}

static bool is_signed(ChannelKind kind) {
    return kind == CHANNEL_SNORM || kind == CHANNEL_SSCALED || kind == CHANNEL_SINT;
}

static uint32_t decode_channel(ChannelKind kind, uint32_t field, unsigned bits) {
    int64_t integer = is_signed(kind) ? sign_extend(field, bits) : field;
    switch (kind) {
    case CHANNEL_UNORM:
    case CHANNEL_SNORM:
        return f32_bits(fmax((double)integer / (double)low_bits(bits - is_signed(kind)), -1));
    case CHANNEL_USCALED:
    case CHANNEL_SSCALED: return f32_bits((double)integer);
    case CHANNEL_FLOAT: return bits == 16 ? f32_bits(widen_float(F16, field)) : field;
    default: return (uint32_t)integer;
    }
}

// Whatever does not fit saturates, and a NaN becomes 0.
static uint32_t encode_channel(ChannelKind kind, uint32_t component, unsigned bits) {
    double number = widen_float(F32, component);
    if (kind == CHANNEL_FLOAT)
        return bits == 16 ? (uint32_t)narrow_float(F16, number, ROUND_NEAREST_EVEN) : component;
    double greatest = (double)low_bits(bits - is_signed(kind));
    double least = is_signed(kind) ? -greatest - (kind != CHANNEL_SNORM) : 0;
    if (kind == CHANNEL_UINT || kind == CHANNEL_SINT)
        number = kind == CHANNEL_UINT ? (double)component : (double)(int32_t)component;
    else if (kind == CHANNEL_UNORM || kind == CHANNEL_SNORM)
        number *= greatest;
    int64_t integer = isnan(number) ? 0 : llrint(fmin(fmax(number, least), greatest));
    return (uint32_t)((uint64_t)integer & low_bits(bits));
}

static unsigned selector_of(TexelFormat format, unsigned component) {
    return format.swizzle >> 3 * component & 7;
}

Texel swizzle_texel(TexelFormat format, Texel channels) {
    Texel texel = {{0}};
    for (unsigned i = 0; i < COMPONENTS; i++) {
        unsigned selector = selector_of(format, i);
        if (selector >= SELECT_X)
            texel.components[i] = channels.components[selector - SELECT_X];
        else if (selector == SELECT_1)
            texel.components[i] = component_one(format);
    }
    return texel;
}

Texel decode_texel(TexelFormat format, const uint8_t *bytes) {
    const uint8_t *bits = layouts[format.layout].bits;
    Texel channels = {{0, 0, 0, component_one(format)}};
    for (unsigned i = 0, start = 0; i < COMPONENTS && bits[i]; start += bits[i++]) {
        uint64_t around = load_bytes(bytes + start / 8, (start % 8 + bits[i] + 7) / 8);
        uint32_t field = (uint32_t)(around >> start % 8 & low_bits(bits[i]));
        channels.components[i] = decode_channel(format.kind, field, bits[i]);
    }
    return swizzle_texel(format, channels);
}

// A channel takes the first component that a load would fill from it.
void encode_texel(TexelFormat format, Texel texel, uint8_t bytes[MAX_TEXEL_BYTES]) {
    Texel channels = {{0}};
    for (unsigned i = COMPONENTS; i-- > 0;)
        if (selector_of(format, i) >= SELECT_X)
            channels.components[selector_of(format, i) - SELECT_X] = texel.components[i];
    const uint8_t *bits = layouts[format.layout].bits;
    uint32_t words[COMPONENTS] = {0};
    for (unsigned i = 0, start = 0; i < COMPONENTS && bits[i]; start += bits[i++])
        words[start / 32] |= encode_channel(format.kind, channels.components[i], bits[i])
                             << start % 32;
    memcpy(bytes, words, sizeof words);
}
