typedef char wide __attribute__((aligned(8)));
wide a[2]; // error: aligned to more than their size
