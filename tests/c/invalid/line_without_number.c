#line here // error: #line
