#define 1 2 // error: name
