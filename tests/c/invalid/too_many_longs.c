long long long n; // error: make no type
