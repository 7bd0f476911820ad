/* The functions that work a word at a time agree with loops over bytes, for every alignment and short length. They
   give the checks no cause, although the bytes around a string were never written or lie outside its block. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void try(char *text, char *copy, size_t length) {
    for (size_t i = 0; i < length; i++) text[i] = i % 3 ? 'a' + i : 0xf0 - i;
    text[length] = 0;
    assert(strlen(text) == length && strchr(text, 0) == text + length && !strchr(text, '?'));
    assert(strcpy(copy, text) == copy && strcmp(text, copy) == 0 && memcmp(text, copy, length) == 0);
    for (size_t i = 0; i < length; i++) {
        assert(copy[i] == text[i] && strchr(text, text[i]) == text + i && memchr(text, text[i], length) == text + i);
        copy[i]++;
        assert(strcmp(text, copy) < 0 && memcmp(copy, text, length) > 0 && strncmp(text, copy, i) == 0);
        copy[i]--;
    }
    memmove(copy + 1, copy, length);
    for (size_t i = 0; i < length; i++) assert(copy[i + 1] == text[i]);
    memset(copy, '?', length);
    assert(length == 0 || (copy[length - 1] == '?' && copy[length] == text[length - 1]));
}

int main(void) {
    for (size_t length = 0; length < 20; length++) {
        for (int offsets = 0; offsets < 16; offsets++) {
            char on_stack[32], *in_heap = malloc(offsets / 4 + length + 1);
            try(on_stack + offsets % 4, in_heap + offsets / 4, length);
            try(in_heap + offsets / 4, on_stack + offsets % 4, length);
            free(in_heap);
        }
    }
    char list[] = ",a,,bc d";
    for (char *token = strtok(list, ", "); token; token = strtok(NULL, ", ")) puts(token);
    puts(strstr("aaaaaaaaaaaaaaaaaaaaaaaab!", "aaaaaaaaaaaab"));
}
