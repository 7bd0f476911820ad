/* Flags, widths, precisions and sizes, and what printf and snprintf return. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

int main(void) {
    printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%.0d] [%*d]\n", 42, 42, -42, 42, 42, 7, 0, -4, 1);
    printf("[%x] [%#X] [%#o] [%u] [%hhd] [%hu]\n", 255, 255, 8, -1, 200, 70000);
    printf("[%d] [%lld] [%llu] [%" PRIx64 "] [%zu]\n", INT_MIN, LLONG_MIN, ULLONG_MAX, UINT64_MAX / 3, sizeof(double));
    printf("[%s] [%8s] [%-8s] [%.2s] [%c] [%%] [%p]\n", "abc", "abc", "abc", "abc", 'x', (void *)0);
    char text[8];
    int before, length = snprintf(text, sizeof text, "%s%n and more", "short", &before);
    printf("%d %d [%s] %d\n", length, before, text, snprintf(NULL, 0, "%1000d", 1));
    printf("%d\n", printf("plain text\n"));
    printf("100%%\n");
    printf("no newline, ");
    puts("then puts");
}
