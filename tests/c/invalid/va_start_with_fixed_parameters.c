void f(int n) {
    __builtin_va_list list;
    __builtin_va_start(list, n); // error: va_start
}
