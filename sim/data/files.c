#include "files.h"

#include "base/buffer.h"

#include <errno.h>
#include <stdio.h>

Bytes read_whole_file(Arena *arena, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        fail_at(arena->failure, NO_POSITION, "%s: %s", path, strerror(errno));
    Buffer contents = {.arena = arena};
    char block[1 << 16];
    size_t size = sizeof block;
    while (size == sizeof block && contents.count <= MAX_FILE_BYTES) {
        size = fread(block, 1, sizeof block, file);
        buffer_append(&contents, block, size);
    }
    int error = ferror(file) ? errno : 0;
    if (contents.count > MAX_FILE_BYTES)
        error = EFBIG;
    (void)fclose(file);
    if (error)
        fail_at(arena->failure, NO_POSITION, "%s: %s", path, strerror(error));
    return (Bytes){(uint8_t *)buffer_c_string(&contents), contents.count};
}

void write_whole_file(Failure *failure, const char *path, Bytes contents) {
    FILE *file = fopen(path, "wb");
    if (!file)
        fail_at(failure, NO_POSITION, "%s: %s", path, strerror(errno));
    bool written = fwrite(contents.bytes, 1, contents.size, file) == contents.size;
    if (fclose(file) != 0 || !written)
        fail_at(failure, NO_POSITION, "%s: %s", path, strerror(errno));
}
