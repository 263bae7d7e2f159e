/* Each macro prints its argument's text beside the value, so a wrong line explains itself. */
#ifndef SHOW_H
#define SHOW_H

int printf(const char *, ...);

#define INT(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define HEX(...) printf("%s = 0x%llx\n", #__VA_ARGS__, (unsigned long long)(__VA_ARGS__))
#define REAL(...) printf("%s = %.17g\n", #__VA_ARGS__, (double)(__VA_ARGS__))
#define TEXT(...) printf("%s = \"%s\"\n", #__VA_ARGS__, (__VA_ARGS__))
#define TYPE(...) printf("%s : %s\n", #__VA_ARGS__, TYPE_NAME(__VA_ARGS__))
#define LAYOUT(...) printf("%s : size %zu, align %zu\n", #__VA_ARGS__, sizeof(__VA_ARGS__), __alignof__(__VA_ARGS__))
#define BYTES(object) show_bytes(#object, &(object), sizeof(object))
#define INTS(array) show_ints(#array, &(array), sizeof(array) / sizeof(int))
#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define TYPE_NAME(...) _Generic((__VA_ARGS__), \
    _Bool: "_Bool", char: "char", signed char: "signed char", unsigned char: "unsigned char", \
    short: "short", unsigned short: "unsigned short", int: "int", unsigned: "unsigned", \
    long: "long", unsigned long: "unsigned long", long long: "long long", unsigned long long: "unsigned long long", \
    float: "float", double: "double", char *: "char *", const char *: "const char *", \
    int *: "int *", const int *: "const int *", void *: "void *", const void *: "const void *", default: "other")

static inline void show_bytes(const char *name, const void *object, unsigned long size) {
    const unsigned char *bytes = object;
    printf("%s =", name);
    for (unsigned long i = 0; i < size; i++) printf(" %02x", bytes[i]);
    printf("\n");
}

static inline void show_ints(const char *name, const void *object, unsigned long count) {
    const int *ints = object;
    printf("%s =", name);
    for (unsigned long i = 0; i < count; i++) printf(" %d", ints[i]);
    printf("\n");
}

#endif
