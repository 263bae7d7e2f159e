/* Prints what its argument expands to. Compilers space an expansion differently, so only spaces between words stay. */
int printf(const char *, ...);

#define TOKENS(...) show_tokens(#__VA_ARGS__, TOKENS_TEXT(__VA_ARGS__))
#define TOKENS_TEXT(...) #__VA_ARGS__

static int in_word(char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

static void show_tokens(const char *before, const char *after) {
    printf("%s -> [", before);
    for (int i = 0; after[i]; i++)
        if (after[i] != ' ' || (i && in_word(after[i - 1]) && in_word(after[i + 1]))) printf("%c", after[i]);
    printf("]\n");
}
