struct s { double a : 3; }; // error: bit-field
