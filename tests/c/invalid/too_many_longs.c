long long long n; // error: long
