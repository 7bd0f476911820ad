/* GNU C's inline assembly, with each kind of operand. */
#include <assert.h>

static int doubled(int number) __attribute__((used));
static int doubled(int number) { return 2 * number; }
static int named_only_in_text = 41;

asm(".globl outer_seven\nouter_seven:\n li $v0, 7\n jr $ra");
int outer_seven(void);

static inline int add(int left, int right) {
    int sum;
    asm("addu %0, %1, %2" : "=r"(sum) : "r"(left), "r"(right));
    return sum;
}

/* It is inlined more than once, so its label is copied. */
static inline __attribute__((always_inline)) int magnitude(int number) {
    asm("bgez %[n], done%=\n negu %[n], %[n]\ndone%=:" : [n] "+r"(number));
    return number;
}

static int is_zero(int number) {
    asm goto("beqz %0, %l[zero]\n bltz %0, %l2" : : "r"(number) : : zero, negative);
    return 0;
zero:
    return 1;
negative:
    return -1;
}

static long write_out(const char *text, int length) {
    register long number asm("$2") = 4004, file asm("$4") = 1, size asm("$6") = length, failed asm("$7");
    register const char *start asm("$5") = text;
    asm volatile("syscall"
                 : "+r"(number), "=r"(failed)
                 : "r"(file), "r"(start), "r"(size)
                 : "$1", "$3", "$8", "$9", "$10", "$11", "$12", "$13", "$14", "$15", "$24", "$25", "hi", "lo", "memory");
    return failed ? -number : number;
}

__attribute__((noinline)) static void spoil_saved_registers(void) {
    asm volatile("li $16, 0; li $23, 0; li $30, 0; mtc1 $0, $f20" : : : "$16", "s7", "$fp", "$f20");
}

__attribute__((noinline)) static void *caller(void) { return __builtin_return_address(0); }

volatile int five = 5;

int main(void) {
    int five_again = five, quotient, remainder, cell = 3, result;
    assert(add(five, 2) == 7 && magnitude(-five) == 5 && magnitude(five) == 5 && outer_seven() == 7);

    asm("div $0, %2, %3; mflo %0; mfhi %1" : "=r"(quotient), "=r"(remainder) : "r"(17), "r"(five));
    assert(quotient == 3 && remainder == 2);

    asm("lw %0, %2\n addiu %0, %0, %3\n sw %0, %1" : "=&r"(result), "=m"(cell) : "m"(cell), "I"(-10));
    assert(cell == -7 && result == -7);

    asm("addu %0, %0, %z2" : "=r"(result) : "0"(five), "rJ"(0));
    assert(result == 5);

    long long wide = 0x100000002, swapped;
    asm("move %L0, %M1\n move %M0, %L1" : "=&r"(swapped) : "r"(wide));
    assert(swapped == 0x200000001);

    double root, square;
    float half;
    unsigned char low;
    asm("sqrt.d %0, %3\n mul.d %1, %3, %3\n lui %2, 0x3f00" : "=&f"(root), "=&f"(square), "=r"(half) : "f"(9.0));
    asm("li %0, 0x1ff" : "=r"(low));
    assert(root == 3 && square == 81 && half == 0.5f && low == 255);

    asm("lw %0, named_only_in_text\n addiu %0, %0, 1" : "=r"(result));
    assert(result == 42);
    asm("la %0, %1\n lw %0, 0(%0)" : "=r"(result) : "i"(&five));
    assert(result == 5);
    asm("move $a0, %1\n jal doubled\n move %0, $v0" : "=r"(result) : "r"(21));
    assert(result == 42);

    assert(is_zero(0) == 1 && is_zero(five) == 0 && is_zero(-five) == -1);
    spoil_saved_registers();
    assert(five_again == 5);

    register char *stack asm("$sp");
    assert(stack <= (char *)&cell && stack + 4096 > (char *)&cell);
    char *first = caller(), *second = caller();
    assert(first != second && first > (char *)0x400000);
    return write_out("done\n", 5) - 5;
}
