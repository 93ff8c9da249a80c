// What the instructions that convert by a format share: images, samplers and formatted buffers.
#ifndef WAVELC_SIM_IMAGE_H
#define WAVELC_SIM_IMAGE_H

#include "access.h"
#include "data/image_descriptors.h"

enum {
    HALF_COMPONENTS = 1 << 7, // A flag beside those of access.h, for a buffer's D16 forms.
};

// How a texel lies in a lane's registers.
typedef struct {
    Wave *wave;
    const Inst *inst;
    TexelFormat format;
    unsigned mask; // The components that are there.
    bool has_halves;
} TexelRegisters;

// Zero for space 0, which is out of range.
Texel load_texel(const Wave *wave, uint64_t lane, TexelFormat format, Location location);
void store_texel(const Wave *wave, uint64_t lane, TexelFormat format, Location location,
                 Texel texel);
void write_texel_result(const TexelRegisters *registers, uint64_t lane, Texel texel);
Texel read_texel_data(const TexelRegisters *registers, uint64_t lane, Operand data);
void require_known_format(const Wave *wave, TexelFormat format);

// The instruction's resource. A fault unless it is an image that the instruction fits.
Image image_of(const Wave *wave, const Inst *inst);
// Space 0 if it is outside the image.
Location locate_texel(const Image *image, const int64_t place[AXES]);

// Takes the values of one lane's address in turn.
typedef struct {
    const Wave *wave;
    const Inst *inst;
    uint64_t lane;
    unsigned next_half;
} AddressReader;

// A value of 32 bits, or of 16, from the start of the next register.
uint32_t next_address_register(AddressReader *reader);
// Halves share registers.
uint32_t next_address_value(AddressReader *reader, bool is_half);

#endif
