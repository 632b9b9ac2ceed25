// A preloaded library that works around features missing from qemu-user 7.2.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// The kernel cannot start an executable for another processor, so a program that starts itself, as 'test' does, is
// given the path of the script that starts it under qemu.
ssize_t readlink(const char *path, char *target, size_t capacity) {
    if (strcmp(path, "/proc/self/exe") != 0) {
        return readlinkat(AT_FDCWD, path, target, capacity);
    }
    return stpncpy(target, LAUNCHER, capacity) - target;
}

// That script runs on the real processor, which cannot load this library.
__attribute__((constructor)) static void stop_preloading(void) {
    unsetenv("LD_PRELOAD");
}

// qemu does not implement TCGETS2 and TCSETS2. With the error that a kernel returns for that, rustix uses the older requests.
int ioctl(int file, unsigned long request, void *argument) {
    int result = syscall(SYS_ioctl, file, request, argument);
    if (result == -1 && errno == ENOSYS) {
        errno = ENOTTY;
    }
    return result;
}
