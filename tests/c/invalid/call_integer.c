int f(int n) { return n(); } // error: function
