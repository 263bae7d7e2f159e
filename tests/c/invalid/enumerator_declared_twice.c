enum first { red };
enum second { red }; // error: `red`
