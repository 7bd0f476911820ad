/* "%2$s" names an argument by its number, and one of 64 bits moves those after it. */
#include <stdio.h>

int main(void) {
    char text[80];
    printf("%3$s %1$d %2$.2f %1$#x\n", 255, 2.5, "first");
    printf("%4$c %3$lld %2$hd %1$Lg\n", 1.5L, (short)-2, 1LL << 40, 'z');
    printf("[%1$*2$d] [%1$-*2$d] [%3$*2$.*4$f] %%1$d\n", 42, 6, 3.14159, 2);
    snprintf(text, sizeof text, "%10$d%9$s%8$e|%7$d%6$d%5$d%4$d%3$d%2$jd%1$05d", 1, 2LL, 3, 4, 5, 6, 7, 8.0, "-", 10);
    puts(text);
    printf("[%*d] [%-*.*f] [%.*s] [%*d]\n", 4, 1, 7, 1, 2.25, 2, "abc", -3, 9);
}
