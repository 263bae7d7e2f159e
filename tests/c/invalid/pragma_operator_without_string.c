_Pragma(1) // error: expected a string
