void f(int n) {
    switch (n) {
        case 2: break;
        case 1 + 1: break; // error: case
    }
}
