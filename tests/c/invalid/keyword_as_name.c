int while = 1; // error:
