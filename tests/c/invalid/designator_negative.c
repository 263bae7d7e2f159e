int a[] = {[-1] = 1}; // error:
