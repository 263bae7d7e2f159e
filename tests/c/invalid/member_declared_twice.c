struct s { int a; char a; }; // error: `a`
