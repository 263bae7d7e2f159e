#define F(a, b) a
int n = F(1); // error: `F`
