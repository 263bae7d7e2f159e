const char *s = "never closed; // error:
