/* Options on the command line, as in glibc: they may follow other arguments, which are moved behind them. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "../internal.h"

/* These variables are weak, so that a program which defines them too shares them with the library. */
__attribute__((weak)) char *optarg;
__attribute__((weak)) int optind = 1, opterr = 1, optopt = '?';

/* The unread letters of a word such as "-abc", and the range of the arguments that have been passed over. */
static char *rest = "";
static int skipped_start = 1, skipped_end = 1;

struct request {
    int count;
    char **arguments;
    const char *letters; /* without any leading + or - */
    const struct option *long_options;
    int *long_index;
};

static int complain(const struct request *request, const char *format, const char *first, const char *second) {
    if (opterr && request->letters[0] != ':') {
        fprintf(stderr, "%s: ", request->arguments[0]);
        fprintf(stderr, format, first, second);
    }
    return '?';
}

static int lacks_argument(const struct request *request, const char *format, const char *first, const char *second) {
    complain(request, format, first, second);
    return request->letters[0] == ':' ? ':' : '?';
}

static bool is_option(const char *word) { return word[0] == '-' && word[1]; }

/* Moves the options that were read after some skipped arguments to before those arguments. */
static void move_skipped(char **arguments) {
    if (skipped_end > optind) skipped_end = optind;
    if (skipped_start >= skipped_end) skipped_start = skipped_end = optind;
    for (; skipped_end < optind; skipped_start++, skipped_end++) {
        char *option = arguments[skipped_end], **skipped = arguments + skipped_start;
        memmove(skipped + 1, skipped, (skipped_end - skipped_start) * sizeof option);
        *skipped = option;
    }
}

/* Finds a long option, whose name may be shortened as long as it stays unambiguous. Returns how many options the name
   could mean. */
static int find_long(const struct option *options, const char *name, size_t length, const struct option **found) {
    int matches = 0;
    for (; options->name; options++) {
        if (strncmp(options->name, name, length) != 0) continue;
        if (!options->name[length]) return *found = options, 1;
        if (matches == 0) *found = options;
        matches += matches == 0 || options->has_arg != (*found)->has_arg || options->flag != (*found)->flag ||
                   options->val != (*found)->val;
    }
    return matches;
}

static int long_option(const struct request *request, const char *dashes, char *name) {
    const struct option *option;
    size_t length = strcspn(name, "=");
    int matches = find_long(request->long_options, name, length, &option);
    optind++;
    if (matches != 1) {
        optopt = 0;
        const char *format = matches ? "option '%s%s' is ambiguous\n" : "unrecognized option '%s%s'\n";
        return complain(request, format, dashes, name);
    }
    if (name[length] && option->has_arg == no_argument) {
        optopt = option->val;
        return complain(request, "option '%s%s' doesn't allow an argument\n", dashes, option->name);
    } else if (name[length]) {
        optarg = name + length + 1;
    } else if (option->has_arg == required_argument && optind >= request->count) {
        optopt = option->val;
        return lacks_argument(request, "option '%s%s' requires an argument\n", dashes, option->name);
    } else if (option->has_arg == required_argument) {
        optarg = request->arguments[optind++];
    }
    if (request->long_index) *request->long_index = option - request->long_options;
    return option->flag ? *option->flag = option->val, 0 : option->val;
}

static int short_option(const struct request *request) {
    char letter[2] = {*rest++, 0};
    const char *known = *letter == ':' ? NULL : strchr(request->letters, *letter);
    bool takes_argument = known && known[1] == ':';
    if (takes_argument && *rest) optarg = rest, rest = "";
    if (!*rest) optind++;
    if (!known) return optopt = (byte)*letter, complain(request, "invalid option -- '%s'\n", letter, NULL);
    if (takes_argument && !optarg && known[2] != ':') {
        if (optind >= request->count) {
            optopt = (byte)*letter;
            return lacks_argument(request, "option requires an argument -- '%s'\n", letter, NULL);
        }
        optarg = request->arguments[optind++];
    }
    return (byte)*letter;
}

/* If the letters start with +, the options end at the first other argument. If they start with -, each other argument
   is returned as the option 1. */
static int next_option(struct request request, bool has_single_dashes) {
    char **arguments = request.arguments, order = *request.letters;
    bool keeps_order = order == '+' || order == '-';
    request.letters += keeps_order;
    optarg = NULL;
    if (optind == 0) optind = skipped_start = skipped_end = 1, rest = "";
    if (*rest) return short_option(&request);
    move_skipped(arguments);
    while (!keeps_order && optind < request.count && !is_option(arguments[optind])) skipped_end = ++optind;
    bool is_marker = optind < request.count && strcmp(arguments[optind], "--") == 0;
    if (is_marker || optind >= request.count) {
        optind += is_marker;
        move_skipped(arguments);
        optind = skipped_end = skipped_start;
        return -1;
    }
    char *word = arguments[optind];
    if (!is_option(word)) return order == '-' ? optarg = arguments[optind++], 1 : -1;
    if (request.long_options && word[1] == '-') return long_option(&request, "--", word + 2);
    if (request.long_options && has_single_dashes) {
        const struct option *option;
        bool is_long = word[2] && find_long(request.long_options, word + 1, strcspn(word + 1, "="), &option);
        if (is_long || !strchr(request.letters, word[1])) return long_option(&request, "-", word + 1);
    }
    rest = word + 1;
    return short_option(&request);
}

int getopt_long(int count, char *const arguments[], const char *letters, const struct option *options, int *index) {
    return next_option((struct request){count, (char **)arguments, letters, options, index}, false);
}

int getopt_long_only(int count, char *const arguments[], const char *letters, const struct option *options,
                     int *index) {
    return next_option((struct request){count, (char **)arguments, letters, options, index}, true);
}

int getopt(int count, char *const arguments[], const char *letters) {
    return getopt_long(count, arguments, letters, NULL, NULL);
}
