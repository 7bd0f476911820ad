/* The floating-point environment (C11 7.6). The constants of <fenv.h> are the bits of the status register. */
#include <fenv.h>

#include "../internal.h"

/* An exception whose cause and trap are both set would be raised at once, so causes are never written back. */
enum { ROUNDING = 3, TRAPS = FE_ALL_EXCEPT << 5, CAUSES = 0x3f << 12 };

u32 __float_status(void);
int __set_float_status(u32 status);

static int set_bits(u32 mask, u32 bits) {
    return __set_float_status((__float_status() & ~mask & ~CAUSES) | (bits & mask));
}

int fetestexcept(int flags) { return __float_status() & flags & FE_ALL_EXCEPT; }
int feclearexcept(int flags) { return set_bits(flags & FE_ALL_EXCEPT, 0); }
int feraiseexcept(int flags) { return set_bits(flags & FE_ALL_EXCEPT, flags); }
int fegetexceptflag(fexcept_t *saved, int flags) { return *saved = fetestexcept(flags), 0; }
int fesetexceptflag(const fexcept_t *saved, int flags) { return set_bits(flags & FE_ALL_EXCEPT, *saved); }
int fegetround(void) { return __float_status() & ROUNDING; }
int fesetround(int mode) { return mode & ~ROUNDING ? 1 : set_bits(ROUNDING, mode); }
int fegetenv(fenv_t *saved) { return saved->__status = __float_status(), 0; }
int feholdexcept(fenv_t *saved) { return fegetenv(saved), set_bits(FE_ALL_EXCEPT | TRAPS, 0); }
int fesetenv(const fenv_t *saved) { return __set_float_status(saved == FE_DFL_ENV ? 0 : saved->__status & ~CAUSES); }

int feupdateenv(const fenv_t *saved) {
    int raised = fetestexcept(FE_ALL_EXCEPT);
    return fesetenv(saved), feraiseexcept(raised);
}
