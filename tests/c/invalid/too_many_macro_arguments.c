#define F(a) a
int n = F(1, 2); // error: `F`
