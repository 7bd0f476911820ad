/* The language. The date is fixed, so that the same input gives the same bytes. */
#define __STDC__ 1
#define __STDC_UTF_16__ 1
#define __STDC_UTF_32__ 1
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __mipskit__ 1

/* Programs ask for these before they use GNU extensions. Current libraries accept this version. */
#define __GNUC__ 8
#define __GNUC_MINOR__ 5
#define __GNUC_PATCHLEVEL__ 0
#define __REGISTER_PREFIX__
#define __VERSION__ "mipskit"
#define __USER_LABEL_PREFIX__

/* Atomic operations. The lock-free sizes are those that gcc gives for MIPS32. */
#define __ATOMIC_RELAXED 0
#define __ATOMIC_CONSUME 1
#define __ATOMIC_ACQUIRE 2
#define __ATOMIC_RELEASE 3
#define __ATOMIC_ACQ_REL 4
#define __ATOMIC_SEQ_CST 5
#define __GCC_HAVE_SYNC_COMPARE_AND_SWAP_1 1
#define __GCC_HAVE_SYNC_COMPARE_AND_SWAP_2 1
#define __GCC_HAVE_SYNC_COMPARE_AND_SWAP_4 1
#define __GCC_ATOMIC_TEST_AND_SET_TRUEVAL 1
#define __GCC_ATOMIC_BOOL_LOCK_FREE 2
#define __GCC_ATOMIC_CHAR_LOCK_FREE 2
#define __GCC_ATOMIC_CHAR16_T_LOCK_FREE 2
#define __GCC_ATOMIC_CHAR32_T_LOCK_FREE 2
#define __GCC_ATOMIC_WCHAR_T_LOCK_FREE 2
#define __GCC_ATOMIC_SHORT_LOCK_FREE 2
#define __GCC_ATOMIC_INT_LOCK_FREE 2
#define __GCC_ATOMIC_LONG_LOCK_FREE 2
#define __GCC_ATOMIC_LLONG_LOCK_FREE 1
#define __GCC_ATOMIC_POINTER_LOCK_FREE 2

/* The machine. */
#define __mips__ 1
#define __mips 32
#define __mips_isa_rev 2
#define __mips_hard_float 1
#define __mips_fpr 32
#define __MIPSEL__ 1
#define __MIPSEL 1
#define _MIPSEL 1
#define _MIPS_ISA_MIPS32 6
#define _MIPS_ISA _MIPS_ISA_MIPS32
#define _ABIO32 1
#define _MIPS_SIM _ABIO32
#define _MIPS_SZINT 32
#define _MIPS_SZLONG 32
#define _MIPS_SZPTR 32
#define __ELF__ 1
#define __ILP32__ 1
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __FLOAT_WORD_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __BIGGEST_ALIGNMENT__ 8
#define __CHAR_BIT__ 8
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 4
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_POINTER__ 4
#define __SIZEOF_FLOAT__ 4
#define __SIZEOF_DOUBLE__ 8
#define __SIZEOF_LONG_DOUBLE__ 8
#define __SIZEOF_SIZE_T__ 4
#define __SIZEOF_PTRDIFF_T__ 4
#define __SIZEOF_WCHAR_T__ 4
#define __SIZEOF_WINT_T__ 4

/* Integer types. */
#define __SCHAR_MAX__ 0x7f
#define __SHRT_MAX__ 0x7fff
#define __INT_MAX__ 0x7fffffff
#define __LONG_MAX__ 0x7fffffffL
#define __LONG_LONG_MAX__ 0x7fffffffffffffffLL
#define __SIZE_TYPE__ unsigned int
#define __SIZE_MAX__ 0xffffffffU
#define __PTRDIFF_TYPE__ int
#define __PTRDIFF_MAX__ 0x7fffffff
#define __WCHAR_TYPE__ int
#define __WCHAR_MAX__ 0x7fffffff
#define __WINT_TYPE__ unsigned int
#define __WINT_MAX__ 0xffffffffU
#define __INTMAX_TYPE__ long long int
#define __INTMAX_MAX__ 0x7fffffffffffffffLL
#define __UINTMAX_TYPE__ long long unsigned int
#define __UINTMAX_MAX__ 0xffffffffffffffffULL
#define __INTPTR_TYPE__ int
#define __INTPTR_MAX__ 0x7fffffff
#define __UINTPTR_TYPE__ unsigned int
#define __UINTPTR_MAX__ 0xffffffffU
#define __WCHAR_MIN__ (-__WCHAR_MAX__ - 1)
#define __CHAR16_TYPE__ short unsigned int
#define __CHAR32_TYPE__ unsigned int
#define __SIG_ATOMIC_TYPE__ int
#define __INT8_TYPE__ signed char
#define __INT8_MAX__ 0x7f
#define __UINT8_TYPE__ unsigned char
#define __UINT8_MAX__ 0xff
#define __INT16_TYPE__ short int
#define __INT16_MAX__ 0x7fff
#define __UINT16_TYPE__ short unsigned int
#define __UINT16_MAX__ 0xffff
#define __INT32_TYPE__ int
#define __INT32_MAX__ 0x7fffffff
#define __UINT32_TYPE__ unsigned int
#define __UINT32_MAX__ 0xffffffffU
#define __INT64_TYPE__ long long int
#define __INT64_MAX__ 0x7fffffffffffffffLL
#define __UINT64_TYPE__ long long unsigned int
#define __UINT64_MAX__ 0xffffffffffffffffULL
#define __INT_LEAST8_TYPE__ signed char
#define __UINT_LEAST8_TYPE__ unsigned char
#define __INT_LEAST16_TYPE__ short int
#define __UINT_LEAST16_TYPE__ short unsigned int
#define __INT_LEAST32_TYPE__ int
#define __UINT_LEAST32_TYPE__ unsigned int
#define __INT_LEAST64_TYPE__ long long int
#define __UINT_LEAST64_TYPE__ long long unsigned int
#define __INT_FAST8_TYPE__ signed char
#define __UINT_FAST8_TYPE__ unsigned char
#define __INT_FAST16_TYPE__ int
#define __UINT_FAST16_TYPE__ unsigned int
#define __INT_FAST32_TYPE__ int
#define __UINT_FAST32_TYPE__ unsigned int
#define __INT_FAST64_TYPE__ long long int
#define __UINT_FAST64_TYPE__ long long unsigned int
#define __INT_LEAST8_MAX__ __INT8_MAX__
#define __UINT_LEAST8_MAX__ __UINT8_MAX__
#define __INT_LEAST8_WIDTH__ 8
#define __INT_LEAST16_MAX__ __INT16_MAX__
#define __UINT_LEAST16_MAX__ __UINT16_MAX__
#define __INT_LEAST16_WIDTH__ 16
#define __INT_LEAST32_MAX__ __INT32_MAX__
#define __UINT_LEAST32_MAX__ __UINT32_MAX__
#define __INT_LEAST32_WIDTH__ 32
#define __INT_LEAST64_MAX__ __INT64_MAX__
#define __UINT_LEAST64_MAX__ __UINT64_MAX__
#define __INT_LEAST64_WIDTH__ 64
#define __INT_FAST8_MAX__ __INT8_MAX__
#define __UINT_FAST8_MAX__ __UINT8_MAX__
#define __INT_FAST8_WIDTH__ 8
#define __INT_FAST16_MAX__ __INT32_MAX__
#define __UINT_FAST16_MAX__ __UINT32_MAX__
#define __INT_FAST16_WIDTH__ 32
#define __INT_FAST32_MAX__ __INT32_MAX__
#define __UINT_FAST32_MAX__ __UINT32_MAX__
#define __INT_FAST32_WIDTH__ 32
#define __INT_FAST64_MAX__ __INT64_MAX__
#define __UINT_FAST64_MAX__ __UINT64_MAX__
#define __INT_FAST64_WIDTH__ 64
#define __INT8_C(c) c
#define __UINT8_C(c) c
#define __INT16_C(c) c
#define __UINT16_C(c) c
#define __INT32_C(c) c
#define __UINT32_C(c) c ## U
#define __INT64_C(c) c ## LL
#define __UINT64_C(c) c ## ULL
#define __INTMAX_C(c) c ## LL
#define __UINTMAX_C(c) c ## ULL
#define __SCHAR_WIDTH__ 8
#define __SHRT_WIDTH__ 16
#define __INT_WIDTH__ 32
#define __LONG_WIDTH__ 32
#define __LONG_LONG_WIDTH__ 64
#define __INTMAX_WIDTH__ 64
#define __INTPTR_WIDTH__ 32
#define __PTRDIFF_WIDTH__ 32
#define __SIZE_WIDTH__ 32
#define __WCHAR_WIDTH__ 32
#define __WINT_WIDTH__ 32
#define __SIG_ATOMIC_WIDTH__ 32
#define __SIG_ATOMIC_MAX__ 0x7fffffff
#define __SIG_ATOMIC_MIN__ (-__SIG_ATOMIC_MAX__ - 1)
#define __WINT_MIN__ 0U

/* Floating types. */
#define _Float32 float
#define _Float32x double
#define _Float64 double
#define __FLT_RADIX__ 2
#define __FLT_EVAL_METHOD__ 0
#define __FLT_MANT_DIG__ 24
#define __FLT_DIG__ 6
#define __FLT_MIN_EXP__ (-125)
#define __FLT_MAX_EXP__ 128
#define __FLT_MIN_10_EXP__ (-37)
#define __FLT_MAX_10_EXP__ 38
#define __FLT_MAX__ 0x1.fffffep127F
#define __FLT_MIN__ 0x1p-126F
#define __FLT_EPSILON__ 0x1p-23F
#define __FLT_DENORM_MIN__ 0x1p-149F
#define __DBL_MANT_DIG__ 53
#define __DBL_DIG__ 15
#define __DBL_MIN_EXP__ (-1021)
#define __DBL_MAX_EXP__ 1024
#define __DBL_MIN_10_EXP__ (-307)
#define __DBL_MAX_10_EXP__ 308
#define __DBL_MAX__ 0x1.fffffffffffffp1023
#define __DBL_MIN__ 0x1p-1022
#define __DBL_EPSILON__ 0x1p-52
#define __DBL_DENORM_MIN__ 0x1p-1074
#define __LDBL_MANT_DIG__ 53
#define __LDBL_DIG__ 15
#define __LDBL_MIN_EXP__ (-1021)
#define __LDBL_MAX_EXP__ 1024
#define __LDBL_MIN_10_EXP__ (-307)
#define __LDBL_MAX_10_EXP__ 308
#define __LDBL_MAX__ 0x1.fffffffffffffp1023L
#define __LDBL_MIN__ 0x1p-1022L
#define __LDBL_EPSILON__ 0x1p-52L
#define __LDBL_DENORM_MIN__ 0x1p-1074L
