int a[1ul << 62]; // error: large
