typedef int t = 1; // error:
