int a[] = "text"; // error:
