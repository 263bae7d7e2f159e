#error not supported here // error: not supported here
