static int split_function(int n) {
    if (n) {
