// The thread's floating-point mode. Go assumes the default: rounding to nearest, with denormals, and no traps.
#include <stdint.h>

#if defined(__x86_64__)

#include <xmmintrin.h>

typedef unsigned fp_mode;
enum { fp_default = 0x1f80, fp_status_bits = 0x3f };

static inline fp_mode fp_get(void) { return _mm_getcsr(); }
static inline void fp_leave(fp_mode mode) { _mm_setcsr(mode); }
static inline void fp_reset(void) { _mm_setcsr(fp_default); }
static inline int fp_is_default(void) { return (fp_get() & ~fp_status_bits) == fp_default; }

#elif defined(__aarch64__)

typedef struct { uint64_t control, status; } fp_mode;

static inline fp_mode fp_get(void) {
    fp_mode mode;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(mode.control), "=r"(mode.status) : : "memory");
    return mode;
}
static inline void fp_leave(fp_mode mode) {
    __asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(mode.control), "r"(mode.status) : "memory");
}
static inline void fp_reset(void) { fp_leave((fp_mode){0, 0}); }
static inline int fp_is_default(void) { return fp_get().control == 0; }

#else
#error "libthrong needs x86-64 or arm64"
#endif

// fp_enter sets the default mode, and returns the one to give to fp_leave.
static inline fp_mode fp_enter(void) {
    fp_mode mode = fp_get();
    fp_reset();
    return mode;
}
