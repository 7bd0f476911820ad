/* Atomic objects and thread-local variables, in the one thread that there is. */
#include <assert.h>
#include <stdatomic.h>

static _Thread_local int own = 4;
__thread int zeroed;
struct pair { short low, high; };
struct triple { int values[3]; };
_Static_assert(_Alignof(_Atomic struct pair) == 4, "");

static void standard(void) {
    atomic_int count = ATOMIC_VAR_INIT(1);
    count++, count += 3;
    assert(atomic_fetch_add(&count, 2) == 5 && atomic_fetch_xor(&count, 1) == 7 && atomic_load(&count) == 6);
    int expected = 0;
    assert(!atomic_compare_exchange_strong(&count, &expected, 9) && expected == 6);
    assert(atomic_compare_exchange_weak(&count, &expected, 9) && atomic_exchange(&count, 0) == 9 && count == 0);

    _Atomic(unsigned char) byte = 250;
    assert(atomic_fetch_add_explicit(&byte, 10, memory_order_relaxed) == 250 && byte == 4);
    atomic_llong wide = 1LL << 40;
    assert(atomic_fetch_sub(&wide, 1) == 1LL << 40 && wide == 0xffffffffff && atomic_is_lock_free(&count));

    _Atomic double real = 1.5;
    double old = 1.5;
    assert(atomic_compare_exchange_strong(&real, &old, 2.5) && atomic_load(&real) == 2.5);
    _Atomic struct triple triple;
    struct triple first = {{1, 2, 3}}, second = {{1, 2, 4}};
    atomic_init(&triple, first);
    assert(!atomic_compare_exchange_strong(&triple, &second, second) && second.values[2] == 3);

    atomic_flag flag = ATOMIC_FLAG_INIT;
    assert(!atomic_flag_test_and_set(&flag) && atomic_flag_test_and_set(&flag));
    atomic_flag_clear(&flag);
    atomic_thread_fence(memory_order_seq_cst);
    assert(!atomic_flag_test_and_set(&flag));
}

static void built_in(void) {
    int word = 12, other = 7, previous, cells[2], *pointer = cells;
    assert(__atomic_nand_fetch(&word, 4, __ATOMIC_SEQ_CST) == ~4);
    __atomic_exchange(&word, &other, &previous, __ATOMIC_SEQ_CST);
    assert(word == 7 && previous == ~4);
    __atomic_load(&word, &previous, __ATOMIC_ACQUIRE);
    assert(previous == 7 && __atomic_add_fetch(&pointer, sizeof(int), __ATOMIC_RELAXED) == cells + 1);
    assert(__sync_fetch_and_or(&word, 8) == 7 && __sync_sub_and_fetch(&word, 5) == 10);
    assert(__sync_val_compare_and_swap(&word, 1, 2) == 10 && __sync_bool_compare_and_swap(&word, 10, 2));
    assert(__sync_lock_test_and_set(&word, 1) == 2);
    __sync_lock_release(&word);
    __sync_synchronize();
    assert(word == 0);
}

int main(void) {
    static _Thread_local int calls;
    assert(own + zeroed + ++calls == 5);
    standard();
    built_in();
}
