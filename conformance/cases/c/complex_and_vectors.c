/* Complex numbers and vectors, and the built-in functions on floats that came with them in gcc. */
#include <assert.h>

typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(8)));

static _Complex double constant = (1 + 2i) * (3.0 - 1.0i) / 2;
static struct { _Complex float first, second; } pair = {1, 2.0fi};
static const ints sums = {1, 2, 3, 4};
volatile double huge = 1e300;

__attribute__((noinline)) static _Complex double square(_Complex double z) { return z * z; }
__attribute__((noinline)) static ints scaled(int factor, ints v) { return v * factor; }

static void complex_numbers(void) {
    assert(constant == 2.5 + 2.5i && pair.first == 1 && __imag__ pair.second == 2);
    _Complex double z = {1.0 + 1.0i};
    z = z * z;
    assert(z == 2.0i && square(z) == -4 && ~z == -z && (double)z == 0 && z && !(z - z));
    __real__ z = 3;
    assert(z++ == 3 + 2i && z == 4 + 2i && (z /= 1 - 1.0i) == 1 + 3i && (huge ? z : 0) == z);
    _Complex double large = __builtin_complex(huge, huge);
    assert(large / large == 1 && __builtin_cimag(__builtin_conj(large)) == -huge);
    _Complex int whole = 7 + 4i;
    assert(whole / 2i == 2 - 3i && sizeof whole == 8);
}

static void vectors(void) {
    ints v = scaled(2, sums) - 1, mask = v > 3;
    assert(v[0] == 1 && v[3] == 7 && mask[1] == 0 && mask[2] == -1);
    v[1] = 10, v <<= 1;
    ints mixed = __builtin_shuffle(v, sums, (ints){1, 4, 7, 8});
    assert(mixed[0] == 20 && mixed[1] == 1 && mixed[2] == 4 && mixed[3] == 2);
    bytes wrapped = (bytes)0x01020304050607ffLL + 1;
    assert((long long)wrapped == 0x0203040506070800 && (-wrapped)[1] == 248);
    assert(((ints)((floats){1, 2} / 2))[1] == 0x3f800000);
}

int main(void) {
    complex_numbers();
    vectors();
    assert(__builtin_powi(2, 10) == 1024 && __builtin_powif(2, -2) == 0.25f && __builtin_isinf_sign(-huge * huge) == -1);
    assert(__builtin_fpclassify(0, 1, 2, 3, 4, huge) == 2 && __builtin_fpclassify(0, 1, 2, 3, 4, 1e-10 / huge) == 3);
    assert(__builtin_LINE() == __LINE__ && *__builtin_FUNCTION() == 'm');
    assert((unsigned)__builtin_alloca_with_align(1, 512) % 64 == 0);
}
