_Pragma(1) // error: _Pragma
