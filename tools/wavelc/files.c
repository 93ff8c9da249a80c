#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 64 << 10,
    // More than the library takes, so that an endless stream is refused and not swallowed.
    LARGEST_READ = (1 << 30) + FIRST_CAPACITY,
    NEW_FILE_MODE = 0666,
    TEMPORARY_PATH_SIZE = PATH_MAX + sizeof ".wavelc-2147483647-4294967295",
};

// Appends until the file ends or `contents` holds at least `limit` bytes.
static bool read_up_to(int file, size_t limit, FileContents *contents) {
    while (contents->size < limit) {
        if (contents->size == contents->capacity) {
            size_t capacity = contents->capacity ? 2 * contents->capacity : FIRST_CAPACITY;
            capacity = MIN(capacity, limit);
            char *larger = realloc(contents->bytes, capacity);
            if (!larger)
                return false;
            *contents = (FileContents){larger, contents->size, capacity};
        }
        ssize_t count =
            read(file, contents->bytes + contents->size, contents->capacity - contents->size);
        if (count <= 0)
            return count == 0;
        contents->size += (size_t)count;
    }
    return true;
}

static bool write_all(int file, const char *bytes, size_t size) {
    for (size_t written = 0; written < size;) {
        ssize_t count = write(file, bytes + written, size - written);
        if (count <= 0)
            return false;
        written += (size_t)count;
    }
    return true;
}

// Keeps the cause of an earlier failure.
static bool close_after(int file, bool succeeded) {
    int cause = errno;
    bool closed = close(file) == 0;
    if (!succeeded)
        errno = cause;
    return succeeded && closed;
}

bool read_file(const char *path, FileContents *contents) {
    contents->size = 0;
    if (strcmp(path, "-") == 0)
        return read_up_to(STDIN_FILENO, LARGEST_READ, contents);
    int file = open(path, O_RDONLY);
    return file >= 0 && close_after(file, read_up_to(file, LARGEST_READ, contents));
}

static bool write_in_place(const char *path, const char *bytes, size_t size) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, NEW_FILE_MODE);
    return file >= 0 && close_after(file, write_all(file, bytes, size));
}

// Makes a file in the folder of `path`. Unlike mkstemp it gives the file its mode at once, and the
// umask or the folder's default ACL have their say.
static int create_temporary(const char *path, mode_t mode, char name[TEMPORARY_PATH_SIZE]) {
    const char *slash = strrchr(path, '/');
    for (unsigned attempt = 0;; attempt++) {
        snprintf(name, TEMPORARY_PATH_SIZE, "%.*s.wavelc-%d-%u",
                 slash ? (int)(slash + 1 - path) : 0, path, (int)getpid(), attempt);
        int file = open(name, O_WRONLY | O_CREAT | O_EXCL, mode);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
}

// Some file systems have no modes, and the bytes matter more.
static void restore_mode(int file, mode_t mode) {
    struct stat status;
    if (fstat(file, &status) != 0 || (status.st_mode & ACCESSPERMS) != mode)
        (void)fchmod(file, mode);
}

// ext4 flushes a file that is renamed over another, which takes as long as compiling a small
// kernel. It does not flush two that swap names.
static bool move_into_place(const char *temporary, const char *path, bool replaces) {
#ifdef RENAME_EXCHANGE
    if (replaces && renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_EXCHANGE) == 0)
        return unlink(temporary) == 0;
#endif
    return rename(temporary, path) == 0;
}

// `old` is NULL if there is no such file.
static bool write_and_rename(const char *path, const struct stat *old, const char *bytes,
                             size_t size) {
    char temporary[TEMPORARY_PATH_SIZE];
    mode_t mode = old ? old->st_mode & ACCESSPERMS : NEW_FILE_MODE;
    int file = create_temporary(path, mode, temporary);
    if (file < 0)
        return false;
    if (old)
        restore_mode(file, mode);
    if (close_after(file, write_all(file, bytes, size)) && move_into_place(temporary, path, old))
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

// An interrupt waits until the temporary file is gone.
static bool replace_file(const char *path, const struct stat *old, const char *bytes, size_t size) {
    if (old && access(path, W_OK) != 0)
        return false;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool succeeded = write_and_rename(path, old, bytes, size);
    sigprocmask(SIG_SETMASK, &before, NULL);
    // A file that is mounted by itself, or lies in a folder that is closed to us, cannot be
    // replaced.
    if (!succeeded && old &&
        (errno == EACCES || errno == EPERM || errno == EBUSY || errno == EROFS))
        return write_in_place(path, bytes, size);
    return succeeded;
}

// A link such as /dev/stdout stands for a file that is open already, and must stay the same file.
static bool names_open_file(const char *link) {
    return strncmp(link, "/dev/", strlen("/dev/")) == 0 ||
           strncmp(link, "/proc/", strlen("/proc/")) == 0;
}

bool write_file(const char *path, const char *bytes, size_t size) {
    if (strcmp(path, "-") == 0)
        return write_all(STDOUT_FILENO, bytes, size);
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT && replace_file(path, NULL, bytes, size);
    char target[PATH_MAX];
    if (S_ISLNK(status.st_mode) && !names_open_file(path) && realpath(path, target) &&
        stat(target, &status) == 0)
        path = target;
    return S_ISREG(status.st_mode) ? replace_file(path, &status, bytes, size)
                                   : write_in_place(path, bytes, size);
}
