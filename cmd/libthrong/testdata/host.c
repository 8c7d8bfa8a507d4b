// host MODE WHEN PROGRAM.so [ARG] runs a program as an engine runs a plug-in: in a floating-point mode of its own,
// which it sets "before" or "after" loading it. It fails if that mode is not there afterwards.
#include <dlfcn.h>
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
static uint64_t control(void) { return _mm_getcsr() & ~0x3fu; }
static void flush_denormals(void) { _mm_setcsr(_mm_getcsr() | 0x8040); } // FTZ and DAZ
#else
static uint64_t control(void) {
    uint64_t fpcr;
    __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
    return fpcr;
}
static void flush_denormals(void) { __asm__ volatile("msr fpcr, %0" : : "r"(control() | 1 << 24)); }
#endif

static void set(const char *mode) {
    if (strstr(mode, "flush")) flush_denormals();
    if (strstr(mode, "up")) fesetround(FE_UPWARD);
    if (strstr(mode, "zero")) fesetround(FE_TOWARDZERO);
    if (strstr(mode, "trap")) feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
}

static int kept(uint64_t want, const char *by) {
    if (control() == want) return 1;
    fprintf(stderr, "%s changed the host's mode\n", by);
    return 0;
}

int main(int argc, char **argv) {
    if (strcmp(argv[2], "before") == 0) set(argv[1]);
    uint64_t mode = control();
    void *program = dlopen(argv[3], RTLD_NOW | RTLD_GLOBAL);
    if (!program) return fprintf(stderr, "%s\n", dlerror()), 1;
    if (!kept(mode, "loading")) return 1;
    set(argv[1]);
    mode = control();
    int status = ((int (*)(int, char **))dlsym(program, "main"))(argc - 3, argv + 3);
    return status || !kept(mode, "a call");
}
