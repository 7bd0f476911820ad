/* Streams over memory, and scanf's "%m". */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char *grown, small[8], line[20], *word, *letters;
    size_t length;
    FILE *out = open_memstream(&grown, &length);
    fprintf(out, "%d items", 3);
    fflush(out);
    printf("%zu [%s] %ld\n", length, grown, ftell(out));
    for (int i = 0; i < 5000; i++) fputs("abc", out);
    fclose(out);
    printf("%zu %zu\n", length, strlen(grown));

    FILE *in = fmemopen(grown, length, "r");
    int count, found = fscanf(in, "%d %ms", &count, &word);
    printf("%d %d %zu %d\n", found, count, strlen(word), getc(in));
    fseek(in, 2, SEEK_SET);
    printf("%s %d\n", fgets(line, 6, in), fileno(in));
    fclose(in);
    free(word);
    free(grown);

    out = fmemopen(small, sizeof small, "w+");
    fputs("abc", out);
    rewind(out);
    printf("%s\n", fgets(line, sizeof line, out));
    fputs("far too long", out);
    printf("%d\n", fflush(out));
    fclose(out);

    found = sscanf("abcdef,12", "%3mc%m[a-z],%*ms", &word, &letters);
    printf("%d %.3s %s\n", found, word, letters);
    free(word);
    free(letters);
}
