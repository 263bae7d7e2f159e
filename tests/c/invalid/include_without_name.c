#include 42 // error: header's name
