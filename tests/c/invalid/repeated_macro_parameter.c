#define F(a, a) a // error: `a`
