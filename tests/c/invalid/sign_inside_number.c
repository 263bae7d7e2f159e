int n = 0xe+1; // error:
