size n; // error: `size`
