int n = _Generic(1.0, int: 1, float: 2); // error: _Generic
