_Static_assert(sizeof(int) == 8, "too small"); // error: too small
