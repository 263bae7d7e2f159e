int n = _Generic(1, int: 1, signed: 2); // error: _Generic
