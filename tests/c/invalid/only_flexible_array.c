struct s { int a[]; }; // error: not its only one
