double x = 0x1.8; // error: not a valid number
