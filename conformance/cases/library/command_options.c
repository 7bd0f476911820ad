/* Options may follow other arguments, and long ones may be shortened. */
#include <getopt.h>
#include <stdio.h>

static int verbose;
static const struct option long_options[] = {
    {"verbose", no_argument, &verbose, 1}, {"version", no_argument, 0, 'V'},
    {"output", required_argument, 0, 'o'}, {"level", optional_argument, 0, 'l'}, {0, 0, 0, 0},
};

static void show(const char *letters, int is_long_only, char **words) {
    int count = 0;
    while (words[count]) count++;
    optind = opterr = 0;
    for (int c; (c = (is_long_only ? getopt_long_only : getopt_long)(count, words, letters, long_options, 0)) != -1;)
        printf("%d=%s@%d ", c, optarg ? optarg : "", optind);
    printf("|");
    while (optind < count) printf(" %s", words[optind++]);
    printf(" | %d\n", verbose);
}

int main(void) {
    show("ab:c::", 0, (char *[]){"p", "x", "-ab", "1", "y", "-c", "-c2", "-q", "z", "--", "-a", "w", 0});
    show("+ab:", 0, (char *[]){"p", "-a", "x", "-b1", 0});
    show("-ab:", 0, (char *[]){"p", "x", "-a", "y", 0});
    show(":b:", 0, (char *[]){"p", "-", "--output", "f", "--lev=3", "--ver", "--verb", "--version=1", "-b", 0});
    show("ab:", 1, (char *[]){"p", "-out=f", "x", "-ab", "1", "-level", 0});
}
