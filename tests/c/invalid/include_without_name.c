#include 42 // error: include
