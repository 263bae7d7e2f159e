struct s { int n; int items[]; int last; }; // error:
