int n = 12abc; // error:
