int double x; // error:
