#define F(a b // error:
