// Image instructions that go through a sampler. Images have one level, so biases, gradients and
// levels of detail only take their places in the address.
#include "image.h"

#include <math.h>

enum {
    GATHERS = 1 << 0,
    HAS_OFFSETS = 1 << 1,
    HAS_BIAS = 1 << 2,
    COMPARES = 1 << 3,
    HAS_GRADIENTS = 1 << 4,
    HALF_GRADIENTS = 1 << 5,
};

enum {
    // The hardware keeps a coordinate with so many steps to a texel.
    SUBTEXELS = 256,
    OFFSET_BITS = 6,
};

typedef struct {
    Wave *wave;
    const Inst *inst;
    unsigned flags;
    Image image;
    Sampler sampler;
    bool is_linear;

    // Of the present lane.
    uint64_t lane;
    double reference;
    int64_t first[AXES];    // The lowest corner of the texels that count.
    double fractions[AXES]; // The weight of the next texel along each axis.
} Sampling;

static int64_t modulo(int64_t value, int64_t period) {
    return (value % period + period) % period;
}

// The result is outside the image only if the border's colour is wanted.
static int64_t wrap(Wrapping wrapping, int64_t index, int64_t size) {
    if (wrapping == WRAP_REPEAT)
        return modulo(index, size);
    if (wrapping == WRAP_MIRROR)
        return MIN(modulo(index, 2 * size), modulo(~index, 2 * size));
    if (index < 0 &&
        (wrapping == WRAP_MIRROR_ONCE_LAST_TEXEL || wrapping == WRAP_MIRROR_ONCE_BORDER))
        index = ~index;
    return wrapping >= WRAP_BORDER ? index : MAX(MIN(index, size - 1), 0);
}

static Texel border_colour(const Sampling *sampling) {
    uint32_t one = component_one(sampling->image.format);
    uint32_t grey = sampling->sampler.border == BORDER_OPAQUE_WHITE ? one : 0;
    uint32_t alpha = sampling->sampler.border == BORDER_TRANSPARENT_BLACK ? 0 : one;
    return swizzle_texel(sampling->image.format, (Texel){{grey, grey, grey, alpha}});
}

// `corner` has a bit for each axis along which it is the higher.
static Texel fetch_corner(const Sampling *sampling, unsigned corner) {
    const Image *image = &sampling->image;
    int64_t place[AXES];
    memcpy(place, sampling->first, sizeof place);
    for (unsigned axis = 0; axis < image_axes(image); axis++)
        place[axis] = wrap(sampling->sampler.wrapping[axis], place[axis] + (corner >> axis & 1),
                           image->size[axis]);
    Location location = locate_texel(image, place);
    Texel texel = location.space
                      ? load_texel(sampling->wave, sampling->lane, image->format, location)
                      : border_colour(sampling);
    if (!(sampling->flags & COMPARES))
        return texel;
    double depth = widen_float(F32, texel.components[0]);
    unsigned outcome = (sampling->reference >= depth) + (sampling->reference > depth);
    uint32_t passed =
        sampling->sampler.comparison >> outcome & 1 ? component_one(image->format) : 0;
    return (Texel){{passed, passed, passed, passed}};
}

static Texel filter(const Sampling *sampling) {
    if (!sampling->is_linear)
        return fetch_corner(sampling, 0);
    unsigned axes = image_axes(&sampling->image);
    double sums[COMPONENTS] = {0};
    for (unsigned corner = 0; corner < 1U << axes; corner++) {
        double weight = 1;
        for (unsigned axis = 0; axis < axes; axis++)
            weight *=
                corner >> axis & 1 ? sampling->fractions[axis] : 1 - sampling->fractions[axis];
        if (weight == 0)
            continue;
        Texel texel = fetch_corner(sampling, corner);
        for (unsigned i = 0; i < COMPONENTS; i++)
            sums[i] += weight * widen_float(F32, texel.components[i]);
    }
    Texel blend;
    for (unsigned i = 0; i < COMPONENTS; i++)
        blend.components[i] = (uint32_t)narrow_float(F32, sums[i], ROUND_NEAREST_EVEN);
    return blend;
}

// One component of the four texels around the point, anticlockwise from the lower left.
static Texel gather(const Sampling *sampling) {
    static const uint8_t corners[COMPONENTS] = {2, 3, 1, 0};
    unsigned component = trailing_zeros(sampling->inst->memory.dmask);
    Texel four;
    for (unsigned i = 0; i < COMPONENTS; i++)
        four.components[i] = fetch_corner(sampling, corners[i]).components[component];
    return four;
}

// A NaN counts as 0.
static double next_coordinate(AddressReader *reader) {
    bool is_half = reader->inst->memory.flags & MEMORY_A16;
    double coordinate = widen_float(is_half ? F16 : F32, next_address_value(reader, is_half));
    return isnan(coordinate) ? 0 : fmin(fmax(coordinate, INT32_MIN), INT32_MAX);
}

static void skip_gradients(const Sampling *sampling, AddressReader *reader) {
    bool are_halves = sampling->wave->chip->family >= FAMILY_GFX10
                          ? sampling->flags & HALF_GRADIENTS
                          : sampling->inst->memory.flags & MEMORY_A16;
    unsigned axes = image_axes(&sampling->image);
    for (unsigned i = 0; i < 2 * (are_halves ? (axes + 1) / 2 : axes); i++)
        next_address_register(reader);
}

static void read_address(Sampling *sampling) {
    const Image *image = &sampling->image;
    AddressReader reader = {sampling->wave, sampling->inst, sampling->lane, 0};
    uint32_t offsets = sampling->flags & HAS_OFFSETS ? next_address_register(&reader) : 0;
    if (sampling->flags & HAS_BIAS)
        next_address_register(&reader);
    if (sampling->flags & COMPARES)
        sampling->reference = widen_float(F32, next_address_register(&reader));
    if (sampling->flags & HAS_GRADIENTS)
        skip_gradients(sampling, &reader);
    for (unsigned axis = 0; axis < image_axes(image); axis++) {
        double place = next_coordinate(&reader);
        place *= sampling->sampler.counts_texels ? 1 : image->size[axis];
        if (sampling->is_linear || !sampling->sampler.truncates)
            place = rint(place * SUBTEXELS) / SUBTEXELS - (sampling->is_linear ? 0.5 : 0);
        sampling->first[axis] =
            (int64_t)floor(place) + sign_extend(offsets >> 8 * axis, OFFSET_BITS);
        sampling->fractions[axis] = place - floor(place);
    }
    if (image_is_layered(image))
        sampling->first[AXES - 1] =
            wrap(WRAP_LAST_TEXEL, llrint(next_coordinate(&reader)), image->size[AXES - 1]);
}

static void check_sampler(const Sampling *sampling) {
    const Sampler *sampler = &sampling->sampler;
    bool has_half_border = false;
    for (unsigned axis = 0; axis < image_axes(&sampling->image); axis++)
        has_half_border |= sampler->wrapping[axis] == WRAP_HALF_BORDER ||
                           sampler->wrapping[axis] == WRAP_MIRROR_ONCE_HALF_BORDER;
    if (has_half_border || sampler->magnifying > FILTER_LINEAR ||
        sampler->magnifying != sampler->minifying || sampler->border > BORDER_OPAQUE_WHITE)
        wave_fault(sampling->wave, NO_LANE,
                   "half borders, border tables, anisotropy and mixed filters are not simulated");
    if (sampling->flags & GATHERS) {
        if (image_axes(&sampling->image) != 2)
            wave_fault(sampling->wave, NO_LANE, "a gather needs an image of two dimensions");
    } else if (sampling->is_linear && format_is_integer(sampling->image.format)) {
        wave_fault(sampling->wave, NO_LANE, "an image of integers cannot be filtered");
    }
}

static void execute(Wave *wave, const Inst *inst, const Semantics *row) {
    if (!active_lanes(wave))
        return;
    Sampling sampling = {wave, inst, row->flags, image_of(wave, inst),
                         .sampler =
                             decode_sampler(&wave->sgprs[inst_sources(inst)[IMAGE_SAMPLER].reg])};
    bool gathers = row->flags & GATHERS;
    sampling.sampler.counts_texels |= (inst->memory.flags & MEMORY_UNORM) != 0;
    sampling.is_linear = gathers || sampling.sampler.magnifying == FILTER_LINEAR;
    check_sampler(&sampling);
    TexelRegisters registers = {wave, inst, sampling.image.format,
                                gathers ? (unsigned)low_bits(COMPONENTS) : inst->memory.dmask,
                                inst->memory.flags & MEMORY_D16};
    FOR_EACH_LANE (lane, active_lanes(wave)) {
        sampling.lane = lane;
        read_address(&sampling);
        write_texel_result(&registers, lane, gathers ? gather(&sampling) : filter(&sampling));
    }
}

// clang-format off
#define FORMS(name, variant, ending, has) \
    ROW(name##variant##ending, execute, .flags = (has)), \
    ROW(name##variant##_O##ending, execute, .flags = (has) | HAS_OFFSETS), \
    ROW(name##_C##variant##ending, execute, .flags = (has) | COMPARES), \
    ROW(name##_C##variant##_O##ending, execute, .flags = (has) | COMPARES | HAS_OFFSETS)
#define WITHOUT_GRADIENTS(name, has) \
    FORMS(name, , , has), FORMS(name, _CL, , has), FORMS(name, _L, , has), FORMS(name, _LZ, , has), \
    FORMS(name, _B, , (has) | HAS_BIAS), FORMS(name, _B_CL, , (has) | HAS_BIAS)
#define WITH_GRADIENTS(ending, has) \
    FORMS(IMAGE_SAMPLE, _D, ending, has), FORMS(IMAGE_SAMPLE, _D_CL, ending, has), \
    FORMS(IMAGE_SAMPLE, _CD, ending, has), FORMS(IMAGE_SAMPLE, _CD_CL, ending, has)
// clang-format on

static const Semantics rows[] = {
    WITHOUT_GRADIENTS(IMAGE_SAMPLE, 0),
    WITHOUT_GRADIENTS(IMAGE_GATHER4, GATHERS),
    WITH_GRADIENTS(, HAS_GRADIENTS),
    WITH_GRADIENTS(_G16, HAS_GRADIENTS | HALF_GRADIENTS),
};

const SemanticsTable sampler_semantics = {rows, COUNT_OF(rows)};
