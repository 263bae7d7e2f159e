struct s { int a; } s = {[0] = 1}; // error:
