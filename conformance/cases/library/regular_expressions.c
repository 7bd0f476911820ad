/* regcomp and regexec: both syntaxes, the longest match, groups, flags and errors. The expected output is glibc's. */
#include <regex.h>
#include <stdio.h>
#include <string.h>

static void show(const char *pattern, const char *text, int flags) {
    regex_t regex;
    regmatch_t groups[4];
    int error = regcomp(&regex, pattern, flags);
    printf("%s:", pattern);
    if (error) return (void)printf(" error %d\n", error);
    if (regexec(&regex, text, 4, groups, 0) != 0) printf(" none");
    else for (size_t i = 0; i <= regex.re_nsub; i++) printf(" %d-%d", (int)groups[i].rm_so, (int)groups[i].rm_eo);
    putchar('\n');
    regfree(&regex);
}

int main(void) {
    const char *extended[][2] = {
        {"a|ab|abc", "xabcd"}, {"([a-z]+)@([[:alnum:].]+)", "to bob@x1.org!"}, {"(a|b)*c", "abac"}, {"(x)?y", "y"},
        {"a{2,3}", "aaaa"}, {"(ab){2,}", "abababa"}, {"ba{0}c", "bc"}, {"^$", ""}, {"[]a-]+", "b]-a"}, {"[^a]", "aa"},
        {"\\<\\w+\\>", " to_1 be"}, {"(a*)+b", "aab"}, {"a)", "a)"}, {"a(", ""}, {"[a", ""}, {"*a", ""}, {"a{2,1}", ""},
        {"[z-a]", ""}, {"[[:word:]]", ""}, {"a\\", ""}, {"\\1(a)", ""},
    };
    const char *basic[][2] = {
        {"\\(a*\\)b\\1", "aaabaa"}, {"a\\{2\\}", "aaa"}, {"*a", "*a"}, {"^*", "*"}, {"a^b$c", "a^b$c"},
        {"(a+)|", "(a+)|"},
        {"a\\+\\|b", "caa"}, {"\\(^a$\\)", "a"}, {"a\\)", ""}, {"a\\{1", ""},
    };
    for (size_t i = 0; i < sizeof extended / sizeof *extended; i++) show(extended[i][0], extended[i][1], REG_EXTENDED);
    for (size_t i = 0; i < sizeof basic / sizeof *basic; i++) show(basic[i][0], basic[i][1], 0);
    show("^B.*$", "a\nbc\nd", REG_ICASE | REG_NEWLINE);
    show("b.*$", "a\nbc\nd", 0);

    /* Plain backtracking would take 2^200 steps over this. */
    char text[201] = {0};
    show("(a|aa)*(a*)*b", memset(text, 'a', 200), REG_EXTENDED);
}
