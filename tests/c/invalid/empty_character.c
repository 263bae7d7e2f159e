int c = ''; // error: empty
