/* scanf, fgets, getchar and ungetc share one position in the input. */
#include <stdio.h>

int main(void) {
    int a, b;
    double x;
    char word[8], line[40];
    int count = scanf("%d,%i %lf %7[a-z]", &a, &b, &x, word);
    printf("%d: %d %d %g %s\n", count, a, b, x, word);
    printf("[%s]\n", fgets(line, sizeof line, stdin));
    ungetc(getchar() + 1, stdin);
    printf("%d", scanf("%d", &a));
    printf(" %d\n", scanf("%d", &b));
    printf("%d [%s]", a, fgets(line, sizeof line, stdin));
    printf(" %d", scanf("%d", &a));
    printf(" %d\n", feof(stdin) != 0);
}
