int a[const 2]; // error: only a parameter
