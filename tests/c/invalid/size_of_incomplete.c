struct hidden;
int n = sizeof(struct hidden); // error: hidden
