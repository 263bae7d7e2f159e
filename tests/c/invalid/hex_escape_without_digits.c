const char *s = "\xg"; // error:
