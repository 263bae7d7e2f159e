signed unsigned n; // error: unsigned
