void f(int n) {
    switch (n) {
        case 1 ... 5: break;
        case 5 ... 9: break; // error: case
    }
}
