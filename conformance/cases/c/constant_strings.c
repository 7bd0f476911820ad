// Comparisons with a constant on either side, short and long, have the right sign and stop at the end of the text.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char sign(int n) { return n < 0 ? '<' : n > 0 ? '>' : '='; }

int main(void) {
    const char *words[] = {"", "i", "if", "ifs", "in", "a", "whale", "while", "whiles", "\xe9t\xe9", "\xe9"};
    for (int n = 0; n < 11; n++) {
        char *word = strcpy(malloc(strlen(words[n]) + 1), words[n]);
        printf("%c%c%c%c%c %c%c%c %c%c%c%c%c\n", sign(strcmp(word, "")), sign(strcmp(word, "i")),
               sign(strcmp(word, "if")), sign(strcmp(word, "while")), sign(strcmp(word, "\xe9")),
               sign(strcmp("", word)), sign(strcmp("if", word)), sign(strcmp("while", word)),
               sign(strncmp(word, "if", 0)), sign(strncmp(word, "if", 2)), sign(strncmp(word, "i", 9)),
               sign(strncmp("while", word, 2)), sign(strncmp(word, "whiles", 5)));
        free(word);
    }
}
