int a;
/* never closed // error: comment
