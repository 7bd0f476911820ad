#include <stdio.h>

static int is_prime(int n) {
    for (int divisor = 2; divisor * divisor <= n; divisor++) {
        if (n % divisor == 0) return 0;
    }
    return 1;
}

int main(void) {
    int count = 0;
    for (int n = 2; n < 10000; n++) count += is_prime(n);
    printf("%d primes\n", count);
    return 0;
}
