int n = 089; // error:
