unsigned long f(unsigned long a, unsigned long b) { return (unsigned __int128)a * b >> 64; } // error: __int128
