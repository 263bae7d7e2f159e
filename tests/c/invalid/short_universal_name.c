const char *s = "\u12"; // error:
