#line here // error: number of a line
